"""Enters a call that has been judged in its layer's state, and spends what it costs."""

from __future__ import annotations

from gatekeeper.core.calls import budgets, holds, progress
from gatekeeper.core.calls.lifecycle import Phase, Signal
from gatekeeper.core.context import CallContext
from gatekeeper.core.decision import Decision, Details
from gatekeeper.core.memory import LayerState
from gatekeeper.core.state import Answer, CallRecord
from gatekeeper.core.verdicts import Verdict

# The questions whose approval confirms the purpose that fits the call.
_BINDING = ("confirm_purpose", "unconfirmed", "wrong_target", "side_effect", "argument_mismatch")


def forget_if_stale(state: LayerState, call_id: str, policies: str) -> None:
    """Undo a call's booking if other policies answered it, so that it is judged anew."""
    record = state.records.get(call_id)
    if record and record.policies != policies and record.phase in (Phase.RUNNING, Phase.NEVER_RAN):
        if record.phase is Phase.RUNNING:
            budgets.refund(state, record)
        del state.records[call_id]


def book(
    context: CallContext,
    answer: list[Answer],
    decision: Decision,
    policies: str,
    *,
    is_inline: bool,
) -> None:
    if not context.has_state or not _bears_on_later_calls(context):
        return
    _describe(context, decision.details)
    decision.awaits_end = True
    state, request = context.state, context.request
    record = state.records[context.call.id] = _record(context)
    record.answer, record.policies = answer, policies
    if context.counts_reselections:
        request.closed |= any(not meter.left for meter in context.reselection_meters)
        budgets.spend(request, (meter.key for meter in context.reselection_meters))
        request.seen.pop(context.caller.agent_id, None)
    budgets.spend(request, record.charges)
    if decision.verdict.refuses:
        progress.move(state, record, Signal.SKIPPED, f"was refused ({decision.code})")
        record.forget_arguments()
        return
    record.prompted = decision.verdict is Verdict.ASK
    if record.prompted and any(each.code in _BINDING for each in answer):
        record.proposal = context.standing.proposal
        # Under another headline, a no may be meant for that.
        record.may_decline = decision.code == "confirm_purpose"
    for offer in context.offers:
        for slot, values in offer.pins.items():
            if offer.selection.pins.setdefault(slot, values) is values:
                record.pinned = [*record.pinned, [offer.purpose.name, slot]]
    if context.assessments:
        record.selections = context.narrowed
    note_holdable(record, decision.details)
    if is_inline:
        progress.move(state, record, Signal.RESULT)


def note_holdable(record: CallRecord, details: Details) -> None:
    """The audit log must know of a running change, in case the store is lost before it ends."""
    if record.holdable and record.phase is Phase.RUNNING:
        monitored = {"monitored": True} if record.monitored else {}
        details.holdable.append({"layer": record.layer, "targets": record.targets, **monitored})


def _bears_on_later_calls(context: CallContext) -> bool:
    """Most calls of the host's own tools do not, and leave no record."""
    return bool(
        context.declared
        or context.counts_reselections
        or context.calls
        or context.retries
        or context.overridden
        or context.checking
        or _changes_if(context)
        or context.standing.proposal
    )


def _changes_if(context: CallContext) -> list[str]:
    """A command that fails is taken to have changed only the files that it plainly writes."""
    if not context.policy.counts_changes or not context.contract or not context.is_change:
        return []
    is_shell = bool(context.contract.shell)
    writes = is_shell and any(
        act.path and act.effect in ("write", "delete") for act in context.acts
    )
    return [Phase.RETURNED.value, *[Phase.FAILED.value] * writes]


def _describe(context: CallContext, details: Details) -> None:
    """What the audit log needs to explain the verdict and to measure the choice of tools."""
    details.request = context.request.number
    if meters := [*context.calls, *context.retries, *context.reselection_meters]:
        details.counters = {meter.key: [meter.used, meter.limit] for meter in meters}
    if context.assessments:
        details.purposes = [selection.purpose for selection in context.selections]
        details.fits = all(each.covering for each in context.assessments)
        if not details.fits:
            details.fitting = [fit.tool for fit in context.fits[:5]]


def _record(context: CallContext) -> CallRecord:
    call, contract, previous = context.call, context.contract, context.repeated
    charges = [meter.key for meter in context.calls if not meter.within]
    record = CallRecord(
        session=context.state.session,
        id=call.id,
        layer=context.layer.key,
        request=context.request.number,
        tool=context.tool.known,
        digest=context.digest,
        at=context.state.now,
        phase=Phase.RUNNING,
        client=context.facts.client,
        agent_id=context.caller.agent_id,
        like_server=context.tool.like_server,
        targets=list(context.reach),
        budgets=context.owners if context.counts_reselections else None,
        charges=[*charges, *map(holds.checks_key, context.checking)],
        windows={meter.owner: meter.within for meter in context.calls if meter.within},
        retries=(previous.retries if previous else 0) + context.is_retry,
        changes_seen=context.request.changes,
        changes_if=_changes_if(context),
        monitored=context.layer.monitor,
        checks=[hold.key for hold in context.asked_about],
        overrides=[hold.key for hold in context.overridden],
    )
    if contract and contract.declared and context.is_change and not contract.idempotent:
        record.holdable = True
        record.server_home = call.server.home if call.server and not context.tool.alias else None
        record.scope = holds.pick(call.args, contract.scope)
        record.status_args = holds.pick(call.args, contract.status.needs if contract.status else ())
    return record
