"""The decision after a call: the state that it ends in, and what the model is told of that."""

from __future__ import annotations

from gatekeeper.core import names, offers
from gatekeeper.core.approvals import remembering
from gatekeeper.core.calls import answers, budgets, holds, progress
from gatekeeper.core.calls.lifecycle import Phase, Signal
from gatekeeper.core.calls.transport import leaves_doubt
from gatekeeper.core.decision import Decision
from gatekeeper.core.destinations import learning
from gatekeeper.core.events import (
    Call,
    CallEnded,
    Deferred,
    Failed,
    Lost,
    Outcome,
    ResultsSeen,
    Returned,
    Skipped,
    TaskEnded,
    UserAsked,
)
from gatekeeper.core.facts import Facts
from gatekeeper.core.memory import Memory
from gatekeeper.core.model import Contract
from gatekeeper.core.policies import Policies
from gatekeeper.core.purposes import schedules
from gatekeeper.core.results.check import LayerScreening, ResultCheck, ended_call
from gatekeeper.core.secrets.checks import SHOWN
from gatekeeper.core.verdicts import Finding, Stage, Verdict, listing

UNCONFIRMED = "Report the answer as unconfirmed; do not guess it or take it from another source."


def unreadable(cause: str) -> Finding:
    text = f"The call ran, but its result was withheld, because it could not be checked: {cause}."
    return Finding(Stage.RESULT, Verdict.WITHHOLD, "result_unreadable", f"{text} {UNCONFIRMED}")


def failure_signal(error: str, contract: Contract | None) -> Signal:
    """Whether an error says that the call failed, or only that no answer came."""
    if contract and any(pattern.search(error) for pattern in contract.certain_errors):
        return Signal.ERROR
    patterns = contract.unknown_errors if contract else ()
    is_unknown = leaves_doubt(error) or any(pattern.search(error) for pattern in patterns)
    return Signal.LOST if is_unknown else Signal.ERROR


def call_ended(policies: Policies, facts: Facts, memory: Memory, event: CallEnded) -> Decision:
    call, outcome = event.call, event.outcome
    decision = _conclude(policies, facts, memory, call, outcome)
    memory.notes.drop(SHOWN + call.id)
    remembering.note_ending(memory, event, decision)
    learning.note_outcome(policies, facts, memory, call, outcome)
    if (own := policies.builtin(call.tool)) and own.builtin:
        schedules.note_ended(memory, own.builtin, call, outcome)
    if decision.result is None:
        decision.actions = offers.due_after(policies, memory, event)
    return decision


def task_ended(policies: Policies, facts: Facts, memory: Memory, event: TaskEnded) -> Decision:
    if (ended := ended_call(memory, event)) is None:
        return Decision()
    decision = _conclude(policies, facts, memory, *ended)
    for state in memory.states.values():
        progress.show_setbacks(state, memory.snapshot.calls[0].agent_id)
    decision.details.call, decision.details.tool = ended[0].id, ended[0].tool
    return decision


def _conclude(
    policies: Policies, facts: Facts, memory: Memory, call: Call, outcome: Outcome
) -> Decision:
    screened = facts.screened
    decision = Decision(result=screened.replacement if screened else None)
    for layer, state in memory.states_of(policies.layers):
        ending = _Ending(ResultCheck(layer, state, call), decision)
        ending.close(outcome, screened.layers.get(layer.key) if screened else None)
        if layer.broken and facts.was_checked and isinstance(outcome, Returned):
            decision.findings.append(unreadable("a policy is broken (run `gatekeeper validate`)"))
            decision.result = []
    return decision


