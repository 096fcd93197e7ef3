"""What only Codex's transcript tells: the words before a call, its batch, and how it failed."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from gatekeeper.core.events import Failed, Lost, Outcome, Skipped
from gatekeeper.core.results.documents import blocks_of
from gatekeeper.hosts.reading import lines_backwards, tail, text_at, value_at

_NEAR = 256 * 1024  # only the end is read, so a long conversation costs no more
_FAR = 16 * _NEAR
_RESULT = b'_call_output"'
_SENT = "tool call error"  # starts the error of a call that went to its server
_REFUSED = re.compile(r"(?i)approv|reject|declin|denied|blocked|user cancell?ed")


def _before(path: str, call: str, size: int) -> bytes:
    """The lines before the call's own. A script's calls have none, and its own is the last."""
    data = tail(path, size)
    found = data.rfind(b'"call_id":%b' % json.dumps(call).encode())
    return data if found < 0 else data[: data.rfind(b"\n", 0, found) + 1]


def batch_of(path: str, call: str) -> str | None:
    """The same for calls that the model sent together: the last result that it had then."""
    for size in (_NEAR, _FAR):
        data = _before(path, call, size)
        for row in lines_backwards(data, _RESULT):
            if text_at(row, "payload", "type").endswith("_call_output"):
                return text_at(row, "payload", "call_id")
        if len(data) < _NEAR // 2:
            break
    return "" if data else None


def said_before(path: str, call: str) -> str | None:
    for row in lines_backwards(_before(path, call, _FAR), b'"response_item"'):
        item = value_at(row, "payload")
        role, parts = text_at(item, "role"), value_at(item, "content")
        if role == "user" or text_at(item, "type").endswith("_call_output"):
            break
        if role == "assistant" and isinstance(parts, list):
            return "\n".join(text_at(part, "text") for part in parts).strip() or None
    return None


def ended_call(path: str, call: str) -> Mapping[str, Any] | None:
    """The record of an MCP call that has ended."""
    for row in lines_backwards(tail(path, _FAR), json.dumps(call).encode()):
        item = value_at(row, "payload", "item")
        is_own = (text_at(item, "type"), text_at(item, "id")) == ("McpToolCall", call)
        if is_own and text_at(row, "payload", "type") == "item_completed":
            return dict(item)
    return None


def failure(record: Mapping[str, Any]) -> Outcome | None:
    """None for a call that returned."""
    if record.get("status") == "completed":
        return None
    if isinstance(result := record.get("result"), dict):
        return Failed("\n".join(filter(None, texts_of(result, with_blocks=True))))
    error = text_at(record.get("error"), "message")
    if error.startswith(_SENT):
        return Failed(error)
    return Skipped() if _REFUSED.search(error) else Lost(error)


def texts_of(result: Mapping[str, Any], *, with_blocks: bool) -> tuple[str | None, ...]:
    """What the model gets of an MCP result: its structured content, or else its blocks."""
    content, structured = result.get("content") or [], result.get("structuredContent")
    blocks = blocks_of(content) or (None,) * bool(content)
    if structured is None:
        return blocks
    others = (each for each in blocks if with_blocks and not _repeats(each, structured))
    return (*others, json.dumps(structured, ensure_ascii=False))


def _repeats(text: str | None, structured: Any) -> bool:
    try:
        return text is not None and json.loads(text) == structured
    except (ValueError, RecursionError):
        return False
