"""The ledger is damaged, missing, locked or of a newer version."""

import json
import random

import pytest
from support.faults import (
    ASKS,
    FIND,
    HELD,
    LABEL,
    LS,
    POLICY,
    REFUND,
    afresh,
    hold,
    holds,
    ledger_of,
)

from gatekeeper.store import audit

DAMAGE = {
    "zero length": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2 + 100],
    "bad header": lambda data: b"x" * 200 + data[200:],
    "noise": lambda data: random.Random(1).randbytes(len(data)),
    "a changed value": lambda data: data.replace(b'"holdable":true', b'"holdable":trve'),
}


@pytest.fixture
def host(make_host):
    """A gate in this process. Tests of another process's locks or death make their own."""
    return afresh(make_host(POLICY, in_process=True))


def recover(host):
    done = host.cli("settle", "--recover", "--json")
    assert done.returncode == 0, done.stderr
    report, *found = map(json.loads, done.stdout.splitlines())
    return report, found


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_ledger_is_kept_and_its_holds_are_recovered(host, damage):
    settled, held = hold(host, 1), hold(host, 2)
    host.run("mcp__shop__status", {"order": 1}, result={"state": "done"})
    host.run(REFUND, {"order": 3})
    host.refused(host.before(REFUND, {"order": 4}).call)
    running = host.before(REFUND, {"order": 5}).call
    host.close()
    ledger = host.state / "ledger.sqlite"
    ledger.write_bytes(damaged := damage(ledger.read_bytes()))

    answer = host.before(REFUND, {"order": 2})
    assert answer.brief == "deny gate_error" and "gatekeeper settle --recover" in answer.message
    assert host.run(*LS).brief == "pass"

    report, found = recover(host)
    assert (host.state / report["kept"] / "ledger.sqlite").read_bytes() == damaged
    calls = {each["call"] for each in found}
    assert calls == {held["tool_use_id"], running["tool_use_id"]}, settled
    host.prompt("Go on")
    host.run("mcp__shop__status", {"order": 9}, result={"state": "done"})  # another order's
    assert host.before(REFUND, {"order": 2}).brief == ASKS
    assert len(holds(host)) == 2
    assert host.run(FIND, {}).brief == "pass"


def test_the_journal_of_a_damaged_ledger_is_kept_and_read(make_host):
    host = afresh(make_host(POLICY))
    host.run(LABEL, {"id": 1})
    host.run(LABEL, {"id": 2})
    hold(host, 7)
    host.crash()  # so all of that is in the journal alone
    journal = (host.state / "ledger.sqlite-wal").read_bytes()
    (host.state / "ledger.sqlite").write_bytes(b"")
    (host.state / "audit.jsonl").unlink()
    assert host.before(FIND, {}).brief == "deny gate_error"
    done = host.cli("settle")
    assert done.returncode == 2 and "--recover" in done.stderr
    report, [found] = recover(host)
    assert journal in [path.read_bytes() for path in (host.state / report["kept"]).iterdir()]
    assert found["scope"] == {"order": ["7"]}
    assert afresh(host).before(LABEL, {"id": 3}).brief == "deny budget_spent"


def test_a_ledger_that_is_emptied_under_a_running_gate_is_noticed(make_host):
    host = afresh(make_host(POLICY))
    hold(host, 1)
    (host.state / "ledger.sqlite").write_bytes(b"")
    assert "--recover" in host.before(REFUND, {"order": 1}).message
    assert len(recover(host)[1]) == 1
    assert host.before(REFUND, {"order": 1}).brief == ASKS


def test_a_ledger_that_is_deleted_gets_its_holds_back_even_from_a_rotated_log(host):
    hold(host, 1)
    with (host.state / "audit.jsonl").open("ab") as log:
        log.write(b" " * audit.ROTATE_BYTES + b"{}\n")
    host.run(*LS)
    host.close()
    (host.state / "audit.jsonl.1").unlink()
    (host.state / "ledger.sqlite").unlink()
    assert afresh(host).before(REFUND, {"order": 1}).brief == ASKS


def test_after_a_recovery_no_request_goes_on_without_its_purpose(make_host):
    purpose = "purposes: {look: {prompt: [look], permits: [{target: orders, effects: [read]}]}}\n"
    host = afresh(make_host(POLICY + purpose, in_process=True))
    (host.state / "ledger.sqlite").write_bytes(b"")
    recover(host)
    assert "sent again" in host.before(REFUND, {"order": 1}).message
    host.prompt("Look again")
    assert host.run(FIND, {}).brief == "pass"


def test_recovery_leaves_a_sound_ledger_alone_and_a_backup_can_be_put_back(host):
    hold(host, 1)
    assert recover(host)[0] == {"recovered": False, "kept": None}
    host.close()
    ledger = host.state / "ledger.sqlite"
    backup = ledger.read_bytes()
    ledger.write_bytes(b"x" * len(backup))
    assert host.before(FIND, {}).brief == "deny gate_error"
    ledger.write_bytes(backup)
    assert host.before(REFUND, {"order": 1}).brief == HELD


def test_a_ledger_of_a_newer_version_is_refused_and_left_as_it_is(host):
    hold(host, 1)
    with ledger_of(host) as ledger:
        ledger.execute("PRAGMA user_version = 99")
    answer = host.before(FIND, {})
    assert answer.brief == "deny gate_error" and "newer gatekeeper" in answer.message
    assert host.run(*LS).brief == "pass"
    assert "newer gatekeeper" in host.cli("settle", "--recover").stderr
    with ledger_of(host) as ledger:
        ledger.execute("PRAGMA user_version = 1")
    assert host.before(REFUND, {"order": 1}).brief == HELD


def test_an_outcome_that_meets_a_locked_ledger_is_still_held(make_host):
    host = afresh(make_host(POLICY))
    call = host.before(REFUND, {"order": 1}).call
    with ledger_of(host) as ledger:
        ledger.execute("BEGIN IMMEDIATE")
        assert host.before(*LS).brief == "pass"
        told = host.fire("PostToolUseFailure", **call, error="The gateway gave up")
    assert "is locked" in told["additionalContext"] and "do not resend" in told["additionalContext"]
    host.crash()
    host.end_batch(call, "The gateway gave up")
    assert host.before(REFUND, {"order": 1}).brief == HELD


def test_an_outcome_that_meets_a_half_written_policy_is_still_held(host):
    call = host.before(REFUND, {"order": 1}).call
    for text in ("", POLICY[:40]):
        host.policy_file.write_text(text)
        assert host.before(FIND, {}).brief == "deny gate_error"
    host.failed(call, "The gateway gave up")
    host.policy_file.unlink()
    assert host.before(FIND, {}).brief == "deny gate_error"
    host.policy_file.write_text(POLICY)
    assert host.before(REFUND, {"order": 1}).brief == HELD


def test_the_log_has_each_holds_beginning_and_end_and_survives_a_torn_line(host):
    with (host.state / "audit.jsonl").open("ab") as log:
        log.write(b'{"version":1,"id":"torn')
    hold(host, 424242)
    [held] = holds(host)
    host.cli("settle", held["id"], "--not-applied")
    lines = (host.state / "audit.jsonl").read_text().splitlines()
    entries = [json.loads(line) for line in lines if not line.endswith("torn")]
    story = [(entry["hold"], entry["state"]) for entry in entries if entry["event"] == "hold"]
    assert story == [(held["id"], "held"), (held["id"], "failed")]
    assert len(entries) == len(lines) - 1 and "424242" not in "".join(lines)
