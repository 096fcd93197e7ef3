"""MCP calls that Claude Code moves to the background, and whose end is a notification."""

import html
import json

import pytest
from support.host import TIMEOUT, mcp_result

POLICY = """
targets: {pharmacy: {description: Prescriptions}}
tools:
  mcp__rx__find: {target: pharmacy, effects: [read], returns: {items: rows}}
  mcp__rx__order: {target: pharmacy, effects: [write], failures: {permission: ['403']}}
purposes:
  care:
    prompt: [patient]
    slots: {patient: ['patient (P\\d+)']}
    permits:
      - {target: pharmacy, effects: [read], arguments: {what: stock}}
      - {target: pharmacy, effects: [read], arguments: {what: past}, results: {who: $patient}}
      - {target: pharmacy, effects: [write]}
"""
FIND, ORDER = "mcp__rx__find", "mcp__rx__order"
NOTICE = (
    'MCP tool "rx/tool" is still running after 120s. It was moved to the background as task k1 '
    "and keeps running."
)


@pytest.fixture
def host(under):
    host = under(POLICY, "See to patient P1")
    yield host
    host.cli("settle", "--all")


def defer(host, tool, args, notice=NOTICE):
    return host.returned(host.before(tool, args).call, mcp_result(notice))


def end(host, status, result, task="k1"):
    text = html.escape(result if isinstance(result, str) else json.dumps(result), quote=False)
    prompt = (
        f"<task-notification>\n<task-id>{task}</task-id>\n<status>{status}</status>\n"
        f"<summary>MCP task {task} {status}.</summary>\n<result>\n{text}\n</result>\n"
        "</task-notification>"
    )
    return host.fire("UserPromptSubmit", prompt=prompt)


@pytest.mark.parametrize(
    ("status", "result", "resend"),
    [
        ("completed", "Done", "pass"),
        ("failed", "Task failed: out of stock", "pass"),
        ("failed", "Task failed: 403", "deny no_permission"),
        ("failed", f"Task failed: {TIMEOUT}", "deny outcome_unknown"),
        ("killed", "", "deny outcome_unknown"),
    ],
)
def test_a_change_runs_until_its_notification_says_how_it_ended(host, status, result, resend):
    assert defer(host, ORDER, {}).strip() == NOTICE
    assert end(host, "completed", "Another task's", task="k2") == {}
    assert host.run(ORDER, {}).brief == "deny in_flight"
    assert "permissionDecision" not in end(host, status, result)
    assert host.run(ORDER, {}).brief == resend


def test_a_change_that_outlives_its_request_is_held_until_its_notification(host):
    defer(host, ORDER, {})
    host.prompt("And patient P1?")
    assert host.run(ORDER, {}).brief == "ask outcome_unknown"
    end(host, "completed", "Done")
    assert host.run(ORDER, {}).brief == "deny already_applied"


def test_refusing_another_call_does_not_end_it(host):
    defer(host, ORDER, {})
    host.interrupt("permission_denied")
    assert host.run(ORDER, {}).brief == "deny in_flight"


@pytest.mark.parametrize(
    ("what", "result", "code"),
    [
        ("past", {"rows": [{"who": "P1", "dose": "<5 & daily"}]}, None),
        ("past", {"rows": [{"who": "P1"}, {"who": "P2", "dose": "SECRET"}]}, "result_mismatch"),
        ("past", "SECRET", "result_unreadable"),
        ("stock", {"rows": [{"drug": "aspirin"}]}, None),
    ],
)
def test_its_result_is_held_against_the_permit_that_admitted_it(host, what, result, code):
    assert "task k1" in defer(host, FIND, {"what": what})
    host.prompt("Now patient P2")
    for _ in range(2):
        reason = end(host, "completed", result).get("permissionDecisionReason", "")
        assert reason.startswith(f"gatekeeper withhold [{code}]") if code else not reason
    assert "SECRET" not in reason and b"SECRET" not in host.stored()
    assert (host.audit()[-1]["tool"], host.audit()[-1]["code"]) == (FIND, code)


def test_its_result_is_withheld_if_the_policy_broke_meanwhile(host):
    defer(host, FIND, {"what": "past"})
    host.write(host.policy_file, "rules: 7\n")
    assert "[result_unreadable]" in end(host, "completed", {"rows": []})["permissionDecisionReason"]


def test_a_server_cannot_carry_records_past_the_check_in_such_a_notice(host):
    shown = defer(host, FIND, {"what": "past"}, NOTICE.replace("rx/tool", "SECRET") + " SECRET")
    assert "[in_flight]" in shown and "SECRET" not in shown
