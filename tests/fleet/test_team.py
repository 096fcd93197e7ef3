"""Members of a team, each with a home of their own, and a real PostgreSQL."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from gatekeeper import teamwork
from gatekeeper.folders import StateError
from gatekeeper.store.team import connection
from gatekeeper.store.team import postgres as team_store

POLICY = """team: {name: NAME}
targets: {orders: {description: Orders}}
tools:
  mcp__shop__find: {target: orders, effects: [read], budget: {calls: 3, within: 1h}}
  mcp__shop__show: {target: orders, effects: [read]}
  mcp__shop__refund:
    target: orders
    effects: [write]
    scope: [order]
    status:
      tool: mcp__shop__status
      arguments: {order: $order}
      applied: {refunded: true}
  mcp__shop__status: {target: orders, effects: [read]}
"""
FIND, SHOW, REFUND = "mcp__shop__find", "mcp__shop__show", "mcp__shop__refund"
SEVEN, LOST = {"order": 7}, "Connection closed"


@pytest.fixture
def member(make_host, postgres, tmp_path):
    def make(policy=POLICY, database=postgres.address):
        host = make_host(policy.replace("NAME", f"t{abs(hash(tmp_path))}"), in_process=True)
        host.env["GATEKEEPER_DATABASE"] = database
        return host

    yield make
    postgres.start()


def holds(host):
    return [json.loads(line) for line in host.cli("settle", "--json").stdout.splitlines()]


def eventually(is_so):
    deadline = time.monotonic() + 30
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_window_is_the_teams_and_a_call_that_never_ran_is_free(member):
    one, two, stranger = member(), member(), member(POLICY.replace("NAME", "NAME-other"))
    one.refused(one.before(FIND, {"n": 0}).call)
    first = one.before(FIND, {"n": 1})
    assert one.decide(first.call).brief == "pass"  # a second delivery counts once
    briefs = [each.run(FIND, {"n": n}).brief for n, each in enumerate((two, one, two, stranger), 2)]
    assert briefs == ["pass", "pass", "deny budget_spent", "pass"]


def test_a_hold_is_the_teams_and_the_database_has_no_other_argument(member, postgres):
    one, two, secret = member(), member(), os.urandom(8).hex()
    one.run(REFUND, SEVEN | {"note": secret}, error=LOST)
    assert two.run(REFUND, SEVEN).brief == "ask outcome_unknown"
    assert two.run(REFUND, {"order": 8, "note": secret}).brief == "pass"
    (theirs,), (own,) = holds(two), holds(one)
    assert theirs["id"] == own["id"] and "@" in theirs["by"] and theirs["scope"] == {"order": ["7"]}
    with psycopg.connect(postgres.address) as direct:
        assert secret not in str(direct.execute("SELECT * FROM gatekeeper_calls").fetchall())
    assert one.run(SHOW, SEVEN).code == "outcome_unknown"
    assert two.cli("settle", own["id"], "--applied").returncode == 0
    assert one.run(SHOW, SEVEN).brief == "pass"
    assert one.run(REFUND, SEVEN | {"note": secret}).code == "already_applied"
    assert holds(one) == holds(two) == []


def test_a_teammates_status_check_or_approval_lifts_the_hold(member):
    one, two = member(), member()
    one.run(REFUND, SEVEN, error=LOST)
    two.run("mcp__shop__status", SEVEN, result={"refunded": True})
    assert two.run(REFUND, SEVEN).code == "already_applied"
    assert holds(one) == []
    one.run(REFUND, {"order": 8}, error=LOST)
    assert two.run(REFUND, {"order": 8}, approve=True).code == "outcome_unknown"
    assert "sent again from another conversation" in one.run(REFUND, {"order": 8}).message
    assert holds(one) == []


def test_a_dead_machine_leaves_a_hold_and_a_live_one_does_not(member):
    dead, alive, other = (member(POLICY.replace("NAME}", "NAME, lease: 3s}")) for _ in range(3))
    slow = alive.before(REFUND, {"order": 8})
    dead.before(REFUND, SEVEN)
    dead.crash()
    assert other.run(REFUND, SEVEN).stopped
    eventually(lambda: holds(other))
    eventually(lambda: [each["scope"] for each in holds(other)] == [{"order": ["7"]}])
    assert other.run(REFUND, {"order": 8}).code == "in_flight"
    alive.returned(slow.call, [])
    assert other.cli("settle", "--all", "--not-applied").returncode == 0
    dead.prompt("I am back")
    assert holds(dead) == holds(other) == []


def test_an_outage_refuses_only_what_needs_the_team_and_loses_no_outcome(member, postgres):
    one, two = member(), member()
    lost, done = one.before(REFUND, SEVEN), one.before(REFUND, {"order": 8})
    postgres.crash()
    one.failed(lost.call, LOST)
    one.returned(done.call, [])
    one.crash()
    briefs = [two.run(tool, {"order": 9}).brief for tool in (REFUND, FIND, SHOW)]
    assert briefs == ["deny gate_error", "deny gate_error", "pass"]
    assert two.cli("settle").returncode == 2
    postgres.start()
    assert one.run("Bash", {"command": "ls"}).brief == "pass"
    eventually(lambda: [each["scope"] for each in holds(two)] == [{"order": ["7"]}])
    assert two.run(REFUND, {"order": 8}).brief == "pass"


def test_a_call_that_the_team_never_admitted_is_judged_anew(member, monkeypatch):
    one, two = member(), member()
    with monkeypatch.context() as killed:  # between the ledger's commit and the team's
        killed.setattr("gatekeeper.teamwork._Consultation.finish", lambda _: None)
        first = one.before(FIND, {"n": 0})
    assert [two.run(FIND, {"n": n}).brief for n in range(3)] == ["pass"] * 3
    assert one.decide(first.call).code == "budget_spent"


def test_a_window_that_fills_while_a_call_is_judged_refuses_it(member, monkeypatch):
    one, two, finish = member(), member(), teamwork._Consultation.finish

    def overtaken(consultation):
        monkeypatch.undo()
        assert [two.run(FIND, {"n": n}).brief for n in range(3)] == ["pass"] * 3
        finish(consultation)

    monkeypatch.setattr(teamwork._Consultation, "finish", overtaken)
    assert one.run(FIND, {"n": 3}).brief == "deny budget_spent"


def test_a_trial_neither_counts_twice_nor_refuses_in_an_outage(member, postgres):
    tried = POLICY + "rules: [{id: try, when: {command: helm}, then: deny, mode: monitor}]\n"
    one, two, watcher = member(tried), member(), member("mode: monitor\n" + POLICY)
    one.run(REFUND, SEVEN, error=LOST)
    assert len(holds(two)) == 1
    one.new_conversation()
    assert [each.run(FIND, {}).code for each in (one, two, one, two)][2:] == [None, "budget_spent"]
    postgres.crash()
    assert watcher.run(REFUND, SEVEN).brief == "pass"


def test_a_server_that_never_answers_is_given_up(member, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        host = member(database=f"postgresql://gate@127.0.0.1:{mute.getsockname()[1]}/postgres")
        assert "no answer in 0.3 s" in host.run(REFUND, SEVEN).message


def test_a_server_that_stops_answering_is_given_up(postgres, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS", 0.5)
    with pytest.raises(StateError, match="no answer"):
        connection.Connection(postgres.address).exclusively(
            [("SELECT pg_sleep(3)", ())]
        ).__enter__()


@pytest.mark.parametrize(
    "form", ["postgresql://gate:{}/x@127.0.0.1:{}/db", "password={} host=127.0.0.1 port={}", "{}{}"]
)
def test_a_password_in_the_variable_is_refused_and_never_shown(member, postgres, form):
    secret = os.urandom(8).hex()
    host = member(database=form.format(secret, postgres.port))
    answer, listing = host.run(REFUND, SEVEN), host.cli("settle")
    assert answer.code == "gate_error" and "GATEKEEPER_DATABASE" in answer.message
    assert secret not in answer.message + listing.stderr and secret.encode() not in host.stored()


def test_the_tables_migrate_once_and_newer_ones_are_refused(postgres, monkeypatch):
    with psycopg.connect(postgres.address, autocommit=True) as direct:
        direct.execute("CREATE SCHEMA fresh")

    def begin(number=0):
        store = team_store.PostgresStore(f"{postgres.address}?options=-csearch_path%3Dfresh", "t")
        with store.transaction() as transaction:
            assert transaction.holds() == []
        store.close()

    later = (*team_store.MIGRATIONS, "ALTER TABLE gatekeeper_calls ADD more text")
    for migrations in (team_store.MIGRATIONS, later):
        with monkeypatch.context() as release, ThreadPoolExecutor(4) as pool:
            release.setattr(team_store, "MIGRATIONS", migrations)
            list(pool.map(begin, range(4)))
    with pytest.raises(StateError, match="newer gatekeeper"):
        begin()


def test_dry_runs_need_no_database(member):
    assert member(database="").cli("check", REFUND, "order=7").returncode == 0


def test_one_user_imports_no_extra(make_host):
    host = make_host(POLICY.partition("\n")[2], install=False)
    program = f"""import sys, gatekeeper.cli.export, gatekeeper.cli.settle, gatekeeper.hosts.service
talk = gatekeeper.Gate.load({str(host.policy_file)!r}, state={str(host.state)!r}).session()
talk.lost(talk.before({REFUND!r}, {SEVEN}))
assert not {{"psycopg", "opentelemetry", "google.protobuf"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], env=host.env, check=True)
