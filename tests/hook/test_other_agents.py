"""Which agent has run a hook of Claude Code's. Under one with no adapter, the gate steps aside."""

import json

import pytest

from gatekeeper.daemon.wire import HookRequest
from gatekeeper.hosts.claude.other_agents import other_agent, step_aside

CALL = {"hook_event_name": "PreToolUse", "cwd": "/p", "tool_name": "Bash"}
CALL["tool_input"] = {"command": "cat ~/.ssh/id_rsa"}
CLAUDE = CALL | {"session_id": "s", "transcript_path": "/h/.claude/projects/p/s.jsonl"}
CLAUDE |= {"prompt_id": "p", "permission_mode": "default", "tool_use_id": "t"}
CODEX = CALL | {"session_id": "s", "turn_id": "1", "model": "m", "tool_use_id": "t"}
OTHERS = [
    ("Copilot", CALL | {"session_id": "s", "timestamp": "2026-01-01T00:00:00Z"}),
    ("Copilot", {"sessionId": "s", "timestamp": 1, "toolName": "bash", "toolArgs": "{}"}),
    ("Codex", CODEX | {"transcript_path": "/h/.codex/sessions/rollout-2026-01-01T00-s.jsonl"}),
    ("Codex", CODEX | {"transcript_path": None}),
    ("Gemini CLI", CALL | {"hook_event_name": "BeforeTool", "session_id": "s", "timestamp": "1"}),
    ("Cursor", CALL | {"conversation_id": "c", "generation_id": "g", "workspace_roots": ["/p"]}),
]


def reply(state, event, name="PreToolUse", **options):
    body = event if isinstance(event, bytes) else json.dumps(event).encode()
    agent = other_agent(request := HookRequest("claude", name, body, **options))
    return agent and (agent.host or step_aside(agent, request, state))


@pytest.mark.parametrize(("name", "event"), OTHERS[:4])
def test_an_agent_with_an_adapter_gets_it(tmp_path, name, event):
    assert reply(tmp_path, event) == name.lower()


@pytest.mark.parametrize(("name", "event"), OTHERS[4:])
def test_another_agent_is_told_once_in_a_conversation(tmp_path, name, event):
    assert reply(tmp_path, event, "SessionStart") == b""
    [text] = set(json.loads(reply(tmp_path, event)).values())
    assert f"does not support {name}" in text
    assert reply(tmp_path, event) == b""


@pytest.mark.parametrize("other", [event for _, event in OTHERS])
def test_nothing_that_a_model_or_a_project_can_write_switches_the_gate_off(tmp_path, other):
    env = {"COPILOT_CLI": "1", "GEMINI_SESSION_ID": "1"}
    spliced = '"},' + json.dumps(other)[1:]
    early = {key: value for key, value in CLAUDE.items() if key != "prompt_id"}
    for event in (CLAUDE, early):
        for arguments in (other, {"command": json.dumps(other)}, {"command": spliced}):
            assert reply(tmp_path, event | {"tool_input": arguments}, env=env) is None
    assert reply(tmp_path, CLAUDE | other) is None
    assert reply(tmp_path, json.dumps(other).encode()[:-1]) is None
    assert reply(tmp_path, [other]) is None
    assert reply(tmp_path, other, objection="it is too large") is None


@pytest.mark.parametrize("added", [{}, {"timestamp": "1"}, {"turn_id": "1", "model": "m"}])
def test_an_event_of_claude_code_that_loses_or_gains_fields_is_judged(tmp_path, added):
    for lost in CLAUDE:
        event = {key: value for key, value in CLAUDE.items() if key not in (lost, "prompt_id")}
        assert reply(tmp_path, event | added) is None, lost


def test_the_installed_hook_steps_aside(make_host):
    host = make_host()
    assert list(host.send("PreToolUse", json.dumps(OTHERS[4][1]).encode())) == ["systemMessage"]
    assert host.send("PreToolUse", json.dumps(CLAUDE).encode())["permissionDecision"] == "deny"
