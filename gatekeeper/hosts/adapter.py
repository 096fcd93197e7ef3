"""From a hook's request to its reply, for a host that does not tell how every call ends.

Before an event is judged, the calls that have ended in silence are closed. What the gate has to
say of those goes to the model with this event's reply.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, ClassVar

from gatekeeper.core import events
from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Call, Event, Outcome, Returned
from gatekeeper.core.policies import Policies
from gatekeeper.daemon.wire import HookRequest
from gatekeeper.gate import Gate
from gatekeeper.hosts.client.last_resort import field_in
from gatekeeper.hosts.following import Followed, OpenCall, following
from gatekeeper.hosts.hook_event import (
    HookEvent,
    body_of,
    encode_reply,
    invocation_of,
    read_payload,
)
from gatekeeper.hosts.translated import TranslatedHost

# How a call ended with no event: all that is known of it, or only which state it is in.
Ending = tuple[Mapping[str, Any], Outcome] | Signal


class Adapter(ABC):
    """Answers one request."""

    host: ClassVar[TranslatedHost]

    def __init__(self, gate: Gate, request: HookRequest) -> None:
        self.gate = Gate(None, gate.invocation) if request.obstacle else gate
        self.request, self.hook = request, HookEvent(request.event, {})
        self.earlier: list[str] = []  # for the model, about calls that have ended in silence
        self.invocation = invocation_of(request, self.host)

    @abstractmethod
    def decide(self) -> Decision:
        """Give the gate the events that `hook` stands for."""

    @abstractmethod
    def reply(self, decision: Decision) -> dict[str, Any]: ...

    @classmethod
    def answer_request(cls, gate: Gate, request: HookRequest) -> bytes:
        """What the hook is to print: one line of JSON without its newline, or nothing."""
        return cls(gate, request)._answer()

    def _answer(self) -> bytes:
        try:
            self.hook = HookEvent(self.request.event, read_payload(body_of(self.request)))
            return encode_reply(self.reply(self.decide()))
        except Exception as error:
            return encode_reply(self.reply(self._refusal(error)))

    def _refusal(self, error: Exception) -> Decision:
        session, tool, id = (
            field_in(self.request.body, name) for name in ("session_id", "tool_name", "tool_use_id")
        )
        call = Call(id, tool, {})
        stand_ins = {
            "PreToolUse": events.CallProposed(session=session, call=call),
            "PostToolUse": events.CallEnded(session=session, call=call, outcome=Returned(())),
            "UserPromptSubmit": events.PromptSubmitted(session=session, text=""),
        }
        event = stand_ins.get(self.hook.name)
        return self.gate.refuse(event, error) if event else Decision()

    @cached_property
    def session(self) -> str:
        return self.hook.text("session_id")

    @property
    def origin(self) -> dict[str, Any]:
        return self.hook.origin | {"session": self.session}

    @property
    def policies(self) -> Policies:
        return self.gate.workspaces.get(self.invocation, self.hook.text("cwd")).policies

    def followed(self) -> AbstractContextManager[Followed]:
        return following(self.gate.ledger.folder, self.session)

    def handle(self, event: Event) -> Decision:
        decision = self.gate.handle(event, self.invocation, self.request.ask_for_time)
        if decision.checks_result:  # without a gate, the hook knows only the host's own name
            self.gate.ledger.markers.set_checked(self.hook.tool)
        return decision

    def close_calls(self, ending_of: Callable[[OpenCall], Ending | None]) -> None:
        """Close each open call for which `ending_of` has an ending."""
        with self.followed() as followed:
            calls = followed.calls
        for call in calls:
            if (ending := ending_of(call)) is None or not self.stop_following(call.id):
                continue
            origin = self.origin | {"agent": call.agent, "agent_id": call.agent_id}
            if isinstance(ending, Signal):
                self.handle(events.ResultsSeen(**origin, endings={call.id: ending}))
            else:
                ended = self.host.call(call.id, call.tool, ending[0])
                said = self.handle(events.CallEnded(**origin, call=ended, outcome=ending[1]))
                self.earlier += [f"About the last {call.tool}: {each}" for each in said.remarks]

    def stop_following(self, id: str) -> bool:
        """Whether the call was still open."""
        with self.followed() as followed:
            before, followed.calls = followed.calls, [e for e in followed.calls if e.id != id]
            return before != followed.calls

    def begins_batch(self, batch: str) -> bool:
        """Whether this is the first of the calls that the agent has sent together."""
        with self.followed() as followed:
            latest = followed.batches.setdefault(self.hook.text("agent_id"), ["", ""])
            if is_new := latest[1] != batch:
                latest[:] = latest[1], batch
        return is_new

    def context(self, decision: Decision) -> str:
        """All that the model is told beside a verdict or a result."""
        remarks = [decision.advice] if self.hook.name == "PreToolUse" else decision.remarks
        remarks = [] if decision.result == [] else remarks  # the message stands in for the result
        return "\n\n".join(filter(None, [*self.earlier, *decision.context, *remarks]))


def returned(call: Call, texts: Iterable[str | None], saved: str = "") -> Returned:
    """Only an MCP result is checked block by block. Its value is in a shape that can be masked."""
    texts = tuple(texts)
    return Returned(
        texts if call.server else (), {"content": "\n".join(filter(None, texts))}, saved
    )


def replacement(decision: Decision) -> str | None:
    """The text that the model must get in place of the result, if any."""
    if decision.result is not None:
        return "\n".join(decision.result or [decision.message])
    masked = decision.masked
    return str(masked["content"]) if isinstance(masked, dict) else masked
