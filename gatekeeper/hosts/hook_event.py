"""The JSON of one hook event, as far as all hosts that have hooks agree on it."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from gatekeeper.core.decision import Decision
from gatekeeper.core.events import MAIN_AGENT, BadEvent
from gatekeeper.core.verdicts import Verdict
from gatekeeper.daemon.wire import HookRequest
from gatekeeper.gate import Gate
from gatekeeper.host import Host
from gatekeeper.workspace import Invocation

Answer = Callable[[Gate, HookRequest], bytes]

_PERMISSIONS = {
    Verdict.ALLOW: "allow",
    Verdict.ACTION: "deny",
    Verdict.ASK: "ask",
    Verdict.REROUTE: "deny",
    Verdict.DENY: "deny",
}


@dataclass(frozen=True)
class HookEvent:
    """One event as the host sent it."""

    name: str
    payload: Mapping[str, Any]

    def text(self, field: str) -> str:
        value = self.payload.get(field)
        return value if isinstance(value, str) else ""

    @property
    def origin(self) -> dict[str, Any]:
        """The fields that all of the gate's events have."""
        text = self.text
        return {
            "session": text("session_id"),
            "cwd": text("cwd"),
            "agent": agent_of(text("agent_id"), text("agent_type")),
            "agent_id": text("agent_id"),
            "transcript": text("transcript_path"),
        }

    @property
    def tool(self) -> str:
        """As the host names it."""
        if not (tool := self.text("tool_name")):
            raise BadEvent("the event has no `tool_name`")
        return tool

    @property
    def sent(self) -> dict[str, Any]:
        if not isinstance(sent := self.payload.get("tool_input"), dict):
            raise BadEvent("the event's `tool_input` is not an object")
        return sent


def body_of(request: HookRequest) -> bytes:
    """Raises the reason why the request must not be judged, if there is one."""
    if fault := request.obstacle or (request.objection and BadEvent(request.objection)):
        raise fault
    return request.body


def read_payload(raw: bytes) -> dict[str, Any]:
    try:
        payload = json.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadEvent("the event is not UTF-8") from None
    except ValueError:
        raise BadEvent("the event is empty, cut short or not JSON") from None
    except RecursionError:
        raise BadEvent("the event is nested too deeply") from None
    if not isinstance(payload, dict):
        raise BadEvent("the event is not a JSON object")
    return payload


def agent_of(agent_id: str, kind: str) -> str:
    """`main` is the conversation itself, even if a subagent's type has that name."""
    return MAIN_AGENT if not agent_id else "subagent" if kind in ("", MAIN_AGENT) else kind


def permission_of(decision: Decision) -> dict[str, Any]:
    """The fields of a reply that decide a call. Empty if the gate leaves that to the host."""
    if (permission := _PERMISSIONS.get(decision.verdict)) is None:
        return {}
    return {"permissionDecision": permission, "permissionDecisionReason": decision.message}


def encode_reply(reply: Mapping[str, object]) -> bytes:
    return json.dumps(reply).encode() if reply else b""


@cache
def adapter_of(host: str) -> Answer:
    """What answers that host's requests. It is imported only once it is needed."""
    answer: Answer = import_module(f"gatekeeper.hosts.{host}.hook").answer
    return answer


def invocation_of(request: HookRequest, host: Host) -> Invocation:
    client = request.env.get(host.process_variable, "")
    return Invocation(
        host,
        request.env,
        (request.policy,),
        with_registered=True,
        needs_managed_policy=request.needs_managed_policy,
        project=host.project(request.env),
        groups=request.groups,
        client=int(client) if client.isdecimal() and len(client) < 10 else None,
    )
