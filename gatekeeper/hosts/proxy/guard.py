"""One connection's calls, put to the gate as the events of one conversation."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from gatekeeper.core import events
from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.core.decide import open_memory
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Abilities, Call, CallEnded, Event, Failed, Outcome
from gatekeeper.core.model import Caller
from gatekeeper.core.results.check import ResultCheck
from gatekeeper.core.verdicts import Finding, Stage, Verdict
from gatekeeper.folders import StateError
from gatekeeper.gate import Gate
from gatekeeper.hosts.proxy import messages, results
from gatekeeper.hosts.proxy.error_records import WITHHELD, without_misfits
from gatekeeper.hosts.proxy.listing import ToolList
from gatekeeper.hosts.proxy.messages import Json
from gatekeeper.store import snapshots
from gatekeeper.store.audit import AuditEntry
from gatekeeper.store.handovers import Handover, Handovers, layers_of
from gatekeeper.workspace import Invocation

IDLE_MINUTES = 15
PURPOSE = "GATEKEEPER_PURPOSE"
_CANNOT_ASK = Abilities(
    ask=False, remedy="That needs the user's approval, which this client cannot ask for. Tell them."
)
_NO_PROMPT = (
    "(The gate is a proxy here, and sees no prompt. Its --purpose option names a purpose, and a "
    f"new request begins when it is restarted, or after {IDLE_MINUTES} minutes with no call.)"
)
_READS_A_RESOURCE = "ReadMcpResourceTool"  # as a hook, a policy and the log know it
_ABOUT_PROMPTS = re.compile(r"\bprompt\b")
_MISFITS = Finding(
    Stage.RESULT,
    Verdict.WITHHOLD,
    "result_mismatch",
    f"{WITHHELD} stands for records that do not match the request or the tool's contract.",
)


@dataclass(frozen=True, eq=False)
class JudgedCall:
    call: Call  # with the arguments that the server must receive
    decision: Decision
    invocation: Invocation | None  # under which it was judged; None if a hook has done all of it
    handover: Handover | None = None

    @property
    def message(self) -> str:
        """A refusal, a question, or what an action gives in place of a result."""
        text = self.decision.message
        if self.decision.verdict is not Verdict.ACTION and _ABOUT_PROMPTS.search(text):
            return f"{text}\n{_NO_PROMPT}"
        return text


class Guard:
    """`notify` shows the person a line."""

    def __init__(self, gate: Gate, server: str, notify: Callable[[str], None]) -> None:
        self.gate, self.prefix, self.notify = gate, f"mcp__{server}__", notify
        self.session = f"proxy-{os.urandom(8).hex()}"
        self.handovers, gate.handovers = gate.handovers, Handovers(None)  # it only takes them
        self._last_event = gate.clock()
        self._turns: set[str] = set()
        self._had_setback = False

    def start(self) -> Decision:
        """Begins the first request. The notices of the answer say what is wrong with it."""
        self.handovers.expect(self.prefix)
        self._handle(events.ConversationStarted(**self._origin()))
        return self.gate.handle(events.PromptSubmitted(**self._origin(), text=""))

    def close(self) -> None:
        """A call that is still open is lost."""
        self._handle(events.ConversationEnded(**self._origin()))

    def briefing(self) -> str:
        return "\n".join(self._handle(events.AgentStarted(**self._origin())).context)

    def shown_tools(self, tools: list[Any]) -> list[Any]:
        shown = ToolList(self.gate.workspace.policies, Caller(*self.gate.invocation.person()))
        named = (
            (each, self._call(str(each.get("name")), {})) for each in map(messages.part, tools)
        )
        return [
            shown.with_gate_arguments(tool, call)
            for tool, call in named
            if not shown.is_always_denied(call)
        ]

    def is_new_request(self, meta: Json, *, is_busy: bool) -> bool:
        """Whether a call belongs to a turn that the client has not named, or follows a pause."""
        is_new = self.gate.clock() - self._last_event > IDLE_MINUTES * 60
        if (turn := messages.turn_id(meta)) and turn not in self._turns:
            is_new |= bool(self._turns)
            self._turns.add(turn)
        return is_new and not is_busy

    def begin_request(self) -> None:
        self._handle(events.PromptSubmitted(**self._origin(), text=""))

    def judge(self, name: str, arguments: Json, meta: Json, *, can_ask: bool) -> JudgedCall:
        call, invocation = self._call(name, arguments), self.gate.invocation
        ids = {"id": messages.call_id(meta), "session": messages.session_id(invocation.env)}
        if handover := self.handovers.take(call, **ids):
            if (rest := self._left_to_judge(handover)) is None:
                return JudgedCall(call, Decision(), None, handover)
            call, invocation = replace(call, reason=handover.reason, claim=handover.claim), rest
        if self._had_setback:  # no client says where a batch of calls ends
            self._had_setback = False
            self._handle(events.ResultsSeen(**self._origin()))
        abilities = Abilities() if can_ask else _CANNOT_ASK
        event = events.CallProposed(**self._origin(), call=call, abilities=abilities)
        decision = self._handle(event, invocation)
        self._had_setback |= decision.would_be.verdict.refuses
        call = call if decision.args is None else replace(call, args=decision.args)
        return JudgedCall(call, decision, invocation)

    def _left_to_judge(self, handover: Handover) -> Invocation | None:
        """A hook stands in only for the layers that it had, and under the same purpose."""
        whole = self.gate.invocation
        if whole.env.get(PURPOSE) not in (None, handover.named_purpose):
            return whole
        if not (left := layers_of(self.gate.workspace.policies).difference(handover.layers)):
            return None
        own = replace(whole, alone=True)
        return own if left <= layers_of(self.gate.workspaces.get(own).policies) else whole

    def end(self, judged: JudgedCall, outcome: Outcome) -> Decision:
        if judged.invocation is None and not isinstance(outcome, Failed):
            return Decision()  # the hook hears of it too, but could not change an error
        event = CallEnded(**self._origin(), call=judged.call, outcome=outcome)
        decision = self._handle(event, judged.invocation)
        self._had_setback |= bool(decision.findings) or not (
            isinstance(outcome, events.Returned) and decision.details.state != Phase.EMPTY
        )
        return decision

    def screen(self, judged: JudgedCall, reply: Json) -> Json:
        """End a call with the server's reply. Returns the reply that the client may have."""
        decision = self.end(judged, outcome := results.outcome_of(reply))
        decision.context[:0] = judged.decision.context
        if not isinstance(outcome, Failed):
            is_checked = judged.decision.checks_result
            return {
                "result": results.shown_result(reply["result"], decision, is_checked=is_checked)
            }
        text = outcome.error if decision.masked is None else decision.masked
        try:
            if decision.details.error:
                raise StateError("the gate met a fault")
            text = self._without_misfits(judged, text, decision)
        except StateError as cause:
            text = f"The call gave an error, whose text could not be checked: {cause}."
        return results.shown_error(reply, None if text == outcome.error else text, decision)

    def mask(self, params: Json, result: Json) -> Json:
        """The reply that the client may have to a request for a resource or a prompt."""
        call = self.gate.invocation.host.call(os.urandom(8).hex(), _READS_A_RESOURCE, params)
        outcome = events.Returned((), result)
        decision = self._handle(CallEnded(**self._origin(), call=call, outcome=outcome))
        if decision.result is not None:
            text = "\n".join([*decision.result, *decision.remarks])
            return messages.error(messages.INTERNAL_ERROR, text)
        return {"result": result if decision.masked is None else decision.masked}

    def _without_misfits(self, judged: JudgedCall, text: str, decision: Decision) -> str:
        if not (judged.decision.checks_result or judged.handover):
            return text
        event = CallEnded(**self._origin(), call=judged.call, outcome=Failed(text))
        if left := judged.handover:  # the hook's record has the purposes
            event = replace(event, session=left.session, call=replace(judged.call, id=left.call))
        policies = self.gate.workspaces.get(judged.invocation or self.gate.invocation).policies
        layers = [each for each in policies.needing_state(event) if not each.monitor]
        with self.gate.ledger.open() as transaction:
            memory = open_memory(policies, None, snapshots.load(transaction, layers, event), event)
        checks = [ResultCheck(each, memory.states[each.key], event.call) for each in layers]
        if (shown := without_misfits(text, [each for each in checks if each.is_checked])) != text:
            decision.findings.append(_MISFITS)
            if audit := self.gate.ledger.audit:
                with suppress(StateError):
                    audit.record(AuditEntry.of(event, Decision([_MISFITS]), policies))
        return shown

    def _call(self, name: str, arguments: Json) -> Call:
        """Under the name that the tool has in a hook."""
        tool = self.prefix + re.sub(r"[^A-Za-z0-9_-]", "_", name)
        return self.gate.invocation.host.call(os.urandom(8).hex(), tool, arguments)

    def _origin(self) -> dict[str, Any]:
        return {"session": self.session, "cwd": self.gate.invocation.project or ""}

    def _handle(self, event: Event, invocation: Invocation | None = None) -> Decision:
        decision = self.gate.handle(event, invocation)
        self._last_event = self.gate.clock()
        for notice in decision.notices:
            self.notify(notice)
        return decision
