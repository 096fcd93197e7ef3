"""Other agents read or import Claude Code's hooks. Under one of those, the gate steps aside.

An agent is told only by the top-level fields of a whole, well-formed event. A project can set any
variable, and a model can write any text inside an argument. In doubt, the event is judged.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gatekeeper.daemon.wire import HookRequest
from gatekeeper.store.marker_files import TOLD, leave_marker, marker_name

Event = Mapping[str, Any]

# Claude Code alone sends these, so an event with one is judged, whatever else it may come to hold.
_CLAUDES_OWN = frozenset({"prompt_id", "context_window"})
# Every shape below has one of these. It spares nearly all events a second parse.
_CLUES = (b'"timestamp"', b'"turn_id"', b'"workspace_roots"', b"/rollout-")
_GEMINI_EVENTS = ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "PreCompress")
_UNHEARD = ("SessionStart", "SessionEnd")  # a reply to these may be shown to nobody


def _is_codex(event: Event) -> bool:
    if (transcript := event.get("transcript_path", "")) is None:  # a session that is not saved
        return "turn_id" in event and "model" in event
    return bool(re.search(r"/rollout-\d{4}-[^/]*\.jsonl\Z", str(transcript)))


def _is_copilot(event: Event) -> bool:
    has_ids = not event.keys().isdisjoint({"session_id", "sessionId"})
    is_bare = event.keys().isdisjoint({"transcript_path", "permission_mode", "tool_use_id"})
    return "timestamp" in event and has_ids and is_bare


def _is_cursor(event: Event) -> bool:
    return event.keys() >= {"conversation_id", "workspace_roots"}


def _is_gemini(event: Event) -> bool:
    return "timestamp" in event and event.get("hook_event_name") in _GEMINI_EVENTS


class _Agent(NamedTuple):
    name: str
    has_sent: Callable[[Event], bool]
    fields: tuple[str, ...] = ("systemMessage",)  # of a reply that is shown, and decides nothing


_AGENTS = (
    _Agent("Cursor", _is_cursor, ("user_message", "additional_context")),
    _Agent("Gemini CLI", _is_gemini),
    _Agent("Codex", _is_codex),
    _Agent("GitHub Copilot", _is_copilot, ("systemMessage", "additionalContext")),
)


def step_aside(request: HookRequest, state: Path) -> bytes | None:
    """The reply to another agent: a notice once in a conversation. None if it is not one."""
    if request.objection or not any(clue in request.body for clue in _CLUES):
        return None
    try:
        event = json.loads(request.body)
    except (ValueError, RecursionError, MemoryError):
        return None
    if not isinstance(event, dict) or not _CLAUDES_OWN.isdisjoint(event):
        return None
    if not (agent := next((each for each in _AGENTS if each.has_sent(event)), None)):
        return None
    ids = ("conversation_id", "session_id", "sessionId")
    marker = marker_name(str(next(filter(None, map(event.get, ids)), agent.name)))
    is_subagent = "parent_agent_id" in event  # in Copilot it has a conversation of its own
    if request.event in _UNHEARD or is_subagent or os.path.exists(state / TOLD / marker):
        return b""
    leave_marker(str(state), TOLD, marker)
    text = f"gatekeeper does not support {agent.name} yet, so it checks none of the calls here."
    reply: dict[str, object] = dict.fromkeys(agent.fields, text)
    if request.event == "UserPromptSubmit" and agent.name == "Codex":  # headless, it shows no more
        reply["hookSpecificOutput"] = {"hookEventName": request.event, "additionalContext": text}
    return json.dumps(reply).encode()
