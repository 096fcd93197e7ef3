"""Holds a result against its contract and its permits. It is slow, so no store waits for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gatekeeper.core import names
from gatekeeper.core.calls import holds
from gatekeeper.core.destinations.origins import ResultOrigins, read_outcome
from gatekeeper.core.events import Call, CallEnded, Event, Outcome, Returned, TaskEnded
from gatekeeper.core.matching import Match, pick_fields
from gatekeeper.core.memory import LayerState, Memory
from gatekeeper.core.model import Contract, Layer
from gatekeeper.core.policies import Policies
from gatekeeper.core.purposes.permits import Offer, admitting, assess, is_checked, wanted_results
from gatekeeper.core.purposes.selection import applying
from gatekeeper.core.results import documents, text
from gatekeeper.core.results.documents import ReadResult
from gatekeeper.core.results.screening import Screening
from gatekeeper.core.state import CallRecord


@dataclass
class LayerScreening:
    """What one layer makes of a result."""

    error: str | None = None  # its text, if it reports a failure
    statuses: dict[str, bool | None] = field(default_factory=dict)  # was each hold applied?
    fault: str | None = None  # why its records cannot be found
    kept: int = 0
    removed: int = 0
    differing: Counter[str] = field(default_factory=Counter)  # the fields in which they failed
    audited: dict[str, Any] = field(default_factory=dict)
    shown: list[str] | None = None  # the texts that the model may get, if not the result's own


@dataclass(frozen=True)
class ScreenedResult:
    layers: Mapping[str, LayerScreening]  # by the layer's key
    replacement: list[str] | None  # what all the enforced layers leave of the result
    origins: Mapping[str, ResultOrigins]  # by the layer's key


class ResultCheck:
    """One call that has ended, in one layer."""

    def __init__(self, layer: Layer, state: LayerState, call: Call) -> None:
        self.layer, self.policy, self.state, self.call = layer, layer.policy, state, call
        self.record = state.records.get(call.id)
        self.tool = names.resolve(layer.policy, call)
        contract = self.tool.contract
        self.contract = contract if contract and contract.declared else None
        self.offers = self._offers(self.contract, self.record) if self.contract else []
        self.wanted = wanted_results(self.offers)
        self.is_checked = is_checked(self.contract, self.offers)
        checks = self.record.checks if self.record else []
        self.checked_holds = [hold for hold in state.holds if hold.key in checks]

    def _offers(self, contract: Contract, record: CallRecord | None) -> list[Offer]:
        """The permits that admitted the call."""
        policy, tool, args = self.policy, self.tool.known, self.call.args
        if record and record.permits is not None:  # the news of its end has none of its arguments
            reach = dict.fromkeys(record.targets, frozenset[str]())
            assessments = assess(policy, record.selections, tool, {}, reach)
            return [o for each in assessments for o in each.reaching if o.name in record.permits]
        case = contract.case_for(args)
        selections = record.selections if record else applying(policy, self.state.request, contract)
        reach = {str(case.target): frozenset(case.effects)}
        return admitting(assess(policy, selections, tool, args, reach))

    def screen(self, texts: Sequence[str | None]) -> LayerScreening:
        found, contract = LayerScreening(), self.contract
        if contract is None:
            return found
        named = documents.fields_named(contract, self._paths())
        read = documents.read(texts, named, wants_text=contract.pattern is not None)
        failed_when = contract.failed_when
        failures = [each for each in read.views if failed_when and failed_when.holds(each)]
        if failures:  # written out anew as well, since the server's JSON may hide words in escapes
            data = () if read.fault and not read.documents else map(documents.write, failures)
            found.error = "\n".join([read.text, *data])
        else:
            found.statuses = {h.key: self._status(h, read.views) for h in self.checked_holds}
        screening = Screening(self._inspect)
        try:
            shown = self._shown(contract, read, failures, screening)
        except documents.Unreadable as cause:
            found.fault, found.shown = str(cause), [] if self.is_checked else None
            return found
        found.kept, found.removed = len(screening.kept), len(screening.removed)
        found.differing, found.shown = screening.fields, shown if self.is_checked else None
        if not failures:
            audited = [name for name in contract.audit if name.partition(".")[0] == "result"]
            found.audited = pick_fields(audited, {"result": screening.kept})
        return found

    def _shown(
        self, contract: Contract, read: ReadResult, failures: list[Any], screening: Screening
    ) -> list[str] | None:
        """What is left of the result, or None for all of it. Raises Unreadable."""
        if read.fault == documents.NOT_TEXT:
            raise documents.Unreadable(read.fault)
        if contract.pattern and (matches := text.matches(contract.pattern, read)):
            cuts = [(start, end, "") for start, end, each in matches if not screening.passes(each)]
            cuts += [] if failures else text.unmatched(read, matches)
            return list(filter(str.strip, text.cut(read, cuts))) if cuts else None
        is_prose = read.fault == documents.NOT_DATA and not read.documents
        if failures and (is_prose or (contract.pattern and not read.is_text)):
            return None
        if (read.is_text or contract.pattern) and not failures:
            if said := text.says_empty(contract.empty, read.text):
                return None if said.strip() == read.text.strip() else [said]
            if contract.pattern and read.text.strip():
                raise documents.Unreadable("the contract's pattern finds no record in it")
            wanted = (path for match, _ in self.wanted for path in match.fields)
            is_record = read.text.strip() and read.fault in (None, documents.NOT_DATA)
            if is_record and documents.names_text(contract, wanted):
                return None if screening.passes({documents.TEXT: read.text}) else []
        if read.fault:
            raise documents.Unreadable(read.fault)
        shown = _filter(screening, read.documents, failures, contract.items)
        return list(map(documents.write, shown)) if screening.removed or read.has_prose else None

    def _paths(self) -> list[str]:
        matches: list[Match | None] = [match for match, _ in self.wanted]
        for hold in self.checked_holds:
            if status := holds.status_of(self.policy, hold):
                matches += [status.applied, status.not_applied]
        return [path for match in matches if match for path in match.fields]

    def _inspect(self, record: Any) -> list[str]:
        schema = self.contract.returns if self.contract else None
        faults = schema.faults(record) if schema else []
        # A key that only the record has is one of its values.
        fields = ["an unlisted field" if f.foreign else f.field or "its shape" for f in faults]
        misses = (match.failures(record, slots) for match, slots in self.wanted)
        return fields + min(misses, key=len, default=[])

    def _status(self, hold: CallRecord, found: list[Any]) -> bool | None:
        if (status := holds.status_of(self.policy, hold)) is None:
            return None
        applied, not_applied = (
            match is not None and any(match.holds(each, hold.status_args) for each in found)
            for match in (status.applied, status.not_applied)
        )
        return applied if applied != not_applied else None


def _filter(
    screening: Screening, found: list[Any], failures: list[Any], items: str | None
) -> list[Any]:
    """A failure that arrived as a success is shown, less any failing records beside it."""
    if not failures:
        return screening.filter(found, items)
    shown, failed = [], set(map(id, failures))
    for document in found:
        try:
            is_whole = id(document) in failed and items is None
            shown += [document] if is_whole else screening.filter([document], items)
        except documents.Unreadable:
            if id(document) not in failed:
                raise
            shown.append(document)
    return shown


def ended_call(memory: Memory, event: Event) -> tuple[Call, Outcome] | None:
    """The call whose end the event tells, if the gate knows of it."""
    if isinstance(event, CallEnded):
        return event.call, event.outcome
    if isinstance(event, TaskEnded) and memory.snapshot.calls:
        record = memory.snapshot.calls[0]
        return Call(record.id, record.tool, {}), event.outcome
    return None


def screen_result(
    policies: Policies, memory: Memory, event: Event, as_sent: Callable[[str], str]
) -> ScreenedResult | None:
    """Each enforced layer screens what the one before it left. `as_sent` is the host's."""
    if (ended := ended_call(memory, event)) is None:
        return None
    call, outcome = ended
    layers = memory.states_of(policies.layers)
    found: dict[str, LayerScreening] = {}
    replacement: list[str] | None = None
    if isinstance(outcome, Returned):
        outcome = replace(outcome, texts=tuple(each and as_sent(each) for each in outcome.texts))
        for layer, state in layers:
            check = ResultCheck(layer, state, call)
            shown = found.setdefault(layer.key, check.screen(outcome.texts)).shown
            if shown and replacement is not None:
                shown = check.screen(replacement).shown
            if shown is not None and not layer.monitor:
                replacement = shown
    origins = {
        layer.key: read_outcome(layer, call, outcome, replacement)
        for layer, _ in layers
        if layer.policy.destination_kinds and isinstance(event, CallEnded)
    }
    return ScreenedResult(found, replacement, origins)
