"""One conversation, for a program that runs its own agent loop."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypedDict, cast

from gatekeeper.core import events
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import MAIN_AGENT, Call, Event, Outcome, Returned
from gatekeeper.core.results.documents import blocks_of
from gatekeeper.workspace import Invocation

VerdictWord = Literal["pass", "allow", "ask", "reroute", "deny"]


@dataclass(frozen=True)
class CallDecision:
    """The answer to a call that the model proposes.

    On `pass` or `allow`, run the tool with `arguments`; on `ask`, first show the user `message`.
    On `deny` or `reroute`, give the model `message` in place of a result.
    """

    verdict: VerdictWord
    code: str | None
    message: str
    arguments: dict[str, Any]  # what the tool must receive
    notices: list[str]  # for the user
    call: Call = field(repr=False)
    agent: str = field(repr=False)
    advice: str  # for the model, if the user says no
    detail: Decision = field(repr=False)  # each check and act behind it; not a stable interface

    @property
    def copy(self) -> str | None:
        """For `Gate.undo`, if the gate has a state folder and kept what the call would destroy."""
        return (self.detail.kept.id or None) if self.detail.kept else None


@dataclass(frozen=True)
class CallEnding:
    """What the model may be given once a call has ended."""

    result: Any  # the result less what was withheld, or the error's text; None if nothing is left
    message: str  # what the gate tells the model beside it, if anything
    notices: list[str]  # for the user
    detail: Decision = field(repr=False)


@dataclass(frozen=True)
class Hold:
    """A change whose outcome is unknown. Until it is settled, it cannot be sent again."""

    id: str
    tool: str
    scope: Mapping[str, Sequence[str]]  # the values of its contract's `scope` arguments
    session: str
    time: float  # seconds since 1970


class _Origin(TypedDict):
    session: str
    cwd: str
    agent: str
    agent_id: str


class Session:
    """Made by `Gate.session`. Every call that may run needs one of the four endings."""

    _masks_errors = True

    def __init__(
        self, handle: Callable[[Event], Decision], invocation: Invocation, id: str | None
    ) -> None:
        self.id = id or os.urandom(8).hex()
        self.cwd = invocation.project or ""  # where relative paths start; you may change it
        self._handle, self._host = handle, invocation.host
        self._up_to_date: set[str] = set()  # the agents that have seen all of their results

    def prompt(self, text: str) -> str:
        """A person's prompt, which begins a request. Returns the briefing for the model."""
        event = events.PromptSubmitted(**self._origin(MAIN_AGENT), text=text)
        return "\n".join(self._handle(event).context)

    def brief(self, agent: str) -> str:
        """The briefing for a subagent of that type, which has not seen the prompt's."""
        return "\n".join(self._handle(events.AgentStarted(**self._origin(agent))).context)

    def before(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        *,
        reason: str | None = None,
        agent: str = MAIN_AGENT,
    ) -> CallDecision:
        """Judge a call. The agent is taken to have seen the results of its earlier ones."""
        if not isinstance(arguments, Mapping):
            raise TypeError(f"the arguments of {tool} must be a mapping")
        origin = self._origin(agent)
        if agent not in self._up_to_date:
            self._up_to_date.add(agent)
            self._handle(events.ResultsSeen(**origin))
        call = self._host.call(os.urandom(8).hex(), tool, dict(arguments))
        call = replace(call, reason=call.reason or (reason or "").strip() or None)
        decision = self._handle(events.CallProposed(**origin, call=call))
        if decision.verdict.refuses:
            self._up_to_date.discard(agent)
        call = call if decision.args is None else replace(call, args=decision.args)
        return CallDecision(
            cast(VerdictWord, decision.verdict.word),
            decision.code,
            "\n".join(filter(None, [decision.message, *decision.context])),
            dict(call.args),
            decision.notices,
            call,
            agent,
            decision.advice,
            decision,
        )

    def returned(self, decision: CallDecision, result: Any) -> CallEnding:
        """The tool gave `result`: text, a list of MCP content blocks, or any other JSON value."""
        blocks = blocks_of(result)
        text = result if isinstance(result, str) or blocks else _dumps(result)
        ending = self._end(decision, Returned(blocks or (text,), result), result)
        if (texts := ending.detail.result) is None:
            return ending
        shown: Any = "\n".join(texts) or None
        if blocks and texts:
            shown = [{"type": "text", "text": each} for each in texts]
        elif texts and not isinstance(result, str):
            with suppress(ValueError):  # text that came in a wrapper stays text
                shown = json.loads(texts[0])
        return replace(ending, result=shown)

    def failed(self, decision: CallDecision, error: str) -> CallEnding:
        """The tool gave an error. One that tells of a timeout or a broken connection is `lost`."""
        return self._end(decision, events.Failed(error, self._masks_errors), error)

    def lost(self, decision: CallDecision) -> CallEnding:
        """The call was sent and no answer came, so it may have taken effect."""
        return self._end(decision, events.Lost(), None)

    def skipped(self, decision: CallDecision) -> CallEnding:
        """The call was not run, as when the user says no."""
        return self._end(decision, events.Skipped(), None)

    def answered(self) -> list[str]:
        """The model has given its answer. Returns the notices for the user."""
        return self._handle(events.TurnEnded(**self._origin(MAIN_AGENT))).notices

    def close(self) -> None:
        """End the conversation. A call that is still open is lost."""
        self._handle(events.ConversationEnded(**self._origin(MAIN_AGENT)))

    def _end(self, decision: CallDecision, outcome: Outcome, result: Any) -> CallEnding:
        self._up_to_date.discard(decision.agent)
        event = events.CallEnded(
            **self._origin(decision.agent), call=decision.call, outcome=outcome
        )
        answer = self._handle(event)
        result = result if answer.masked is None else answer.masked
        return CallEnding(
            result, "\n\n".join([*answer.context, *answer.remarks]), answer.notices, answer
        )

    def _origin(self, agent: str) -> _Origin:
        agent_id = "" if agent == MAIN_AGENT else f"agent-{agent}"
        return {"session": self.id, "cwd": self.cwd, "agent": agent, "agent_id": agent_id}


def _dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
