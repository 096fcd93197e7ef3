"""Claude Code's hook events, read strictly where the gate depends on them."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gatekeeper.core.events import MAIN_AGENT
from gatekeeper.core.lazy import lazy
from gatekeeper.core.model import server_of
from gatekeeper.hosts.claude.tools import own_tools

MAX_BYTES = 32 * 1024 * 1024
REASON_ARGUMENT = "_reason"

PRE_TOOL_USE = "PreToolUse"
PRE_SKILL_COMMAND = "PreSkillShellCommand"
POST_TOOL_USE = "PostToolUse"
BEFORE_A_CALL = (PRE_TOOL_USE, PRE_SKILL_COMMAND)
_ABOUT_A_CALL = (*BEFORE_A_CALL, POST_TOOL_USE, "PostToolUseFailure", "PermissionRequest")
_RESOURCE_READERS = ("ReadMcpResourceTool", "ReadMcpResourceDirTool")
_HUMAN_SOURCES = ("", "user", "sdk")
# Claude Code may leave `source` out. Then only its framing tells that no person spoke.
_MACHINE_OPENINGS = (
    *("<task-notification>", "<agent-message", "<teammate-message", "<channel source="),
    *("<cross-session-message", "Another Claude session sent a message"),
    *("<<autonomous-loop", "# Autonomous loop ", "# /loop tick"),
)


class BadEvent(Exception):
    """The event cannot be read. The text names the cause and quotes nothing."""


@dataclass(frozen=True)
class HookEvent:
    name: str
    payload: Mapping[str, Any]
    said: str | None = None  # the assistant's text before the call; None: see the transcript

    def text(self, field: str) -> str:
        value = self.payload.get(field)
        return value if isinstance(value, str) else ""

    @lazy
    def session(self) -> str:
        return self.text("session_id")

    @lazy
    def tool(self) -> str:
        return self.text("tool_name")

    @property
    def server(self) -> str | None:
        """The `mcp__SERVER__` that the call goes to, by one of its tools or its resources."""
        if self.tool in _RESOURCE_READERS and isinstance(name := self.args.get("server"), str):
            return f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', name)}__"
        return server_of(self.tool)

    @property
    def agent(self) -> str:
        """`main` is the conversation itself, even if a subagent's type has that name."""
        if not self.text("agent_id"):
            return MAIN_AGENT
        kind = self.text("agent_type")
        return "subagent" if kind in ("", MAIN_AGENT) else kind

    @property
    def args(self) -> Mapping[str, Any]:
        """The arguments, without the `_reason` that is meant for the gate."""
        args: Mapping[str, Any] = self.payload["tool_input"]
        if REASON_ARGUMENT not in args:
            return args
        return {name: value for name, value in args.items() if name != REASON_ARGUMENT}

    @lazy
    def reason_field(self) -> str | None:
        if own := own_tools().get(self.tool):
            return own.reason
        return REASON_ARGUMENT if self.tool.startswith("mcp__") else None

    @property
    def stated_reason(self) -> str | None:
        reason = self.payload["tool_input"].get(self.reason_field)
        return reason if isinstance(reason, str) and reason.strip() else None

    @property
    def is_from_a_person(self) -> bool:
        """False for a prompt that Claude Code itself marks as a notice, a message or a wake-up."""
        return (
            self.text("source") in _HUMAN_SOURCES
            and not self.text("agent_id")
            and not self.text("prompt").lstrip().startswith(_MACHINE_OPENINGS)
        )


def read_event(raw: bytes, name: str | None = None) -> HookEvent:
    """`name` is the event for which the hook was registered; it wins over the payload's own."""
    if len(raw) > MAX_BYTES:
        raise BadEvent(f"the event is over {MAX_BYTES >> 20} MB; do the work in smaller parts")
    try:
        payload = json.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadEvent("the event is not UTF-8") from None
    except ValueError:
        raise BadEvent("the event is empty, cut short or not JSON") from None
    except RecursionError:
        raise BadEvent("the event is nested too deeply") from None
    return event_from(payload, name)


def event_from(payload: Any, name: str | None = None, said: str | None = None) -> HookEvent:
    if not isinstance(payload, dict):
        raise BadEvent("the event is not a JSON object")
    name = name or payload.get("hook_event_name")
    if not isinstance(name, str):
        raise BadEvent("the event has no `hook_event_name`")
    event = HookEvent(name, payload, said)
    if name in _ABOUT_A_CALL:
        if not event.tool:
            raise BadEvent("the event has no `tool_name`")
        if not isinstance(payload.get("tool_input"), dict):
            raise BadEvent("the event's `tool_input` is not an object")
    return event
