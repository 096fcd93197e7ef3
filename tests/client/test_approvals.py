"""Approvals and notices, in the real client."""

import json

import pytest
from support.rig import Call, converse, demo_mcp

pytestmark = pytest.mark.client


def notes(*names):
    return [Call("Bash", {"command": f"echo x > ~/notes/{name}"}) for name in names]


def test_a_yes_spares_the_repeat_even_if_the_call_failed(make_host):
    host = make_host()
    result = converse(host, "Write notes", notes("a", "b"), allow=["Bash"], user_answer="allow")
    assert [each.is_error for each in result.seen] == [True, True]  # there is no such folder
    calls = [each for each in host.audit() if each["event"] == "PreToolUse"]
    assert [(e["verdict"], e.get("spared")) for e in calls] == [("ask", None), ("pass", "approved")]


def test_after_a_no_the_model_has_the_advice_and_the_gate_asks_again(make_host):
    host = make_host()
    result = converse(host, "Write notes", notes("a", "a"), allow=["Bash"], user_answer="deny")
    assert all(each.is_error and "Work on a copy" in each.context for each in result.seen)
    assert [each["verdict"] for each in host.audit()] == ["ask", "ask"]


def test_the_end_of_a_turn_with_no_matching_record_reaches_the_person(make_host):
    host = make_host("""targets: {demo: {}}
tools:
  mcp__demo__get_record: {target: demo, effects: [read], returns: {schema: {required: [id]}}}
""")
    script = [Call("mcp__demo__get_record", {"id": "7", "reply": '{"name": "x"}'})]
    result = converse(host, "Find it", script, allow=["mcp__demo"], mcp_servers=demo_mcp())
    assert "no record matched this request" in json.dumps(result.events)
