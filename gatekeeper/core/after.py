"""The decision after a call: what state it ends in, and what the model may see of its result."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gatekeeper.core import budgets, holds, progress, results
from gatekeeper.core.briefing import listing
from gatekeeper.core.events import NO_ANSWER, Call, Deferred, Failed, Outcome, Returned
from gatekeeper.core.lifecycle import Phase, Signal
from gatekeeper.core.matching import Match, Slots, pick_fields
from gatekeeper.core.model import Contract, Layer
from gatekeeper.core.permits import Offer, assess
from gatekeeper.core.purposes import applying
from gatekeeper.core.state import Record, State
from gatekeeper.core.verdicts import Decision, Finding, Stage, Verdict

UNCONFIRMED = "Report the answer as unconfirmed; do not guess it or take it from another source."


def unreadable(cause: str) -> Finding:
    text = f"The call ran, but its result was withheld, because it could not be checked: {cause}."
    return Finding(Stage.RESULT, Verdict.WITHHOLD, "result_unreadable", f"{text} {UNCONFIRMED}")


def conclude(seats: Sequence[tuple[Layer, State]], call: Call, outcome: Outcome) -> Decision:
    """Close a call in every layer. Each enforcing layer screens what the one before it left."""
    decision = Decision()
    replacement: list[str] | None = None
    for layer, state in seats:
        closing = Closing(layer, state, call)
        shown = closing.close(outcome)
        if shown is not None and replacement is not None and isinstance(outcome, Returned):
            shown = closing.screen_again(Returned(tuple(replacement)))
        if shown is not None and not layer.monitor:
            replacement = shown
        decision.findings += [
            finding._replace(layer=layer.name, monitored=layer.monitor)
            for finding in closing.findings
        ]
        decision.facts |= closing.facts
        decision.fields |= closing.fields
    decision.result = replacement
    return decision


@dataclass
class Closing:
    """The end of one call, in one layer."""

    layer: Layer
    state: State
    call: Call

    def __post_init__(self) -> None:
        self.policy = self.layer.policy
        contract = self.policy.contract(self.call.tool)
        self.contract = contract if contract and contract.declared else None
        self.record = self.state.records.get(self.call.id)
        self.moved = False  # False on a second delivery
        self.findings: list[Finding] = []
        self.facts: dict[str, Any] = {}
        self.fields: dict[str, Any] = {}

    def close(self, outcome: Outcome) -> list[str] | None:
        """Returns the texts that the model gets, if they are not the result's own."""
        shown = None
        if isinstance(outcome, Failed):
            self._failed(outcome)
        elif isinstance(outcome, Deferred):
            shown = self._deferred(outcome.task)
        elif self.contract:
            shown = self._returned(self.contract, outcome)
        else:
            self._move(Signal.RESULT)
        if self.record:
            self.facts |= {"request": self.record.request, "state": str(self.record.phase)}
        return shown

    def screen_again(self, outcome: Returned) -> list[str]:
        """Screen what another layer has already filtered."""
        try:
            documents = results.parse(outcome.texts, unwrap=False)
            items = self.contract.items if self.contract else None
            return _texts(results.Screening(self._inspect).filter(documents, items))
        except results.Unreadable:
            return []

    @property
    def is_checked(self) -> bool:
        return bool(self.contract and (self.contract.returns or self._wanted))

    @property
    def _is_change(self) -> bool:
        return self.contract is not None and self.contract.case_for(self.call.args).is_change

    @cached_property
    def _offers(self) -> list[Offer]:
        """The permits that admitted the call."""
        policy, record, call = self.policy, self.record, self.call
        if self.contract is None:
            return []
        if record and record.permits is not None:  # a notification has none of its arguments
            reach = dict.fromkeys(record.targets, frozenset[str]())
            assessments = assess(policy, record.selections, call.tool, {}, reach)
            return [o for each in assessments for o in each.reaching if o.name in record.permits]
        request, case = self.state.conversation, self.contract.case_for(call.args)
        selections = record.selections if record else applying(policy, request, self.contract)
        reach = {str(case.target): frozenset(case.effects)}
        assessments = assess(policy, selections, call.tool, call.args, reach)
        return [offer for each in assessments for offer in each.matching]

    @cached_property
    def _wanted(self) -> list[tuple[Match, Slots]]:
        """Their `results`. A record must fit one of them."""
        wanted = [(o.permit.results.without_open(o.slots), o.slots) for o in self._offers]
        return wanted if all(match.fields for match, _ in wanted) else []

    def _inspect(self, record: Any) -> list[str]:
        schema = self.contract.returns if self.contract else None
        faults = schema.faults(record) if schema else []
        # A key that only the record has is one of its values.
        fields = ["an unlisted field" if f.foreign else f.field or "its shape" for f in faults]
        misses = (match.failures(record, slots) for match, slots in self._wanted)
        return fields + min(misses, key=len, default=[])

    def _deferred(self, task: str) -> list[str] | None:
        if self.record:
            self.record.permits = [offer.name for offer in self._offers]
            progress.defer(self.state, self.record, task)
        if not self.is_checked:
            return None
        self._note(
            "in_flight",
            "The call is still running, and a notification will bring its result. If that fails "
            "the gate's check, none will come; then report the answer as unconfirmed.",
        )
        # In the gate's own words, since a server could send such a notice with records in it.
        return [f'MCP tool "{self.call.tool}" was moved to the background as task {task}.']

    def _returned(self, contract: Contract, outcome: Returned) -> list[str] | None:
        documents, fault = results.read(outcome.texts, unwrap=not self._names_wrapper(contract))
        failures = [d for d in documents if contract.failed_when and contract.failed_when.holds(d)]
        if failures:
            # Written out anew as well, since the server's own JSON may hide words in escapes.
            text = "\n".join([*filter(None, outcome.texts), *_texts(failures)])
            self._failed(Failed(text, bool(NO_ANSWER.search(text))))
        else:
            self._settle_checked(documents)
        try:
            if fault:
                raise fault
            if failures:
                return self._screen_failure(contract, documents, failures)
            return self._screen(contract, documents)
        except results.Unreadable as cause:
            if not failures:
                self._move(Signal.RESULT)
            return self._withhold_whole(str(cause)) if self.is_checked else None

    def _withhold_whole(self, cause: str) -> list[str]:
        self.findings.append(unreadable(cause))
        self._setback("gave a result that could not be checked")
        return []

    def _screen(self, contract: Contract, documents: list[Any]) -> list[str] | None:
        screening = results.Screening(self._inspect)
        shown = screening.filter(documents, contract.items)
        names = [name for name in contract.audit if name.partition(".")[0] == "result"]
        self.fields = pick_fields(names, {"result": screening.kept}) if names else {}
        if screening.removed:
            self._move(Signal.RESULT)
            self._withhold(screening)
            return _texts(shown)
        is_search = contract.items or not self._is_change
        if screening.kept or not is_search:
            self._move(Signal.RESULT)
        else:
            self._move(Signal.NO_RECORDS)
            text = "Not found by this search. That does not prove that none exists, so report it"
            self._note("no_results", f'{text} as "not found", with the conditions that you used.')
        return None

    def _names_wrapper(self, contract: Contract) -> bool:
        """Whether the policy looks for a field called `result`, which is then no wrapper."""
        matches = [contract.failed_when, *(match for match, _ in self._wanted)]
        for hold in self._checked_holds():
            if status := holds.status_of(self.policy, hold):
                matches += [status.applied, status.not_applied]
        paths = [contract.items or "", *(p for match in matches if match for p in match.fields)]
        if contract.returns and contract.items is None:
            paths += contract.returns.source.get("properties", ())
        return any(path.partition(".")[0] == "result" for path in paths)

    def _withhold(self, screening: results.Screening) -> None:
        removed, kept = len(screening.removed), len(screening.kept)
        fields = listing([f"{name} ({count})" for name, count in screening.fields.items()], 8)
        count = f"{removed} of {removed + kept} records" if removed + kept > 1 else "1 record"
        text = (
            f"Removed {count} for not matching the request or the tool's contract. "
            f"Fields that differ: {fields}. "
            + ("Use only those shown." if kept else f"None is left. {UNCONFIRMED}")
        )
        if self._is_change:
            text += " The call itself ran, so do not send it again to see its result."
        self.findings.append(Finding(Stage.RESULT, Verdict.WITHHOLD, "result_mismatch", text))
        self.facts |= {"withheld": removed, "kept": kept}
        if not kept:
            self._setback("returned only records about something else")

    def _screen_failure(
        self, contract: Contract, documents: list[Any], failures: list[Any]
    ) -> list[str] | None:
        """A failure that arrived as a success is shown, less any failing records beside it."""
        shown, screening = [], results.Screening(self._inspect)
        for document in documents:
            if document in failures and contract.items is None:
                shown.append(document)
                continue
            try:
                shown += screening.filter([document], contract.items)
            except results.Unreadable:
                if document not in failures:
                    raise
                shown.append(document)
        if not screening.removed:
            return None
        self._withhold(screening)
        return _texts(shown)

    def _failed(self, failure: Failed) -> None:
        contract, record = self.contract, self.record
        patterns = contract.unknown_errors if contract else ()
        unknown = failure.unknown or any(pattern.search(failure.error) for pattern in patterns)
        self._move(Signal.LOST if unknown else Signal.ERROR)
        if record is None or contract is None:
            return
        if record.phase is Phase.HELD:
            self._note(
                "outcome_unknown",
                "This call may or may not have taken effect. Do not resend it, and do not make the "
                f"change through another tool. {holds.way_out(self.policy, self.state, record)}",
            )
        elif any(pattern.search(failure.error) for pattern in contract.permission_errors):
            request = self.state.conversation
            if self.state.is_current(record):
                request.forbidden = sorted({*request.forbidden, *record.targets})
            self._note(
                "no_permission",
                f'The target {" and ".join(record.targets)} answered "not permitted", and is '
                "closed for this request. Do not get round it with another tool. Tell the user.",
            )
        elif meters := budgets.retry_meters(
            self.policy, record.budgets or [], True, record.retries
        ):
            self._note("call_failed", f"The call failed. {budgets.summary(meters)}")

    def _checked_holds(self) -> list[Record]:
        checks = self.record.checks if self.record else []
        return [hold for hold in self.state.holds if hold.key in checks]

    def _settle_checked(self, documents: list[Any]) -> None:
        for hold in self._checked_holds():
            if (status := holds.status_of(self.policy, hold)) is None:
                continue
            applied, not_applied = (
                match is not None and any(match.holds(each, hold.status_args) for each in documents)
                for match in (status.applied, status.not_applied)
            )
            call = f"The earlier call of {holds.name(hold)}"
            if applied == not_applied:
                way_out = holds.way_out(self.policy, self.state, hold)
                self._note("outcome_unknown", f"{call} is still unsettled. {way_out}")
            elif applied:
                progress.move(self.state, hold, Signal.APPLIED)
                self._note("settled", f"{call} took effect. Do not send it again.")
            else:
                progress.move(self.state, hold, Signal.NOT_APPLIED)
                self._note("settled", f"{call} did not take effect, so it counts as failed.")

    def _move(self, signal: Signal) -> None:
        self.moved = self.record is not None and progress.move(self.state, self.record, signal)
        if self.record and self.moved:
            progress.approved(self.state, self.record)

    def _setback(self, ending: str) -> None:
        if self.record and self.moved:
            progress.note_setback(self.state, self.record, ending)

    def _note(self, code: str, text: str) -> None:
        self.findings.append(Finding(Stage.RESULT, Verdict.NOTE, code, text))


def _texts(documents: list[Any]) -> list[str]:
    return [json.dumps(document, ensure_ascii=False) for document in documents]
