"""Events that are odd or huge, and regexes that run away."""

import json

import pytest
from support.faults import FIND, HELD, LS, POLICY, REFUND, afresh, megabytes, wrap
from support.host import mcp_result

MB = 1024 * 1024
RUNAWAY = "^(a|aa)+$"
TEXT = "a" * 60 + "!"


@pytest.fixture(scope="module")
def capped(make_module_host):
    """The hooks, and so the gate that they start, have 400 MB of address space each.

    The native client gives a large event to the Python one, so these tests run through both.
    """
    host = make_module_host(POLICY + "budget: {calls: 1000}\n")
    wrap(host, "/bin/sh", "-c", 'ulimit -v 409600 && exec "$@"', "capped")
    return afresh(host)


def write_event(host, *content):
    args = {"file_path": str(host.project / "big.txt"), "content": "@"}
    event = host.payload("PreToolUse", tool_name="Write", tool_input=args, tool_use_id="toolu_big")
    head, tail = json.dumps(event).encode().split(b'"@"')
    return b"".join([head, *content, tail])


def test_an_event_past_32_mb_is_refused_and_logged_without_reaching_the_gate(capped):
    [gate] = capped.gate_pids()
    peak = megabytes(gate, "VmHWM")
    output = capped.send("PreToolUse", write_event(capped, b'"', *[b"a" * MB] * 420, b'"'))
    assert "[gate_error]" in output["permissionDecisionReason"]
    assert "over 32 MB" in output["permissionDecisionReason"]
    entry = capped.audit()[-1]
    assert (entry["call"], entry["tool"], entry["verdict"]) == ("toolu_big", "Write", "deny")
    assert megabytes(gate, "VmHWM") < peak + 5


def test_a_10_mb_write_is_judged_and_its_memory_returned(capped):
    assert capped.run(*LS).brief == "pass"
    [gate] = capped.gate_pids()
    usual, content = megabytes(gate), '[{"line": 1}, {}],\n' * (10 * MB // 19)
    for path, verdict in ((capped.project / "a.json", "pass"), (capped.settings_file, "ask")):
        answer = capped.run("Write", {"file_path": str(path), "content": content})
        assert answer.verdict == verdict, answer.message
    assert megabytes(gate, "VmHWM") < usual + 70
    assert capped.run(*LS).brief == "pass"
    assert megabytes(gate) < usual + 8


def test_an_event_of_millions_of_parts_is_refused_before_it_is_parsed(capped):
    [gate] = capped.gate_pids()
    output = capped.send("PreToolUse", write_event(capped, b"[", b"[]," * 10 * MB, b"[]]"))
    assert "over 1,000,000" in output["permissionDecisionReason"]
    assert megabytes(gate, "VmHWM") < 150


def test_an_oversized_result_is_withheld_and_an_oversized_error_is_held(capped):
    host = afresh(capped)
    order = {"order": host.session_id}
    search, refund = host.before(FIND, {}).call, host.before(REFUND, order).call
    shown = host.fire("PostToolUse", **search, tool_response=mcp_result("a" * 33 * MB))
    assert "[result_unreadable]" in shown["updatedToolOutput"][0]["text"]
    host.fire("PostToolUseFailure", **refund, error="a" * 33 * MB)
    host.end_batch(refund, "aaa")
    assert host.before(REFUND, order).brief == HELD


def test_unknown_kinds_and_fields_change_nothing(capped, client, monkeypatch):
    monkeypatch.setattr(capped, "env", capped.env | client)
    host = afresh(capped)
    [group] = host.hooks["SessionEnd"]
    [handler] = group["hooks"]
    renamed = handler | {"command": handler["command"].replace("SessionEnd", "Someday")}
    host.hooks["Someday"] = [{"hooks": [renamed]}]
    assert host.fire("Someday", anything=[1]) == {}
    assert host.send("Someday", b"\xff") == {}
    novel = {"tool_use_id": "t", "novelty": {"a": [None]}, "agent_id": None, "effort": 7}
    for command, verdict in (("ls", "pass"), ("cat ~/.ssh/id_rsa", "deny")):
        call = {"tool_name": "Bash", "tool_input": {"command": command, "new": 1}, **novel}
        assert host.decide(call).verdict == verdict


def test_a_runaway_regex_refuses_the_call_and_names_itself(make_host):
    host = make_host(
        f"""version: 1
targets: {{orders: {{description: Orders}}}}
tools:
  mcp__shop__find:
    target: orders
    effects: [read]
    arguments: {{properties: {{name: {{pattern: '{RUNAWAY}'}}}}}}
    returns: {{schema: {{properties: {{name: {{pattern: '{RUNAWAY}'}}}}}}}}
  mcp__shop__refund: {{target: orders, effects: [write], failures: {{unknown: ['{RUNAWAY}']}}}}
rules:
  - {{id: r, when: {{tool: Bash, reason: '{RUNAWAY}'}}, then: deny, message: Shut.}}
""",
        in_process=True,
    )
    afresh(host)
    for call in ((FIND, {"name": TEXT}), ("Bash", {"command": "ls", "description": TEXT})):
        answer = host.run(*call)
        assert answer.brief == "deny gate_error" and "(a|aa)+" in answer.message
    shown = host.returned(host.before(FIND, {"name": "aa"}).call, mcp_result({"name": TEXT}))
    assert "[result_unreadable]" in shown and TEXT not in shown
    host.run(REFUND, {}, error=TEXT)
    assert host.before(REFUND, {}).brief == HELD
