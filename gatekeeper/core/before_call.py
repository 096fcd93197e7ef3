"""The decision before a call: each layer's findings, the strictest of them, and its booking."""

from __future__ import annotations

from collections.abc import Sequence

from gatekeeper.core import checks, offers
from gatekeeper.core.acts import Act
from gatekeeper.core.approvals import remembering
from gatekeeper.core.calls import booking
from gatekeeper.core.context import CallContext
from gatekeeper.core.decision import Decision
from gatekeeper.core.destinations import learning
from gatekeeper.core.events import Call, CallProposed
from gatekeeper.core.facts import Facts
from gatekeeper.core.matching import pick_fields
from gatekeeper.core.memory import Memory
from gatekeeper.core.model import USER
from gatekeeper.core.policies import Policies
from gatekeeper.core.purposes import schedules
from gatekeeper.core.rules import checks as rules
from gatekeeper.core.secrets import checks as secrets
from gatekeeper.core.verdicts import Finding, Stage, Verdict

CLAIMING = "claiming:"  # a note for each tool whose next call may have a claim before it
_MISSED = "the gate was out of order when the prompt came, so the prompt must be sent again"


def contexts_of(
    policies: Policies, facts: Facts, memory: Memory, event: CallProposed
) -> list[CallContext]:
    for layer in policies.layers if facts.missed_prompt else ():
        if layer.policy.purposes:
            request = memory.states[layer.key].request
            request.selected, request.default, request.problem = [], [], _MISSED
    return [
        CallContext(layer, index, memory, event.call, facts)
        for layer, index in policies.indexes.items()
    ]


def judge(policies: Policies, facts: Facts, memory: Memory, event: CallProposed) -> Decision:
    for state in memory.states.values():
        booking.forget_if_stale(state, event.call.id, policies.digest)
    contexts = contexts_of(policies, facts, memory, event)
    decision = _begin(facts, event.call, contexts)
    decision.findings += secrets.written_mask(facts)
    fresh = []
    for context in contexts:
        record = context.state.records.get(event.call.id)
        if record and record.digest == context.digest:
            decision.findings += checks.judge_again(context, record.answer)
            decision.details.repeated = True
            booking.note_holdable(record, decision.details)
        else:
            findings = checks.judge(context)
            decision.findings += findings
            fresh.append((context, checks.answer_of(findings)))
    grants = sorted({key for each in decision.findings for key in each.grants})  # echoes' too
    decision.findings = _without_echoes(_never_allowing_the_spared(decision))
    decision.findings += _beyond_the_host(event, decision)
    for context, answer in fresh:
        booking.book(context, answer, decision, policies.digest, is_inline=event.is_inline)
    for context in contexts:
        learning.note_question(context, decision)
        if decision.verdict.refuses and context.standing.claimable and not event.call.reason_field:
            memory.notes.set(CLAIMING + event.call.tool, True)
    if named := [m.rule.to for context in contexts for m in context.matched if m.rule.to]:
        decision.details.fitting = decision.details.fitting or named[:5]
    if not decision.verdict.refuses:
        _follow(policies, contexts, decision)
        remembering.note_question(memory, event.call, decision, grants)
    return decision


def _begin(facts: Facts, call: Call, contexts: Sequence[CallContext]) -> Decision:
    """What is known of the call before any check."""
    decision = Decision(acts=_shown_acts(contexts))
    if rewrite := facts.rewrite:
        decision.findings, decision.context = list(rewrite.findings), list(rewrite.context)
        decision.matched = {(each.layer, each.rule) for each in rewrite.findings if each.rule}
        decision.details.rewritten = rewrite.args is not None or None
    if call.is_stripped or decision.details.rewritten:
        decision.args = call.args
    for context in contexts:
        decision.matched |= {
            (context.layer.name, rule.id)
            for rule, _ in context.matched
            if rule.then != "allow" or context.is_allowed
        }
        if context.contract and (names := context.contract.audit):
            source = {"reason": call.reason, "args": call.args}
            decision.details.fields |= pick_fields(names, source)
    return decision


def _shown_acts(contexts: Sequence[CallContext]) -> tuple[Act, ...]:
    """The acts in the user's layer; for a tool that has no contract there, in one where it has."""
    return tuple(min(contexts, key=lambda each: (not each.contract, each.layer.name != USER)).acts)


def _never_allowing_the_spared(decision: Decision) -> list[Finding]:
    """An approval or a pause takes the gate's question away, and never the host's own."""
    spared = (e for e in decision.findings if e.code in rules.SPARED and not e.monitored)
    if (first := next((each for each in spared if not each.verdict), None)) is None:
        return decision.findings
    decision.details.spared = first.code
    return [each for each in decision.findings if each.verdict is not Verdict.ALLOW]


def _without_echoes(findings: list[Finding]) -> list[Finding]:
    """A trial repeats the findings of the policy that it is added to, as two hooks' packs do."""
    enforced = {_gist(each) for each in findings if not each.monitored}
    return [
        each
        for each in dict.fromkeys(findings)
        if not each.monitored or _gist(each) not in enforced
    ]


def _gist(finding: Finding) -> Finding:
    return finding._replace(monitored=False, grants=())


def _beyond_the_host(event: CallProposed, decision: Decision) -> list[Finding]:
    """The one place where a verdict that the host cannot give becomes a stricter one."""
    can, deciding = event.abilities, decision.deciding
    if deciding.verdict is Verdict.ASK and not can.ask:
        said = (text for each in decision.told for text in (each.text, each.advice) if text)
        text = f"Nothing ran. {' '.join(said)} {can.remedy}"
        return [deciding._replace(verdict=Verdict.DENY, text=text.strip(), advice="")]
    if decision.details.rewritten and not can.rewrite and not deciding.verdict.refuses:
        rule = min(each.rule for each in decision.findings if each.rule and not each.monitored)
        text = f"Nothing ran, because the policy changes this call's arguments. {can.remedy}"
        return [Finding(Stage.OTHER_RULES, Verdict.DENY, rule, text.strip(), rule)]
    return []


def _follow(policies: Policies, contexts: Sequence[CallContext], decision: Decision) -> None:
    """Prepare for the end of a call that may now run."""
    enforced = [context for context in contexts if not context.layer.monitor]
    memory, call, facts = contexts[0].memory, contexts[0].call, contexts[0].facts
    if kept := facts.kept:
        decision.kept, decision.details.copy = kept, kept.id
        decision.notices += filter(None, [kept.notice])
    decision.actions = [m.rule for each in enforced for m in each.matched if m.rule.action]
    offers.note_offer(memory, call, decision)
    secrets.note_shown(facts, contexts, decision)
    decision.checks_result = any(each.checks_result for each in enforced)
    decision.awaits_end |= bool(decision.actions)
    decision.awaits_end |= any(each.policy.destination_kinds for each in contexts)
    if policies.keeping_state and (own := policies.builtin(call.tool)) and own.builtin:
        decision.awaits_end |= schedules.note_proposed(memory, own.builtin, call, facts.time)
