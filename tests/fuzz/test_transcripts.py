"""A damaged transcript gives the call's own reason or none, never another message's."""

import json

from support.mutation import cases, garble, mutate

from gatekeeper.core.events import Call, CallProposed
from gatekeeper.hosts.claude.transcripts import said_before


def entries(name):
    blocks = [
        {"type": "thinking", "thinking": "Hm"},
        {"type": "text", "text": f"Reason {name}"},
        {"type": "tool_use", "id": f"toolu_{name}", "name": "Read", "input": {"file_path": "a"}},
    ]
    said = [{"id": f"msg_{name}", "role": "assistant", "content": [block]} for block in blocks]
    result = {"content": [{"type": "tool_result", "tool_use_id": f"toolu_{name}", "text": "Out"}]}
    return [{"type": "assistant", "message": m} for m in said] + [
        {"type": "user", "message": result}
    ]


def lines(name, chance=None):
    if chance is None:
        return b"".join(json.dumps(entry).encode() + b"\n" for entry in entries(name))
    data = b"".join(json.dumps(each).encode() + b"\n" for each in mutate(entries(name), chance))
    return garble(data, chance) + b"\n" if chance.random() < 0.4 else data


def reason(path, data):
    path.write_bytes(data)
    event = CallProposed(session="s", transcript=str(path), call=Call("toolu_own", "Read", {}))
    return said_before(event, wait=False)


def test_damage_to_other_messages_does_not_change_the_reason(tmp_path):
    for seed, chance in cases(1000):
        data = lines("before", chance) + lines("own") + lines("after", chance)
        assert reason(tmp_path / "t.jsonl", data) == "Reason own", seed


def test_a_damaged_message_never_borrows_the_reason_of_another(tmp_path):
    for seed, chance in cases(1000):
        found = reason(
            tmp_path / "t.jsonl", lines("before") + lines("own", chance) + lines("after")
        )
        assert found not in ("Reason before", "Reason after"), seed
        assert found is None or isinstance(found, str), seed
