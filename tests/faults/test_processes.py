"""The gate is killed, hangs, or is started by many at once."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import pytest
from support import isolation
from support.faults import ASKS, FIND, HELD, LS, POLICY, REFUND, afresh, hold, holds, wait_for, wrap

from gatekeeper.daemon.resident import remove_ended

POINTS = [
    "before the decision",
    "before the commit",
    "before the audit line",
    "before the reply",
]


@pytest.fixture(scope="module")
def installed(make_module_host, copy):
    return make_module_host(POLICY, command=str(copy.command))


@pytest.fixture
def shared(installed, client):
    installed.env |= client
    return installed


@pytest.fixture
def host(make_host, client):
    host = make_host(POLICY)
    host.env |= client
    return afresh(host)


def at_each(*points):
    """A client sees the same wherever the gate dies, so the two clients take turns."""
    cases = list(zip(points, cycle(["native", "python"])))
    return pytest.mark.parametrize(("point", "client"), cases, indirect=["client"])


def logged(host, call, event):
    wanted = (call["tool_use_id"], event)
    return [entry for entry in host.audit() if (entry.get("call"), entry["event"]) == wanted]


@at_each(*POINTS)
def test_a_kill_at_any_point_counts_the_call_once_and_logs_it(shared, point):
    host = afresh(shared)
    trigger = host.write(host.home / "kill-at", point)
    first = host.before(FIND, {"id": 0})
    assert not trigger.exists(), "the gate was not killed"
    assert first.brief == "pass"
    assert {entry["verdict"] for entry in logged(host, first.call, "PreToolUse")} == {"pass"}
    later = [host.before(FIND, {"id": number}).brief for number in (1, 2, 3)]
    assert later == ["pass", "pass", "deny budget_spent"]


@at_each(*POINTS[1:3])
def test_a_kill_while_an_outcome_is_recorded_loses_no_hold(shared, point):
    host, args = afresh(shared), {"order": point}
    call = host.before(REFUND, args).call
    trigger = host.write(host.home / "kill-at", point)
    assert "[outcome_unknown]" in host.failed(call, "The gateway gave up")
    assert not trigger.exists(), "the gate was not killed"
    assert host.before(REFUND, args).brief == HELD
    assert {entry["state"] for entry in logged(host, call, "hold")} == {"held"}


@at_each("start", "before the ledger is in place")
def test_a_kill_on_first_use_leaves_no_half_made_state(shared, point):
    shared.forget()
    trigger = shared.write(shared.home / "kill-at", point)
    hold(afresh(shared), 1)
    assert not trigger.exists(), "the gate was not killed"
    assert afresh(shared).before(REFUND, {"order": 1}).brief == ASKS


def test_a_gate_that_hangs_inside_a_transaction_is_ended_and_the_call_judged(probed, client):
    probed.env |= client
    [hung] = probed.gate_pids()
    probed.env["GATEKEEPER_DEADLINE"] = "0.5"
    probed.write(probed.home / "stop-at", "before the commit")
    assert probed.before(FIND, {"id": 0}).brief == "pass"
    assert hung not in probed.gate_pids()
    del probed.env["GATEKEEPER_DEADLINE"]
    later = [probed.before(FIND, {"id": number}).brief for number in (1, 2, 3)]
    assert later == ["pass", "pass", "deny budget_spent"]


def test_a_conversation_opens_without_the_cold_gate_and_loses_no_word_of_it(
    make_host, copy, client
):
    policy = POLICY.replace("effects: [read]}", "effects: [read], reason: required}")
    host = make_host(policy, command=str(copy.command))
    host.env |= client
    trigger = host.write(host.home / "stop-at", "start")
    assert host.fire("SessionStart", source="startup") == {}
    [gate] = host.gate_pids()
    wait_for(lambda: "\nState:\tT" in Path(f"/proc/{gate}/status").read_text())
    assert not trigger.exists()
    os.kill(gate, signal.SIGCONT)
    told = host.prompt("Hello")
    assert "_reason" in told and host.gate_pids() == [gate]
    assert host.fire("SessionStart", source="startup")["additionalContext"] == told


def test_a_stale_socket_or_lock_is_replaced_and_its_process_id_is_not_trusted(host):
    hold(host, 1)
    host.crash()
    [socket], [lock] = host.state.glob("gate-*.sock"), host.state.glob("gate-*.lock")
    lock.write_text(lock.read_text().replace(lock.read_text().split()[0], str(os.getpid())))
    assert "No resident gate" in host.cli("stop").stdout
    assert host.before(REFUND, {"order": 1}).brief == HELD
    [gate] = host.gate_pids()
    socket.unlink()
    socket.write_text("not a socket")
    assert host.before(REFUND, {"order": 1}).brief == HELD
    wait_for(lambda: gate not in host.gate_pids())


def test_the_files_of_a_gate_that_ended_long_ago_are_removed(make_host):
    host = afresh(make_host(POLICY))
    running = set(host.state.glob("gate-*"))
    ended = {host.write(host.state / f"gate-0.{kind}", "") for kind in ("lock", "sock", "err")}
    for path in running | ended:
        os.utime(path, (0, 0))
    remove_ended(host.state)
    assert set(host.state.glob("gate-*")) == running


def test_a_gate_that_was_never_named_in_its_lock_can_be_stopped(make_host):
    host = afresh(make_host(POLICY))
    [lock] = host.state.glob("gate-*.lock")
    lock.write_text("")
    wait_for(lock.read_text)
    assert "Stopped" in host.cli("stop").stdout


@pytest.mark.skipif(not isolation.available(), reason="needs unprivileged user namespaces")
def test_the_gate_needs_no_proc_folder(make_host):
    host = make_host(POLICY)
    hide = 'mount -t tmpfs none /proc && exec "$@"'
    wrap(host, "unshare", "--map-root-user", "--mount", "sh", "-c", hide, "without-proc")
    hold(afresh(host), 1)
    host.env["GATEKEEPER_NATIVE"] = "0"
    assert host.before(REFUND, {"order": 1}).brief == HELD
    assert len(holds(host)) == len(host.gate_pids()) == 1
    assert "Stopped" in host.cli("stop").stdout


def test_many_clients_start_one_gate_and_spend_the_budget_exactly(make_host, client):
    host = make_host(POLICY)
    host.env |= client
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda n: host.before(FIND, {"id": n}).brief, range(16)))
    assert sorted(answers) == ["deny budget_spent"] * 13 + ["pass"] * 3
    assert len(host.gate_pids()) == 1


def test_hooks_that_run_in_process_spend_the_budget_exactly(make_host):
    host = make_host(POLICY)
    host.env["GATEKEEPER_RESIDENT"] = "0"
    with ThreadPoolExecutor(5) as pool:
        answers = list(pool.map(lambda n: host.before(FIND, {"id": n}).brief, range(5)))
    assert sorted(answers) == ["deny budget_spent"] * 2 + ["pass"] * 3
    assert host.gate_pids() == []


def test_a_gate_that_is_asked_to_end_loses_no_call_on_its_way(host):
    with ThreadPoolExecutor(4) as pool:
        [gate] = host.gate_pids()
        answers = [pool.submit(host.before, REFUND, {"order": n}) for n in range(12)]
        answers[2].result()
        os.kill(gate, signal.SIGTERM)
        assert {answer.result().brief for answer in answers} == {"pass"}
    host.fire("SessionEnd", reason="other")
    assert len(holds(host)) == 12
    assert host.run(*LS).brief == "pass"
