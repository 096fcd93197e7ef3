"""What a call costs the resident gate at the usual size and at ten times that.

    python benchmarks/scale.py [--rounds 300] [--shrink 1]

`--shrink 10` divides every size by ten, for a quick look.
"""

from __future__ import annotations

import argparse
import os
import time
import uuid
from collections.abc import Callable
from itertools import count
from statistics import median

from harness import (
    Host,
    Json,
    Speaker,
    call_of,
    command,
    ledger_of,
    ms,
    percentile,
    policy_of,
    print_table,
    scratch_host,
)
from operating.tools import Transcript

from gatekeeper.store.protocol import KEEP_SECONDS

TOOL, REASONED = "mcp__demo__update_record", "mcp__demo__explained"
POLICY = policy_of(50).replace(
    "tools:\n", f"tools:\n  {REASONED}: {{target: data, effects: [read], reason: required}}\n"
)
CALLS_A_SESSION = 200
Measure = Callable[[], float]
_numbers = count()


def whole_call(speaker: Speaker, call: Json | None = None) -> float:
    """All three events of a declared tool's call."""
    started = time.perf_counter()
    verdict = speaker.run(call or call_of(TOOL, id=str(next(_numbers))))
    assert verdict == "pass", verdict
    return time.perf_counter() - started


def long_conversation(host: Host, calls: int) -> Measure:
    speaker = Speaker(host)
    speaker.prompt("Go")
    for _ in range(calls):
        whole_call(speaker)
    return lambda: whole_call(speaker)


def long_transcript(host: Host, megabytes: int) -> Measure:
    speaker, talk = Speaker(host), Transcript(host.home)
    talk.path, talk.cwd, said = host.transcript, str(host.project), "Next I look at the data."
    talk.user("Go")
    while talk.path.stat().st_size < megabytes << 20:
        talk.call("Bash", {"command": command(next(_numbers))}, "a line of output\n" * 60, said)

    def measure() -> float:
        call = call_of(REASONED, id=str(next(_numbers)))
        call["tool_use_id"] = talk.use(REASONED, call["tool_input"], said)
        return whole_call(speaker, call)

    return measure


def large_ledger(host: Host, calls: int) -> Measure:
    """Its calls span a little more than the time for which they are kept, so pruning has work."""
    speaker, now = Speaker(host), time.time()
    whole_call(speaker)
    with ledger_of(host) as ledger:
        layer, data = ledger.execute("SELECT layer, data FROM calls").fetchone()
        ledger.execute("BEGIN")
        ledger.execute("DELETE FROM calls")
        for first in range(0, calls, CALLS_A_SESSION):
            session, at = str(uuid.uuid4()), now - 1.05 * KEEP_SECONDS * (1 - first / calls)
            ledger.execute("INSERT INTO conversations VALUES (?, ?, ?, '{}')", (session, layer, at))
            keys = (os.urandom(16).hex() for _ in range(CALLS_A_SESSION))
            ledger.executemany(
                "INSERT INTO calls VALUES (?, ?, ?, 1, ?, 'returned', ?, ?, NULL, NULL)",
                ((session, layer, f"toolu_{key}", key, at, data) for key in keys),
            )
        ledger.execute("COMMIT")
        ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return lambda: whole_call(speaker)


def compare(name: str, grow: Callable[[Host, int], Measure], size: int, rounds: int) -> list[str]:
    with scratch_host(POLICY) as usual, scratch_host(POLICY) as large:
        measures = [grow(usual, size), grow(large, 10 * size)]
        small, big = zip(*([each() for each in measures] for _ in range(rounds)), strict=True)
    row = [f"{name}: {size:,} and {10 * size:,}", ms(median(small)), ms(median(big))]
    return [*row, ms(percentile(big, 99)), f"{median(big) / median(small):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--shrink", type=int, default=1, choices=range(1, 11), metavar="1..10")
    options = parser.parse_args()
    cases = [
        ("Calls in the conversation", long_conversation, 1000),
        ("MB of transcript", long_transcript, 10),
        ("Calls in the ledger", large_ledger, 100_000),
    ]
    rows = [
        compare(name, grow, size // options.shrink, options.rounds) for name, grow, size in cases
    ]
    head = ["Size", "Usual (ms)", "Ten times (ms)", "Its 99th percentile (ms)", "Ratio"]
    print_table(head, rows)


if __name__ == "__main__":
    main()
