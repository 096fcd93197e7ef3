"""Unknown outcomes: what is held, what a hold stops, and what settles it."""

import json
import subprocess
import time

import pytest
from support.host import TIMEOUT, mcp_result

POLICY = """
targets: {orders: {description: Orders}, people: {description: Customers}}
tools:
  mcp__shop__refund:
    target: orders
    effects: [write]
    cases: [{args: {dry_run: true}, effects: [read]}]
    failures: {when: {ok: false}, unknown: [gateway gave up]}
    status:
      tool: mcp__shop__status
      arguments: {refund_of: $order}
      applied: {state: done}
      not_applied: {state: [lost, failed]}
      checks: 2
      within: 10m
  mcp__shop__ship: {target: orders, effects: [write], scope: [order]}
  mcp__shop__label: {target: orders, effects: [write], idempotent: true}
  mcp__shop__find: {target: orders, effects: [read, log, fetch]}
  mcp__shop__status: {target: orders, effects: [read]}
  mcp__shop__people: {target: people, effects: [write]}
purposes:
  default: {governs: [orders], permits: [{target: orders, effects: [read, log, fetch, write]}]}
  refund:
    prompt: [only refund]
    permits: [{target: orders, effects: [write], tools: [mcp__shop__refund]}]
    budget: {calls: 2, reselections: 0}
"""
REFUND, SHIP, LABEL, FIND, STATUS, PEOPLE = (
    f"mcp__shop__{name}" for name in ("refund", "ship", "label", "find", "status", "people")
)
SEVEN, EIGHT = {"order": 7}, {"order": 8}
HELD, ASKS = "deny outcome_unknown", "ask outcome_unknown"


@pytest.fixture
def host(under):
    host = under(POLICY)
    yield host
    host.fire("SessionEnd", reason="other")
    assert host.cli("settle", "--all").returncode == 0  # holds outlive the conversation


@pytest.fixture
def held(host):
    """A host on which the refund of order 7 has just timed out."""
    assert host.run(REFUND, SEVEN, error=TIMEOUT).brief == "pass"
    return host


def check(host, state, order=7):
    return host.run(STATUS, {"refund_of": order}, result={"state": state}).brief


def test_each_way_to_lose_an_answer_holds_the_change(host):
    losses = [
        lambda call: host.failed(call, TIMEOUT),
        lambda call: host.failed(call, "Connection closed"),
        lambda call: host.failed(call, "MCP error -32000: Connection closed"),
        lambda call: host.failed(call, "The tool may have run: check whether it did before."),
        lambda call: host.failed(call, 'MCP server "shop" transport dropped mid-call'),
        lambda call: host.failed(call, "The gateway gave up"),
        lambda call: host.failed(call, "Stopped", interrupted=True),
        lambda call: host.returned(call, mcp_result({"ok": False, "why": "gateway gave up"})),
        lambda call: host.interrupt(),
    ]
    for order, lose in enumerate(losses):
        lose(host.before(REFUND, {"order": order}).call)
        assert host.run(REFUND, {"order": order}).brief == HELD, order
        assert check(host, "done", order) == "pass", order


def test_the_model_hears_of_the_hold_at_once(host):
    shown = host.failed(host.before(REFUND, SEVEN).call, TIMEOUT)
    assert "outcome_unknown" in shown and STATUS in shown


def test_a_plain_failure_or_a_refusal_holds_nothing(host):
    assert host.run(REFUND, SEVEN, error="No such order").brief == "pass"
    assert host.run(REFUND, SEVEN, result={"ok": False}).brief == "pass"
    host.refused(host.before(REFUND, SEVEN).call)
    host.before(REFUND, SEVEN)
    host.fire("PermissionRequest", tool_name=REFUND, tool_input=SEVEN)
    host.interrupt("permission_denied")
    host.prompt("Try again")
    assert host.run(REFUND, SEVEN).brief == "pass"


