"""Other agents read or import Claude Code's hooks. Their events go to their own adapter, and under
an agent that has none the gate steps aside.

An agent is told only by the top-level fields of a whole, well-formed event. A project can set any
variable, and a model can write any text inside an argument. In doubt, the event is judged.
"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import NamedTuple

from gatekeeper.daemon.wire import HookRequest
from gatekeeper.host import HOSTS, load_host
from gatekeeper.hosts.client.last_resort import field_in
from gatekeeper.store.marker_files import TOLD, leave_marker, marker_name

# Claude Code alone sends these, so an event with one is judged, whatever else it may come to hold.
_CLAUDES_OWN = frozenset({"prompt_id", "context_window"})
# Any other agent's event has one of these. They spare nearly all events a second parse.
_CLUES = (b'"timestamp"', b'"turn_id"', b'"workspace_roots"', b"/rollout-")
_GEMINI_EVENTS = ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "PreCompress")
_UNHEARD = ("SessionStart", "SessionEnd")  # a reply to these may be shown to nobody


class OtherAgent(NamedTuple):
    name: str
    host: str = ""  # its adapter's folder
    fields: tuple[str, ...] = ("systemMessage",)  # of a reply that is shown, and decides nothing


def other_agent(request: HookRequest) -> OtherAgent | None:
    """The agent that has run a hook of Claude Code's, unless that is Claude Code."""
    if request.objection or not any(clue in request.body for clue in _CLUES):
        return None
    try:
        event = json.loads(request.body)
    except (ValueError, RecursionError, MemoryError):
        return None
    if not isinstance(event, dict) or not _CLAUDES_OWN.isdisjoint(event):
        return None
    if event.keys() >= {"conversation_id", "workspace_roots"}:
        return OtherAgent("Cursor", fields=("user_message", "additional_context"))
    if "timestamp" in event and event.get("hook_event_name") in _GEMINI_EVENTS:
        return OtherAgent("Gemini CLI")
    senders = (name for name in HOSTS if load_host(name).has_sent(event))
    return next((OtherAgent(load_host(name).title, name) for name in senders), None)


def step_aside(agent: OtherAgent, request: HookRequest, state: Path) -> bytes:
    """The reply to an agent that has no adapter: a notice once in a conversation."""
    session = field_in(request.body, "conversation_id") or field_in(request.body, "session_id")
    marker = marker_name(session or agent.name)
    if request.event in _UNHEARD or os.path.exists(state / TOLD / marker):
        return b""
    leave_marker(str(state), TOLD, marker)
    text = f"gatekeeper does not support {agent.name} yet, so it checks none of the calls here."
    return json.dumps(dict.fromkeys(agent.fields, text)).encode()
