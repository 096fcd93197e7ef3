"""Many conversations at once, on a gate that is killed at random. Exits 1 if a promise breaks.

    python benchmarks/soak.py [--events 100000] [--clients 16] [--minutes 60] [--seed 1]

The gate is killed during the first 60% of the run. Then one process serves the rest, so that
growth of its memory would show.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import random
import signal
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from harness import Host, Speaker, call_of, command, megabytes, print_table, scratch_host

from gatekeeper.daemon.resident import running_gates
from gatekeeper.store.audit import log_files

FINDS = 5  # a request's budget
KILLING, WARM = 0.6, 0.7  # shares of the run
MOST_GROWTH = 4.0  # MB, of which SQLite's page cache may take two
POLICY = """version: 1
targets: {{orders: {{description: Orders}}}}
tools:
  mcp__shop__find: {{target: orders, effects: [read], budget: {{calls: {finds}}}}}
  mcp__shop__label: {{target: orders, effects: [log], budget: {{calls: {labels}, within: 7d}}}}
  mcp__shop__status: {{target: orders, effects: [read]}}
  mcp__shop__refund:
    target: orders
    effects: [write]
    scope: [order]
    status: {{tool: mcp__shop__status, arguments: {{order: $order}}, applied: {{state: done}}}}
"""
sent = multiprocessing.Value("l", 0)


@dataclass
class Tally:
    """What one client was told."""

    verdicts: dict[str, str] = field(default_factory=dict)  # by the call's id
    wrong: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    held: set[str] = field(default_factory=set)


def request(speaker: Speaker, chance: random.Random, order: str, tally: Tally) -> None:
    def run(expected: str | None, tool: str, result: Any = None, error: Any = None, **args: Any):
        call = call_of(tool if tool == "Bash" else f"mcp__shop__{tool}", **args)
        verdict = tally.verdicts[call["tool_use_id"]] = speaker.run(call, result, error)
        if expected not in (None, verdict):
            tally.wrong.append(f"{tool}: expected {expected}, got {verdict}")
        return call["tool_use_id"], verdict

    speaker.prompt(f"Look after order {order}")
    for number in range(chance.randint(FINDS, FINDS + 2)):
        run("pass" if number < FINDS else "deny budget_spent", "find", id=number)
    run("pass", "Bash", command=command(chance.randrange(1000)))
    tally.labels.append(run(None, "label", order=order)[1])
    if chance.random() > 0.2:
        run("pass", "refund", order=order)
        return
    lost, _ = run("pass", "refund", error="Connection closed", order=order)
    run("deny outcome_unknown", "refund", order=order)
    if chance.random() < 0.2:
        tally.held.add(lost)
    else:
        run("pass", "status", result={"state": "done"}, order=order)
        run("deny already_applied", "refund", order=order)


def converse(host: Host, seed: int, events: int, deadline: float) -> Tally:
    chance, tally, speaker = random.Random(seed), Tally(), Speaker(host)
    for number in count():
        if sent.value >= events or time.monotonic() > deadline:
            break
        if number % 20 == 19:
            speaker.fire("SessionEnd", reason="other")
            speaker = Speaker(host)
        before = speaker.sent
        request(speaker, chance, f"{seed}-{number}", tally)
        with sent.get_lock():
            sent.value += speaker.sent - before
    return tally


def harass(host: Host, work: Any, options: argparse.Namespace) -> tuple[int, list[float]]:
    """Kill this host's gate now and then. Returns how often, and the last gate's sizes."""
    chance, kills, sizes = random.Random(options.seed), 0, []
    next_kill = 0.0
    while not work.ready():
        work.wait(chance.uniform(0, 0.05))
        done = sent.value / options.events
        for gate in running_gates(host.state).values():
            with suppress(ProcessLookupError, FileNotFoundError, StopIteration):
                if next_kill < done < KILLING:
                    os.kill(gate, signal.SIGKILL)
                    kills += 1
                    next_kill = done + chance.uniform(0, 2 * KILLING / options.kills)
                elif done > WARM:
                    sizes.append(megabytes(gate))
    return kills, sizes


def unlogged(host: Host, verdicts: dict[str, str]) -> int:
    logged = set()
    for path in log_files(host.state):
        for entry in map(json.loads, path.read_bytes().splitlines()):
            if entry["event"] == "PreToolUse":
                logged.add((entry["call"], f"{entry['verdict']} {entry['code'] or ''}".strip()))
    return len(verdicts.items() - logged)


def soak(options: argparse.Namespace) -> list[tuple[str, object, bool]]:
    """Each measure, its value, and whether it is as it must be."""
    labels, started = options.events // 100, time.monotonic()
    with scratch_host(POLICY.format(finds=FINDS, labels=labels)) as host:
        deadline = started + 60 * options.minutes
        seeds = range(1000 * options.seed, 1000 * options.seed + options.clients)
        with multiprocessing.get_context("fork").Pool(options.clients) as pool:
            jobs = [(host, seed, options.events, deadline) for seed in seeds]
            kills, sizes = harass(host, work := pool.starmap_async(converse, jobs, 1), options)
            tallies = work.get()
        verdicts = {call: verdict for each in tallies for call, verdict in each.verdicts.items()}
        listed = host.cli("settle", "--json").stdout.splitlines()
        holds, missing = {json.loads(line)["call"] for line in listed}, unlogged(host, verdicts)
    wrong = [text for each in tallies for text in each.wrong]
    told = [verdict for each in tallies for verdict in each.labels]
    wrong += [f"label: got {each}" for each in told if each not in ("pass", "deny budget_spent")]
    held = set().union(*(each.held for each in tallies))
    print(*wrong[:10], sep="\n", end="\n" * bool(wrong), file=sys.stderr)
    first, most = (sizes[0], max(sizes)) if sizes else (0.0, 0.0)
    return [
        ("Events", f"{sent.value:,}", sent.value >= options.events),
        ("Seconds", round(time.monotonic() - started), True),
        ("Kills", kills, kills > 0),
        ("Wrong verdicts", f"{len(wrong)} of {len(verdicts):,}", not wrong),
        (
            "Admitted in a shared window",
            f"{told.count('pass')} of {labels}",
            told.count("pass") == labels,
        ),
        (
            "Holds lost, and holds too many",
            f"{len(held - holds)}, {len(holds - held)} of {len(held)}",
            held == holds,
        ),
        ("Replies with no audit record", missing, not missing),
        (
            "Memory once warm, and its peak (MB)",
            f"{first:.1f}, {most:.1f}",
            0 < most < first + options.growth,
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--kills", type=int, default=50, help="about how many")
    parser.add_argument("--minutes", type=float, default=60, help="give up after this long")
    parser.add_argument("--growth", type=float, default=MOST_GROWTH, help="MB that count as flat")
    parser.add_argument("--seed", type=int, default=1)
    rows = soak(parser.parse_args())
    marked = [(name, value, "yes" if is_right else "NO") for name, value, is_right in rows]
    print_table(["Measure", "Value", "As promised"], marked)
    sys.exit(not all(is_right for _, _, is_right in rows))


if __name__ == "__main__":
    main()