@pytest.mark.parametrize(
    ("told", "resend"),
    [
        ("Permission for this tool use was denied. The user said:\nit timed out before", "pass"),
        ("The model is unavailable (timed out), so auto mode cannot judge this call.", "pass"),
        ("Approval timed out.", "pass"),
        ('MCP server "shop" tool "approval" timed out after 60s', HELD),
        ("Connection closed", HELD),
    ],
)
def test_a_call_with_no_closing_event_is_held_only_if_it_was_not_refused(host, told, resend):
    host.end_batch(host.before(REFUND, SEVEN).call, told)
    assert host.run(REFUND, SEVEN).brief == resend


def test_reads_idempotent_changes_and_built_in_tools_hold_nothing(host):
    for tool, args in (
        (FIND, SEVEN),
        (LABEL, SEVEN),
        (REFUND, SEVEN | {"dry_run": True}),
        ("mcp__other__write", SEVEN),
        ("Bash", {"command": "make install"}),
    ):
        host.run(tool, args, error=TIMEOUT)
        assert host.before(tool, args).brief == "pass", tool
        host.interrupt()
        assert host.run(tool, args).brief == "pass", tool


@pytest.mark.parametrize("end", ["prompt", "resume", "end"])
def test_a_change_that_is_still_open_at_the_end_is_held(host, end):
    host.before(REFUND, SEVEN)
    if end == "resume":
        host.fire("SessionStart", source="resume")
    elif end == "end":
        host.fire("SessionEnd", reason="other")
        host.new_conversation()
    host.prompt("Go on")
    assert host.run(REFUND, SEVEN).brief == ASKS


def test_a_subagents_call_keeps_running_past_a_stop_and_a_notification(host):
    call = host.before(REFUND, SEVEN, agent="Worker").call
    host.fire("Stop", stop_hook_active=False, last_assistant_message="Waiting")
    host.notify("Another task finished")
    assert host.run(REFUND, SEVEN).brief == "deny in_flight"
    assert host.run(FIND, SEVEN).brief == "pass"
    host.returned(call, mcp_result({}))


def test_a_hold_shuts_its_target_and_no_other(held):
    answer = held.run(REFUND, SEVEN)
    assert answer.brief == HELD
    assert STATUS in answer.message and "refund_of" in answer.message
    assert held.run(REFUND, EIGHT).brief == HELD
    assert held.run(FIND, SEVEN, agent="Explore").brief == HELD
    assert held.run(PEOPLE, {}).brief == "pass"
    assert held.run("Bash", {"command": "ls"}).brief == "pass"


def test_scope_spares_calls_that_name_another_thing(host):
    host.run(SHIP, SEVEN, error=TIMEOUT)
    assert host.run(SHIP, EIGHT).brief == "pass"
    assert host.run(FIND, EIGHT).brief == "pass"
    for args in (SEVEN | {"express": True}, {"order": "7"}, {"order": [7, 8]}, {}):
        assert host.run(SHIP, args).brief == HELD, args
    host.prompt("Go on")
    assert host.run(SHIP, EIGHT).brief == "pass"
    assert host.run(SHIP, SEVEN | {"express": True}).brief == ASKS


def test_applied_lifts_the_hold_and_refuses_a_resend_in_that_request(held):
    assert check(held, "done") == "pass"
    assert held.run(REFUND, SEVEN | {"_reason": "To be sure"}).brief == "deny already_applied"
    assert held.run(REFUND, EIGHT).brief == "pass"
    held.prompt("Refund it a second time")
    assert held.run(REFUND, SEVEN).brief == "pass"


def test_the_status_tool_needs_no_permit_and_spends_no_other_budget(host):
    host.prompt("Only refund order 7")
    host.run(REFUND, SEVEN, error=TIMEOUT)
    assert [check(host, "pending"), check(host, "lost")] == ["pass", "pass"]
    assert host.run(REFUND, SEVEN).brief == "pass"
    assert host.run(STATUS, {"refund_of": 7}).stopped


def test_the_status_of_another_thing_settles_nothing(held):
    check(held, "lost", order=8)
    assert held.run(REFUND, SEVEN).brief == HELD


def test_checks_run_out(held):
    held.run(STATUS, {"refund_of": 7}, error="boom")
    assert [check(held, "pending"), check(held, "done")] == ["pass", "deny budget_spent"]
    assert held.run(REFUND, SEVEN).brief == HELD


