"""The proxy under the real clients, offline: alone, and behind the hook."""

import re

import pytest
from support import GATEKEEPER, other_rigs, rig

POLICY = """targets: {records: {description: Records}}
tools:
  mcp__demo__get_record:
    target: records
    effects: [read]
    reason: required
    budget: {calls: 2, within: 1h}
    returns: {schema: {properties: {kind: {const: public}}}}
  mcp__demo__update_record: {target: records, effects: [write]}
rules: [{id: thirteen, when: {tool: mcp__demo__update_record, args: {id: "13"}}, then: ask}]
"""
WHY = {"_reason": "The user wants this record"}
CALLS = [
    ("get_record", {"id": "1", "reply": '{"kind": "CANARY"}', "outcome": "is_error", **WHY}),
    ("get_record", {"id": "2", "reply": '{"kind": "public", "x": "shown"}', **WHY}),
    ("get_record", {"id": "3", **WHY}),
    ("update_record", {"id": "13"}),
]


def proxied(host):
    server = rig.demo_mcp()["demo"]
    words = ["proxy", "--server", "demo", *host.policy_option, "--", server["command"]]
    return {"demo": {"command": GATEKEEPER, "args": [*words, *server["args"]]}}


def check(host, seen, sent):
    error, shown, spent, _ = seen
    assert "CANARY" not in error and "[result_mismatch]" in error and "shown" in shown
    assert "[budget_spent]" in spent
    assert re.findall(r'"id": "(\d+)"', (host.home / "mcp-calls.jsonl").read_text()) == sent
    judged = [e for e in host.audit() if e["event"] == "PreToolUse" and "demo" in e["tool"]]
    assert len(judged) == len(CALLS)


@pytest.mark.client
def test_behind_the_hook_in_claude_code(make_host):
    host = make_host(POLICY)
    script = [rig.Call(f"mcp__demo__{name}", args) for name, args in CALLS]
    options = {"allow": ["mcp__demo"], "mcp_servers": proxied(host), "user_answer": "allow"}
    result = rig.converse(host, "Go", script, **options)
    check(host, [each.text for each in result.seen], ["1", "2", "13"])


@pytest.mark.isolated
@pytest.mark.parametrize(
    ("name", "has_hook"), [("codex", True), ("codex", False), ("copilot", True)]
)
def test_in_another_client_with_nobody_to_ask(make_host, monkeypatch, name, has_hook):
    host = make_host(POLICY, install=False)
    monkeypatch.setattr(other_rigs, "demo_mcp", lambda: proxied(host))
    if has_hook:
        assert host.cli("install", "--host", name, *host.policy_option).returncode == 0
    if name == "codex":
        calls = [(f"mcp__demo.{tool}", args) for tool, args in CALLS]
        seen = other_rigs.run_codex(host, calls, "--dangerously-bypass-hook-trust")
    else:
        seen = other_rigs.run_copilot(host, [(f"demo-{tool}", args) for tool, args in CALLS])
    check(host, seen, ["1", "2"])
    assert "[thirteen]" in seen[-1]
