"""A ledger and an audit log as the first release wrote them, in released/, open whole.

In their one conversation, order 7 was looked up, two reminders used up an hour's window, a durable
job was scheduled, and the refund's answer was lost.
"""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from gatekeeper import Gate
from gatekeeper.workspace import Invocation

RELEASED = Path(__file__).with_name("released")
RECORDS = [json.loads(line) for line in (RELEASED / "audit.jsonl").read_text().splitlines()]
(HOLD,) = (each for each in RECORDS if each["event"] == "hold")
WRITTEN = datetime.fromisoformat(RECORDS[-1]["time"]).timestamp()
REFUND, STATUS, REMIND, FIND = (f"mcp__shop__{n}" for n in ("refund", "status", "remind", "find"))
SEVEN = {"order": 7}


@pytest.fixture
def host(make_host):
    host = make_host(install=False, in_process=True)
    texts = {e.name: e.read_text().replace("@HOME", str(host.home)) for e in RELEASED.iterdir()}
    host.write(host.policy_file, texts["policy.yaml"])
    host.state.mkdir(0o700, parents=True)
    for name in ("audit.jsonl", "ledger.lock"):
        host.write(host.state / name, texts[name])
    with closing(sqlite3.connect(host.state / "ledger.sqlite")) as ledger:
        ledger.executescript(texts["ledger.sql"])
    return host


@pytest.fixture
def later(host):
    """`later(seconds)` is a gate on those files, so long after they were written."""
    gates = []

    def open_gate(seconds):
        invocation = Invocation.here(str(host.policy_file), alone=True)
        gates.append(Gate(host.state, invocation, clock=lambda: WRITTEN + seconds))
        return gates[-1]

    yield open_gate
    for gate in gates:
        gate.close()
    assert not list(host.state.glob("*damaged*"))


def brief(session, tool, args):
    decision = session.before(tool, args)
    if decision.verdict in ("pass", "ask"):
        session.skipped(decision)
    return f"{decision.verdict} {decision.code or ''}".strip()


def test_the_hold_still_counts_and_can_be_settled(later):
    gate = later(60)
    own, other = gate.session(HOLD["session"]), gate.session()
    assert brief(own, REFUND, SEVEN) == "deny outcome_unknown"
    assert brief(other, REFUND, SEVEN) == "ask outcome_unknown"
    assert brief(other, REFUND, {"order": 8}) == "pass"
    own.returned(own.before(STATUS, SEVEN), {"state": "done"})
    assert brief(own, REFUND, SEVEN) == "deny already_applied"


def test_the_spent_window_counts_until_its_hour_is_over(later):
    assert brief(later(3500).session(), REMIND, {"order": 9}) == "deny budget_spent"
    assert brief(later(3700).session(), REMIND, {"order": 9}) == "pass"


def test_the_request_goes_on_with_what_it_has_spent(later):
    session = later(60).session(HOLD["session"])
    assert brief(session, FIND, {"order": 8}) == "deny budget_spent"
    session.prompt("Carry on")
    assert brief(session, FIND, {"order": 8}) == "pass"


def test_the_scheduled_prompt_still_begins_no_request(later):
    session = later(60).session(HOLD["session"])
    session.prompt("Check the status")
    assert brief(session, FIND, {"order": 8}) == "deny budget_spent"


def test_the_commands_show_the_hold_and_every_record(host):
    (hold,) = host.cli("settle", "--json").stdout.splitlines()
    assert HOLD["hold"] in hold and REFUND in hold
    done = host.cli("log", "--json")
    assert [json.loads(line) for line in done.stdout.splitlines()] == host.audit()
    assert len(host.audit()) == len(RECORDS) and not done.stderr
    assert "budget_spent" in host.cli("log").stdout


def test_the_log_alone_restores_the_hold(host, later):
    (host.state / "ledger.sqlite").unlink()
    assert brief(later(60).session(), REFUND, SEVEN) == "ask outcome_unknown"
