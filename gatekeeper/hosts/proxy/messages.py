"""The parts of MCP's messages that the proxy reads or writes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gatekeeper.host import HOSTS, load_host
from gatekeeper.hosts.reading import text_at, value_at

Json = dict[str, Any]

INVALID_REQUEST, INVALID_PARAMS, INTERNAL_ERROR, CONNECTION_CLOSED = -32600, -32602, -32603, -32000
CANCELLED = "notifications/cancelled"
# From 2026-07-28 there is no handshake, and each request's `_meta` has these.
VERSION = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
# An error with these words leaves a hold, whether the proxy reads it or a hook in front of it.
IN_DOUBT = "The outcome is unknown."

_MARKS = [load_host(name).mcp_marks for name in HOSTS]  # a client does not say which it is


def part(holder: Any, *path: str) -> Json:
    """The object at that path, or an empty one."""
    return found if isinstance(found := value_at(holder, *path), dict) else {}


def text_in(holder: Mapping[str, Any], key: str) -> str | None:
    return value if isinstance(value := holder.get(key), str) else None


def call_id(meta: Json) -> str | None:
    return next(filter(None, (text_at(meta, *each.call) for each in _MARKS)), None)


def turn_id(meta: Json) -> str | None:
    return next(filter(None, (text_at(meta, *each.turn) for each in _MARKS)), None)


def session_id(env: Mapping[str, str]) -> str | None:
    return next(filter(None, (env.get(each.session) for each in _MARKS)), None)


def can_ask(capabilities: Json) -> bool:
    """An empty capability stands for forms."""
    modes = capabilities.get("elicitation")
    return isinstance(modes, dict) and (not modes or "form" in modes)


def question(text: str) -> Json:
    """It has a field, because a client may accept a form with none on the person's behalf."""
    field = {"type": "boolean", "title": "Run this call"}
    form = {"type": "object", "properties": {"approve": field}, "required": ["approve"]}
    return {"method": "elicitation/create", "params": {"message": text, "requestedSchema": form}}


def is_approval(answer: Json) -> bool:
    return answer.get("action") == "accept" and part(answer, "content").get("approve") is True


def blocks(*texts: str) -> list[Json]:
    return [{"type": "text", "text": text} for text in texts if text]


def error(code: int, text: str) -> Json:
    return {"error": {"code": code, "message": text}}
