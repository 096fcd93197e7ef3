"""The decision before a call: rewrites, each layer's findings, the strictest, and its booking."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from gatekeeper.core import budgets, checks, holds
from gatekeeper.core.hearing import Hearing
from gatekeeper.core.lifecycle import Phase
from gatekeeper.core.matching import pick_fields
from gatekeeper.core.model import Rule
from gatekeeper.core.progress import note_setback
from gatekeeper.core.schemas import brief
from gatekeeper.core.state import Record, Selection, State
from gatekeeper.core.verdicts import Decision, Finding, Stage, Verdict, headline


class Rewrite(NamedTuple):
    args: dict[str, Any] | None  # None: judge the call as it came
    findings: list[Finding]
    context: list[str]


def rewrite(hearings: Sequence[Hearing]) -> Rewrite:
    """Apply the `set` rules that match, unless a `deny` rule holds on the call as it came."""
    setting = [(h, m.rule) for h in hearings for m in h.matched if m.rule.set is not None]
    enforced = [hearing for hearing in hearings if not hearing.layer.monitor]
    if not setting or any(m.rule.then == "deny" for h in enforced for m in h.matched):
        return Rewrite(None, [], [])
    args = deepcopy(dict(hearings[0].call.args))
    setters: dict[str, Rule] = {}
    findings, context = [], []
    for hearing, rule in setting:
        layer, changes = hearing.layer, rule.set or {}
        told = ", ".join(f"{path} = {brief(value)}" for path, value in changes.items())
        text = f"sets {told}"
        findings.append(
            Finding(Stage.OTHER_RULES, Verdict.PASS, None, text, rule.id, layer.name, layer.monitor)
        )
        if layer.monitor:
            continue
        for path, value in changes.items():
            other = setters.setdefault(path, rule)
            if (other.set or {})[path] != value:
                return Rewrite(None, [_conflict(other, rule, path)], [])
            _assign(args, path, value)
        said = f"The call's arguments were changed to {told}. {rule.message}".strip()
        context.append(headline("reroute", rule.id, said))
    if args == hearings[0].call.args:
        return Rewrite(None, findings, [])
    return Rewrite(args, findings, context)


def _conflict(one: Rule, other: Rule, path: str) -> Finding:
    text = (
        f"Nothing ran. The rules `{one.id}` and `{other.id}` set `{path}` to different values. "
        "Tell the user that an admin must keep only one of them."
    )
    return Finding(Stage.POLICY, Verdict.DENY, "gate_error", text)


def _assign(args: dict[str, Any], path: str, value: object) -> None:
    *parents, last = path.split(".")
    for name in parents:
        if not isinstance(args.get(name), dict):
            args[name] = {}
        args = args[name]
    args[last] = deepcopy(value)


def forget_if_stale(state: State, call_id: str, policies: str) -> None:
    """Undo a call's booking if other policies answered it, so that it is judged anew."""
    record = state.records.get(call_id)
    if record and record.policies != policies and record.phase in (Phase.RUNNING, Phase.NEVER_RAN):
        if record.phase is Phase.RUNNING:
            budgets.refund(state, record)
        del state.records[call_id]


def decide(hearings: Sequence[Hearing], policies: str, earlier: Sequence[Finding] = ()) -> Decision:
    """Judge a call in every layer, and book it in each layer's state."""
    decision, fresh = Decision(list(earlier)), []
    decision.matched = {(finding.layer, finding.rule) for finding in earlier if finding.rule}
    for hearing in hearings:
        decision.matched |= {
            (hearing.layer.name, rule.id)
            for rule, _ in hearing.matched
            if rule.then != "allow" or hearing.is_allowed
        }
        record = hearing.state.records.get(hearing.call.id)
        if record and record.digest == hearing.call.digest:
            decision.findings += record.answer
            decision.facts["repeated"] = True
        else:
            findings = checks.judge(hearing, None if _needs_all(hearing) else checks.RULE_CHECKS)
            decision.findings += findings
            fresh.append((hearing, findings))
    verdict = decision.verdict
    if not verdict.refuses:
        enforced = (hearing for hearing in hearings if not hearing.layer.monitor)
        decision.actions = [m.rule for h in enforced for m in h.matched if m.rule.action]
    for hearing, findings in fresh:
        if _needs_all(hearing) and _is_tracked(hearing):
            decision.facts |= _facts(hearing)
            _book(hearing, findings, decision, policies)
    if named := [m.rule.to for hearing in hearings for m in hearing.matched if m.rule.to]:
        decision.facts.setdefault("fitting", named[:5])
    return decision