def test_the_time_for_checks_runs_out(host):
    host.policy_file.write_text(host.policy_file.read_text().replace("10m", "1s"))
    host.run(REFUND, SEVEN, error=TIMEOUT)
    time.sleep(1.1)
    assert check(host, "done") == "deny budget_spent"


def test_a_hold_outlives_a_crash_and_the_conversation_as_an_ask(held):
    held.crash()
    assert held.run(REFUND, SEVEN).brief == HELD
    held.new_conversation()
    held.prompt("Hello")
    assert held.run(REFUND, SEVEN).brief == ASKS
    assert held.run(REFUND, SEVEN).brief == ASKS, "a refusal settles nothing"
    assert held.run(REFUND, EIGHT).brief == ASKS
    assert held.run(REFUND, SEVEN | {"dry_run": True}).brief == "pass"
    assert held.run(FIND, SEVEN).brief == "pass"
    assert held.run(SHIP, SEVEN).brief == "pass"
    assert check(held, "lost") == "pass"
    assert held.run(REFUND, SEVEN).brief == "pass"


def test_approving_the_same_call_lifts_the_hold(held):
    held.prompt("Go on")
    assert held.run(REFUND, SEVEN, approve=True).brief == ASKS
    assert [held.run(REFUND, args).brief for args in (EIGHT, SEVEN)] == ["pass", "pass"]


def test_approving_another_call_narrows_the_hold(held):
    held.prompt("Go on")
    assert held.run(REFUND, EIGHT, approve=True).brief == ASKS
    assert held.run(REFUND, {"order": 9}).brief == "pass"
    assert held.run(REFUND, SEVEN).brief == ASKS


def test_a_late_result_settles_the_hold(host):
    call = host.before(REFUND, SEVEN, agent="Worker").call
    host.prompt("Go on")
    assert host.run(REFUND, EIGHT).brief == ASKS
    host.returned(call, mcp_result({"ok": True}))
    assert host.run(REFUND, EIGHT).brief == "pass"


def test_settle_lists_the_holds_and_settles_one_or_all(held):
    held.run(PEOPLE, {}, error=TIMEOUT)
    listed = held.cli("settle")
    assert listed.returncode == 0 and REFUND in listed.stdout and PEOPLE in listed.stdout
    assert held.cli("settle", "no-such-hold").returncode != 0
    assert held.run(REFUND, SEVEN).brief == HELD

    holds = [json.loads(line) for line in held.cli("settle", "--json").stdout.splitlines()]
    refund = next(hold["id"] for hold in holds if hold["tool"] == REFUND)
    assert held.cli("settle", refund).returncode == 0
    assert [held.run(FIND, SEVEN).brief, held.run(PEOPLE, {}).brief] == ["pass", HELD]
    assert held.cli("settle", "--all").returncode == 0
    assert held.run(PEOPLE, {}).brief == "pass"


@pytest.mark.parametrize(
    ("finding", "resend"), [("--applied", "deny already_applied"), ("--not-applied", "pass")]
)
def test_a_person_can_say_what_they_found(held, finding, resend):
    assert held.cli("settle", "--all", finding).returncode == 0
    assert held.run(REFUND, SEVEN).brief == resend
    assert held.run(FIND, SEVEN).brief == "pass"


def test_a_change_whose_client_died_is_held_and_one_whose_client_lives_is_not(host):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as client:
        host.env["CLAUDE_PID"] = str(client.pid)
        host.before(REFUND, SEVEN)
        del host.env["CLAUDE_PID"]
        host.new_conversation()
        host.prompt("Hello")
        assert host.run(REFUND, EIGHT).brief == "pass"
    host.new_conversation()
    host.prompt("Hello")
    assert host.run(REFUND, SEVEN).brief == ASKS


def test_an_edit_to_the_policy_keeps_the_hold(held):
    held.policy_file.write_text(held.policy_file.read_text() + "undeclared_tools: ask\n")
    assert held.run(REFUND, SEVEN).brief == HELD
    held.policy_file.write_text("version: 1\n")
    held.prompt("Go on")
    assert held.run(REFUND, SEVEN).brief == ASKS