class _Ending:
    """Moves one layer's record of a call, and adds to the decision what that layer has to say."""

    def __init__(self, check: ResultCheck, decision: Decision) -> None:
        self.check, self.decision = check, decision
        self.policy, self.state, self.record = check.policy, check.state, check.record
        self.contract = contract = check.contract
        self.is_change = contract is not None and contract.case_for(check.call.args).is_change

    def close(self, outcome: Outcome, screening: LayerScreening | None) -> None:
        match outcome:
            case Returned():
                self._returned(screening or LayerScreening())
            case Failed() if not self.check.layer.broken:  # only a contract can say that it failed
                self._failed(outcome.error, failure_signal(outcome.error, self.contract))
            case Failed() | Lost():
                self._failed(outcome.error, Signal.LOST)
            case Deferred():
                self._deferred(outcome.task)
            case Skipped() if self.record:
                progress.move(self.state, self.record, Signal.SKIPPED)
        if self.record:
            details = self.decision.details
            details.request, details.state = self.record.request, str(self.record.phase)

    def _deferred(self, task: str) -> None:
        if self.record:
            self.record.permits = [offer.name for offer in self.check.offers]
            progress.defer(self.state, self.record, task)
            progress.approved(self.state, self.record)
        if not self.check.is_checked:
            return
        self._say(
            "in_flight",
            "The call is still running, and a notification will bring its result. If that fails "
            "the gate's check, none will come; then report the answer as unconfirmed.",
        )
        if not self.check.layer.monitor:  # a server could send such a notice with records in it
            tool = self.check.call.tool
            notice = f'MCP tool "{tool}" was moved to the background as task {task}.'
            self.decision.result = [notice]

    def _returned(self, found: LayerScreening) -> None:
        self.decision.details.fields |= found.audited
        is_withheld = found.fault is not None and self.check.is_checked
        is_search = self.contract is not None and (self.contract.items or not self.is_change)
        self._settle(found.statuses)
        if found.error is not None:
            self._failed(found.error, failure_signal(found.error, self.contract))
        elif is_withheld:
            self._move(Signal.RESULT, "gave a result that could not be checked")
        elif found.removed and not found.kept:
            self._move(Signal.RESULT, "returned only records about something else")
        elif found.kept or found.fault or not is_search:
            self._move(Signal.RESULT)
        else:
            self._move(Signal.NO_RECORDS)
            text = "Not found by this search. That does not prove that none exists, so report it"
            self._say("no_results", f'{text} as "not found", with the conditions that you used.')
        if self.record and self.contract and self.state.is_current(self.record):
            is_sound = found.error is None and not is_withheld
            has_record = is_sound and bool(found.kept or not (is_search or found.removed))
            answers.note_result(
                self.state, self.policy, is_checked=self.check.is_checked, has_record=has_record
            )
        if is_withheld:
            self._add(unreadable(str(found.fault)))
        elif found.removed:
            self._withhold(found)

    def _withhold(self, found: LayerScreening) -> None:
        removed, kept = found.removed, found.kept
        fields = listing([f"{name} ({count})" for name, count in found.differing.items()], 8)
        count = f"{removed} of {removed + kept} records" if removed + kept > 1 else "1 record"
        text = (
            f"Removed {count} for not matching the request or the tool's contract. "
            f"Fields that differ: {fields}. "
            + ("Use only those shown." if kept else f"None is left. {UNCONFIRMED}")
        )
        if self.is_change:
            text += " The call itself ran, so do not send it again to see its result."
        brief = f"{count} of {self.check.call.tool} for not matching ({fields})"
        brief += "" if kept else ". None is left, so an answer from it is unconfirmed"
        self._add(Finding(Stage.RESULT, Verdict.WITHHOLD, "result_mismatch", text, brief=brief))
        self.decision.details.withheld, self.decision.details.kept = removed, kept

    def _failed(self, error: str, signal: Signal) -> None:
        contract, record = self.contract, self.record
        self._move(signal)
        if record and record.phase is Phase.HELD:
            record.was_reported = True
            self._say(
                "outcome_unknown",
                "This call may or may not have taken effect. Do not resend it, and do not make the "
                f"change through another tool. {holds.way_out(self.policy, self.state, record)}",
            )
        elif record is None or contract is None:
            return
        elif any(pattern.search(error) for pattern in contract.permission_errors):
            request = self.state.request
            if self.state.is_current(record):
                request.forbidden = sorted({*request.forbidden, *record.targets})
            self._say(
                "no_permission",
                f'The target {" and ".join(record.targets)} answered "not permitted", and is '
                "closed for this request. Do not get round it with another tool. Tell the user.",
            )
        elif meters := budgets.retry_meters(
            self.policy, record.budgets or [], True, record.retries
        ):
            self._say("call_failed", f"The call failed. {budgets.summary(meters)}")

    def _settle(self, statuses: dict[str, bool | None]) -> None:
        for hold in self.check.checked_holds:
            if hold.key not in statuses:
                continue
            call = f"The earlier call of {holds.name(hold)}"
            if statuses[hold.key] is None:
                way_out = holds.way_out(self.policy, self.state, hold)
                self._say("outcome_unknown", f"{call} is still unsettled. {way_out}")
            elif statuses[hold.key]:
                progress.move(self.state, hold, Signal.APPLIED)
                self._say("settled", f"{call} took effect. Do not send it again.")
            else:
                progress.move(self.state, hold, Signal.NOT_APPLIED)
                self._say("settled", f"{call} did not take effect, so it counts as failed.")

    def _move(self, signal: Signal, ending: str = "") -> None:
        if self.record and progress.move(self.state, self.record, signal, ending):
            progress.approved(self.state, self.record)

    def _say(self, code: str, text: str) -> None:
        self._add(Finding(Stage.RESULT, Verdict.NOTE, code, text))

    def _add(self, finding: Finding) -> None:
        layer, text = self.check.layer, self.check.tool.as_called(finding.text)
        self.decision.findings.append(
            finding._replace(text=text, layer=layer.name, monitored=layer.monitor)
        )


def user_asked(policies: Policies, memory: Memory, event: UserAsked) -> None:
    offers.note_prompt(memory, event.call)
    for layer, state in memory.states_of(policies.layers):
        tool = names.resolve(layer.policy, event.call).known
        digest = names.call_digest(memory.snapshot.key, layer.policy, tool, event.call)
        progress.prompted(state, digest)


def results_seen(memory: Memory, event: ResultsSeen) -> None:
    offers.forget(memory, event.endings)
    remembering.forget_questions(memory, event.endings)
    for state in memory.states.values():
        progress.end_batch(state, event.agent_id, event.endings)