def _needs_all(hearing: Hearing) -> bool:
    contract = hearing.contract
    return bool(
        hearing.is_followed
        or hearing.state.holds
        or (contract and (contract.needs_reason or contract.needs_purpose or contract.arguments))
        or (hearing.case and hearing.case.permissions)
    )


def _is_tracked(hearing: Hearing) -> bool:
    """Whether anything later depends on this call. Most calls of Claude Code's tools leave none."""
    return bool(
        hearing.declared
        or hearing.counted
        or hearing.calls
        or hearing.retries
        or hearing.overridden
        or hearing.checking
    )


def _facts(hearing: Hearing) -> dict[str, Any]:
    """What the audit log needs to explain the verdict and to measure the choice of tools."""
    meters = [*hearing.calls, *hearing.retries, *hearing.turning]
    facts: dict[str, Any] = {"request": hearing.request.request}
    if meters:
        facts["counters"] = {meter.key: [meter.used, meter.limit] for meter in meters}
    if hearing.assessments:
        facts["purposes"] = [selection.purpose for selection in hearing.selections]
        facts["fits"] = all(each.covering for each in hearing.assessments)
        if not facts["fits"]:
            facts["fitting"] = [fit.tool for fit in hearing.fits[:5]]
    return facts


def _book(hearing: Hearing, findings: list[Finding], decision: Decision, policies: str) -> None:
    state, request, call = hearing.state, hearing.request, hearing.call
    record = state.records[call.id] = _record(hearing, findings, policies)
    if hearing.counted:
        request.closed |= any(not meter.left for meter in hearing.turning)
        budgets.spend(request, (meter.key for meter in hearing.turning))
        request.seen.pop(call.agent_id, None)
    if decision.verdict.refuses:
        record.phase = Phase.NEVER_RAN
        record.forget_arguments()
        note_setback(state, record, f"was refused ({decision.code})")
        return
    record.prompted = decision.verdict is Verdict.ASK
    budgets.spend(request, record.charges)
    for offer in (offer for each in hearing.assessments for offer in each.matching):
        for slot, values in offer.pins.items():
            if offer.selection.pins.setdefault(slot, values) is values:
                record.pinned.append([offer.purpose.name, slot])
    if hearing.assessments:
        record.selections = [
            Selection(s.purpose, s.slots, dict(s.pins)) for s in hearing.selections
        ]


def _record(hearing: Hearing, findings: list[Finding], policies: str) -> Record:
    state, call, contract = hearing.state, hearing.call, hearing.contract
    record = Record(
        session=state.session,
        id=call.id,
        layer=hearing.layer.key,
        request=hearing.request.request,
        tool=call.tool,
        digest=call.digest,
        at=state.now,
        phase=Phase.RUNNING,
        agent_id=call.agent_id,
        policies=policies,
        answer=[finding for finding in findings if finding.verdict],
        targets=list(hearing.reach),
        budgets=hearing.owners if hearing.counted else None,
        charges=[meter.key for meter in hearing.calls if not meter.within],
        windows={meter.owner: meter.within for meter in hearing.calls if meter.within},
        retries=(state.twin.retries if state.twin else 0) + hearing.is_retry,
        monitored=hearing.layer.monitor,
        checks=[hold.key for hold in hearing.asked_about],
        overrides=[hold.key for hold in hearing.overridden],
    )
    record.charges += map(holds.checks_key, hearing.checking)
    if contract and contract.declared and hearing.is_change and not contract.idempotent:
        record.holdable = True
        record.scope = holds.pick(call.args, contract.scope)
        record.status_args = holds.pick(call.args, contract.status.needs if contract.status else ())
    return record


def audited(hearings: Sequence[Hearing]) -> dict[str, Any]:
    """The fields of the call that a contract's `audit` names."""
    fields: dict[str, Any] = {}
    for hearing in hearings:
        names = hearing.contract.audit if hearing.contract else ()
        fields |= pick_fields(names, {"reason": hearing.call.reason, "args": hearing.call.args})
    return fields
