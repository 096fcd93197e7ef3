"""Damaged events always get a well-formed reply, and never meet a bug."""

import json

import pytest
from support.faults import FIND, POLICY, REFUND, STATUS
from support.host import mcp_result
from support.mutation import cases, garble, mutate

from gatekeeper.daemon.wire import HookRequest
from gatekeeper.gate import Gate
from gatekeeper.hosts.claude.hook import answer

PURPOSES = r"""budget: {reselections: 50}
purposes:
  care:
    prompt: [order]
    slots: {order: ['order (\d+)']}
    permits: [{target: orders, effects: [read, write], arguments: {order: $order}}]
"""
CALLS = [
    ("Bash", {"command": "cat a.txt | grep x", "description": "Look"}, {"stdout": "x"}),
    ("Read", {"file_path": "a.txt"}, {"type": "text", "file": {"content": "x"}}),
    ("Write", {"file_path": "~/.claude/settings.json", "content": "x"}, {}),
    ("Grep", {"pattern": "x", "path": ".", "glob": "*.py"}, {"content": "x"}),
    ("CronCreate", {"prompt": "Again", "durable": True}, {}),
    ("mcp__files__write", {"path": "/a", "edits": [{"command": "ls"}]}, mcp_result("ok")),
    (FIND, {"order": 7, "_reason": "Find it"}, mcp_result([{"kind": "order"}, {"kind": "lead"}])),
    (REFUND, {"order": 7}, mcp_result({"ok": True})),
    (STATUS, {"order": 7}, '{"state": "done"}'),
]


def story(seed, chance, home):
    tool, args, response = chance.choice(CALLS)
    call = {"tool_name": tool, "tool_input": args, "tool_use_id": f"toolu_{seed}"}
    call |= chance.choice([{}, {}, {"agent_id": "a1", "agent_type": "Explore"}])
    closing = [
        ("PostToolUse", call | {"tool_response": response}),
        ("PostToolUseFailure", call | {"error": "Connection closed", "is_interrupt": False}),
        ("Interrupt", {"reason": "permission_denied"}),
    ]
    others = [
        ("SessionStart", {"source": "resume"}),
        ("SubagentStart", {"agent_id": "a1", "agent_type": "Explore"}),
        ("ConfigChange", {"source": "user_settings", "file_path": f"{home}/settings.json"}),
        ("PermissionRequest", call),
        ("SessionEnd", {"reason": "other"}),
    ]
    common = {"session_id": seed, "cwd": f"{home}/p", "transcript_path": f"{home}/t.jsonl"}
    for name, fields in [
        ("UserPromptSubmit", {"prompt": "Look after order 7", "prompt_id": seed}),
        ("PreToolUse", call),
        chance.choice(closing),
        ("PostToolBatch", {"tool_calls": [call | {"tool_response": response}]}),
        chance.choice(others),
    ]:
        yield name, common | fields


def damaged(event, chance):
    roll = chance.random()
    raw = json.dumps(mutate(event, chance) if roll < 0.5 else event).encode()
    return garble(raw, chance) if roll > 0.9 else raw


@pytest.mark.parametrize("policy", ["version: 1\n", POLICY + PURPOSES], ids=["pack", "contracts"])
def test_a_damaged_event_gets_a_proper_reply_and_meets_no_bug(policy, tmp_path, capsys):
    (tmp_path / "policy.yaml").write_text(policy)
    gate = Gate(tmp_path / "state")
    env = {"HOME": str(tmp_path), "CLAUDE_PROJECT_DIR": f"{tmp_path}/p"}
    for seed, chance in cases(150):
        for name, event in story(seed, chance, tmp_path):
            raw = damaged(event, chance)
            request = HookRequest("claude", name, raw, str(tmp_path / "policy.yaml"), env=env)
            line = answer(gate, request)
            assert not (trace := capsys.readouterr().err), f"{trace}\n{seed} {name} {raw[:900]}"
            reply = json.loads(line) if line.strip() else {}
            output = reply.get("hookSpecificOutput", {"hookEventName": name})
            assert output["hookEventName"] == name and "decision" not in reply, (seed, raw)
            assert name == "PreToolUse" or "permissionDecision" not in output, (seed, raw)
            assert b"ledger" not in line, (seed, line)
            if name == "PreToolUse" and not is_json(raw):
                assert output["permissionDecision"] == "deny", (seed, raw)
    gate.close()


def is_json(raw):
    try:
        json.loads(raw)
    except (ValueError, RecursionError):
        return False
    return True
