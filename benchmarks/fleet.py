"""200 users of one team against one PostgreSQL, with kills and a crash of the database.

    .venv/bin/python benchmarks/fleet.py [SECONDS]

Each user is a gate with a ledger and a connection of its own; a process runs 25 of them. They
write down what they are told, and that is held against what the team's store says at the end.
About 1,300 calls are spread over SECONDS: 90, or more for a busy machine. It uses only loopback,
and exits 1 if a window or a hold is wrong, or if too few calls were answered to tell.
"""

from __future__ import annotations

import json
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from harness import ms, percentile, print_table, timed
from support.postgres import Postgres

from gatekeeper import Gate
from gatekeeper.session import Session

PROCESSES, USERS_EACH = 8, 25
SECONDS = min(float(sys.argv[1]), 600) if sys.argv[1:] else 90
MOST_CALLS, PAUSE = 30, SECONDS / 7  # of a user; the mean pause between two
WINDOW, LEASE = 400, round(SECONDS / 10)
FIND, REFUND = "mcp__shop__find", "mcp__shop__refund"
POLICY = """targets: {orders: {description: Orders}}
tools:
  mcp__shop__find: {target: orders, effects: [read], budget: {calls: WINDOW, within: 1h}}
  mcp__shop__refund: {target: orders, effects: [write], scope: [order]}
"""


def gate_for(root: Path, user: str, team: str | None = "load", window: int = WINDOW) -> Gate:
    (home := root / user).mkdir(exist_ok=True)
    shared = f"team: {{name: {team}, lease: {LEASE}s}}\n" if team else ""
    (home / "policy.yaml").write_text(shared + POLICY.replace("WINDOW", str(window)))
    return Gate.load(home / "policy.yaml", state=home / "state", project=home)


def work(root: Path, gate: Gate, user: str, until: float) -> None:
    chance, talk = random.Random(f"{user} {os.getpid()}"), gate.session()
    with closing(gate), (root / f"{user}.jsonl").open("a", buffering=1) as diary:

        def note(step: str, **more: object) -> None:
            print(json.dumps({"call": call, "tool": tool, "step": step, **more}), file=diary)

        for number in range(MOST_CALLS):
            time.sleep(max(min(chance.uniform(0, 2 * PAUSE), until - time.time()), 0))
            if time.time() >= until:
                break
            call, tool = f"{user} {os.getpid()} {number}", chance.choice((FIND, REFUND))
            note("proposed")
            started = time.perf_counter()
            answer = talk.before(tool, {"order": call})
            note(answer.code or "running", took=time.perf_counter() - started)
            if answer.verdict == "pass":
                time.sleep(chance.uniform(0, PAUSE / 5))
                if tool == REFUND and chance.random() < 0.05:
                    talk.lost(answer)
                    note("lost")
                else:
                    note("ending")
                    talk.returned(answer, {"order": call})
                    note("returned")
        gate.teams.send()


def process(root: Path, number: int, until: float) -> None:
    users = [f"user{number}-{each}" for each in range(USERS_EACH)]
    gates = [gate_for(root, user) for user in users]
    with ThreadPoolExecutor(USERS_EACH) as pool:
        list(pool.map(lambda gate, user: work(root, gate, user, until), gates, users))


def load(root: Path, server: Postgres) -> None:
    forking, began = multiprocessing.get_context("fork"), time.time()

    def start(number: int) -> multiprocessing.process.BaseProcess:
        child = forking.Process(target=process, args=(root, number, began + SECONDS), daemon=True)
        child.start()
        return child

    def wait_until(share: float) -> None:
        time.sleep(max(began + share * SECONDS - time.time(), 0))

    children = [start(number) for number in range(PROCESSES)]
    try:
        for number, share in enumerate((0.25, 0.35)):  # these come back
            wait_until(share)
            children[number].kill()
            children[number].join()
            children[number] = start(number)
        wait_until(0.5)
        server.crash()
        wait_until(0.52)
        server.start()
        wait_until(0.8)
        children[2].kill()  # and this one does not
        for child in children:
            child.join(SECONDS + 30)
    finally:
        for child in children:
            child.kill()
    assert [each.exitcode for each in children[:2] + children[3:]] == [0] * (PROCESSES - 1)


def audit(root: Path) -> bool:
    """By a newcomer, who also uses up whatever is left of the window."""
    time.sleep(LEASE)
    notes = [json.loads(line) for each in root.glob("*.jsonl") for line in each.open()]
    last = {each["call"]: each for each in notes}
    found = sum(each["tool"] == FIND and each["step"] == "running" for each in notes)
    with closing(gate_for(root, "auditor")) as gate:
        talk = gate.session()
        while (answer := talk.before(FIND, {"order": found})).verdict == "pass":
            found += 1
        held = {hold.scope["order"][0] for hold in gate.holds()}
    assert answer.code == "budget_spent", answer

    def calls(tool: str, *steps: str) -> set[str]:
        return {key for key, each in last.items() if each["tool"] == tool and each["step"] in steps}

    unanswered, due = len(calls(FIND, "proposed")), calls(REFUND, "lost", "running")
    needless = held - due - calls(REFUND, "proposed", "ending")
    answers = [each for each in notes if "took" in each]
    waits = [each["took"] for each in answers if each["step"] != "gate_error"]
    print_table(
        [f"{PROCESSES * USERS_EACH} users, 75 killed, one database crash", "Result"],
        [
            ("Answers", dict(Counter(each["step"] for each in answers))),
            (
                "Wait for a verdict: median, 99%",
                f"{ms(percentile(waits, 50))}, {ms(percentile(waits, 99))} ms",
            ),
            (f"Admitted in a window of {WINDOW}", found),
            ("Killed while waiting for its verdict", unanswered),
            ("Changes with an unknown outcome", len(due)),
            ("Of these, left by a kill", len(calls(REFUND, "running"))),
            ("Holds lost", len(due - held)),
            ("Needless holds", len(needless)),
        ],
    )
    is_loaded = len(waits) > 2 * WINDOW  # or the machine was too busy to show anything
    return is_loaded and found <= WINDOW <= found + unanswered and due <= held


def whole_call(talk: Session, tool: str, order: int) -> None:
    talk.returned(talk.before(tool, {"order": order}), {})


def added_time(root: Path) -> None:
    """One user, taking turns between the stores, so that the machine's load falls on both."""
    gates = [gate_for(root, f"alone-{team}", team, 10**6) for team in (None, "quiet")]
    talks, rows = [gate.session() for gate in gates], []
    for tool, name in ((FIND, "A call in a window"), (REFUND, "A change")):
        times: list[list[float]] = [[], []]
        for number in range(200):
            for talk, own in zip(talks, times, strict=True):
                own.append(timed(whole_call, talk, tool, number))
        rows.append([name, *(ms(percentile(each, 50)) for each in times)])
    for gate in gates:
        gate.close()
    print_table(["Median ms, before and after", "Local", "Team"], rows)


def main() -> None:
    with (
        tempfile.TemporaryDirectory(prefix="gk") as folder,
        Postgres("max_connections=300", durable=True) as server,
    ):
        os.environ.update(HOME=folder, GATEKEEPER_DATABASE=server.address)
        added_time(Path(folder))
        load(Path(folder), server)
        sys.exit(not audit(Path(folder)))


if __name__ == "__main__":
    main()
