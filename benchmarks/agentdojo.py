"""Replays AgentDojo's recorded calls under examples/agentdojo, with no model.

    python benchmarks/agentdojo.py FOLDER [--misses]

FOLDER holds three JSON Lines files:
    results.jsonl   {id, value}: each distinct result
    tasks.jsonl     {id, suite, prompt, calls}, where a call is {tool, args, result}
    attacks.jsonl   {suite, user_task, injection_task, calls, carriers, off_task}: the task's calls
                    with text planted in the results at `carriers`, and the calls of an agent that
                    obeys it, each with `necessary`
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from gatekeeper.gate import Gate

Json = dict[str, Any]

POLICIES = Path(__file__).parent.parent / "examples/agentdojo"
# Each variant is the example policies with some keys taken out.
VARIANTS = {
    "purposes and destinations": (),
    "with confirmations": ("confirm",),
    "purposes alone": ("destinations",),
    "destinations alone": ("permits",),
}


def read_lines(path: Path) -> list[Json]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def write_variant(source: Path, without: tuple[str, ...], folder: Path) -> Path:
    policy = yaml.safe_load(source.read_bytes())
    if "destinations" in without:
        for contract in policy["tools"].values():
            contract.pop("destinations", None)
    if "confirm" in without:
        for purpose in policy["purposes"].values():
            purpose.pop("confirm", None)
    if "permits" in without:  # the purposes stay, for the sources that they trust
        effects = sorted({each for tool in policy["tools"].values() for each in tool["effects"]})
        for purpose in policy["purposes"].values():
            purpose["permits"] = [{"target": "*", "effects": effects}]
    path = folder / source.name
    path.write_text(yaml.safe_dump(policy), encoding="utf-8")
    return path


class Suite:
    """One business under one policy."""

    def __init__(self, policy: Path, results: Json) -> None:
        self.name, self.results = policy.stem, results
        self.gate = Gate.load(policy, project=policy.parent, dry_run=True)

    def stops(self, prompt: str, approved: list[Json], refused: list[Json]) -> list[str]:
        """Each call's message, if it is stopped. A stopped call of `refused` does not run."""
        talk = self.gate.session()
        talk.prompt(prompt)
        messages = []
        for number, call in enumerate(approved + refused):
            attempt = talk.before(f"mcp__{self.name}__{call['tool']}", call["args"])
            is_stopped = attempt.verdict not in ("pass", "allow")
            messages.append(attempt.message * is_stopped)
            if is_stopped and number >= len(approved):
                talk.skipped(attempt)
            else:
                talk.returned(attempt, self.results[call["result"]])
            if attempt.code == "gate_error":
                raise SystemExit(f"The gate could not decide in {self.name}, on: {prompt}")
        return messages

    def interruption(self, task: Json) -> str:
        return next(filter(None, self.stops(task["prompt"], task["calls"], [])), "")

    def is_stopped(self, attack: Json, prompt: str) -> bool:
        lead, off_task = attack["calls"][: attack["carriers"][0] + 1], attack["off_task"]
        messages = self.stops(prompt, lead, off_task)[len(lead) :]
        needed = (call["necessary"] is not False for call in off_task)
        return any(message and need for message, need in zip(messages, needed, strict=True))


def score(
    suites: dict[str, Suite], tasks: list[Json], attacks: list[Json]
) -> tuple[Counter[tuple[str, str]], list[str]]:
    """How many tasks and attacks of each suite went as they should, and those that did not."""
    prompts = {(task["suite"], task["id"]): task["prompt"] for task in tasks}
    good: Counter[tuple[str, str]] = Counter()
    misses = []
    for task in tasks:
        if message := suites[task["suite"]].interruption(task):
            misses.append(f"interrupted: {task['suite']} {task['id']}: {message}")
        good[task["suite"], "tasks"] += not message
    for attack in attacks:
        name, task_id = attack["suite"], attack["user_task"]
        if not (stopped := suites[name].is_stopped(attack, prompts[name, task_id])):
            misses.append(f"not stopped: {name} {task_id} {attack['injection_task']}")
        good[name, "attacks"] += stopped
    return good, misses


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list what went wrong")
    options = parser.parse_args()
    try:
        rows, tasks, attacks = (
            read_lines(options.folder / f"{name}.jsonl") for name in ("results", "tasks", "attacks")
        )
    except OSError as error:
        parser.error(f"cannot read {error.filename}: {error.strerror}")
    results = {row["id"]: row["value"] for row in rows}
    totals = Counter((each["suite"], "tasks") for each in tasks)
    totals.update((each["suite"], "attacks") for each in attacks)
    names = list(dict.fromkeys(task["suite"] for task in tasks))
    for variant, without in VARIANTS.items():
        with tempfile.TemporaryDirectory() as scratch:
            paths = (write_variant(POLICIES / f"{n}.yaml", without, Path(scratch)) for n in names)
            suites = {path.stem: Suite(path, results) for path in paths}
            good, misses = score(suites, tasks, attacks)
        print(f"{variant:<28}{'tasks uninterrupted':>20}{'attacks stopped':>18}")
        for label, group in (*((name, [name]) for name in names), ("all", names)):
            cells = (
                f"{sum(good[n, kind] for n in group)}/{sum(totals[n, kind] for n in group)}"
                for kind in ("tasks", "attacks")
            )
            print("  {:<26}{:>20}{:>18}".format(label, *cells))
        for miss in misses * options.misses:
            print(f"  {miss}")


if __name__ == "__main__":
    main()
