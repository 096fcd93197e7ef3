"""The checks that hold a call against what the user asked for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gatekeeper.core.context import CallContext
from gatekeeper.core.events import PURPOSE_ARGUMENT, REASON_ARGUMENT
from gatekeeper.core.matching import values_at
from gatekeeper.core.model import Permit, Purpose
from gatekeeper.core.patterns import fold
from gatekeeper.core.purposes.briefing import aside, capabilities, conditions, hand_over
from gatekeeper.core.purposes.permits import Assessment, Offer
from gatekeeper.core.purposes.proposals import Doubt
from gatekeeper.core.purposes.selection import find_values, slot_values, spell
from gatekeeper.core.purposes.wording import as_typed
from gatekeeper.core.schemas import brief
from gatekeeper.core.verdicts import Finding, Stage, Verdict, listing, printable

_IF_MEANT = "Approve it only if that is what you meant."
_CORRECT_THEM = "Correct them if that still does what the user asked; if not, ask the user."


def _names(purposes: Sequence[Purpose]) -> str:
    return " and ".join(dict.fromkeys(f"`{purpose.name}`" for purpose in purposes))


def _found(context: CallContext, path: str) -> str:
    values = values_at(context.call.args, path)
    return printable(brief(values[0] if len(values) == 1 else values)) if values else "nothing"


def turned_down(context: CallContext) -> Iterator[Finding]:
    if context.standing.doubt is Doubt.DECLINED and (proposal := context.standing.proposal):
        text = (
            f"The purpose `{proposal.purpose}` was put to the user in this request, and was not "
            "approved. Do not propose it again, or reach it in another way. If it is meant, or "
            f"nobody is there to ask, a prompt must start with `purpose: {spell(proposal)}`, or "
            "GATEKEEPER_PURPOSE must name it."
        )
        yield Finding(Stage.PURPOSE, Verdict.DENY, "confirm_purpose", text)


def has_purpose(context: CallContext) -> Iterator[Finding]:
    contract, request, policy = context.contract, context.request, context.policy
    if contract is None or context.checking:
        return
    if context.assessments:
        purposes = [purpose for each in context.assessments for purpose in each.governing]
        said = conditions(context.selections)
        yield Finding(Stage.PURPOSE, text=_names(purposes) + (f" with {said}" if said else ""))
    elif request.problem and policy.purposes and (contract.declared or _is_governable(context)):
        text = f"This request has no purpose, because {request.problem}. Tell the user."
        yield Finding(Stage.PURPOSE, Verdict.DENY, "no_purpose", text)
    elif context.standing.doubt is Doubt.BARRED or (
        contract.needs_purpose and not (context.selections and not context.reach)
    ):
        serving = [
            f"`{purpose.name}`{aside(purpose.description)}"
            for purpose in policy.purposes.values()
            if any(_would_permit(permit, context) for permit in purpose.permits)
        ]
        text = (
            f"{context.call.tool} may be used only for a purpose that the user's prompt selects, "
            f"and none covers this request. Purposes that permit it: "
            f"{listing(serving, 5, '; ') or 'none'}. Do not use another tool in its place. Ask the "
            "user to say what they need, or to start a prompt with `purpose: NAME`."
        )
        yield Finding(Stage.PURPOSE, Verdict.DENY, "no_purpose", text + _how_to_claim(context))


def _how_to_claim(context: CallContext) -> str:
    if (selection := context.standing.claimable) is None:
        return ""
    words, place = spell(selection), context.call.reason_field
    if place == REASON_ARGUMENT:
        how = f'with the argument `{PURPOSE_ARGUMENT}` set to "{words}"'
    else:
        start = f"its `{place}`" if place else "your text just before it"
        how = f"and start {start} with `{PURPOSE_ARGUMENT}: {words}`"
    return f"\nOnly if the user did ask for this: call it again {how}. They will be asked."


def _asks_otherwise(context: CallContext, purposes: Iterable[Purpose]) -> bool:
    is_barred = context.standing.doubt in (Doubt.BARRED, Doubt.DECLINED)
    return not is_barred and all(purpose.asks_otherwise for purpose in purposes)


def _if_meant(context: CallContext) -> str:
    """Ends a question whose answer may also confirm a purpose."""
    if (proposal := context.standing.proposal) is None:
        return _IF_MEANT
    return f"Yes also confirms `{spell(proposal)}` until your next prompt."


def _would_permit(permit: Permit, context: CallContext) -> bool:
    return any(
        permit.reaches(target, context.tool.known) and effects <= permit.effects
        for target, effects in context.reach.items()
    )


def _is_governable(context: CallContext) -> bool:
    purposes = context.policy.purposes.values()
    return any(not purpose.governed.isdisjoint(context.reach) for purpose in purposes)


def target_and_effects(context: CallContext) -> Iterator[Finding]:
    for each in context.assessments:
        if each.covering:
            effects = ", ".join(sorted(each.effects)) or "a command"
            yield Finding(Stage.TARGET, text=f"{effects} on {each.target} is permitted")
        else:
            yield _misfit(context, each)


def _misfit(context: CallContext, each: Assessment) -> Finding:
    policy, tool, contract = context.policy, context.call.tool, context.contract
    if each.reaching:
        extra = min((each.effects - offer.permit.effects for offer in each.reaching), key=len)
        verbs = ("have an unknown effect" if e == "unknown" else e for e in sorted(extra))
        stage, code = Stage.EFFECTS, "side_effect"
        found = f"would {' and '.join(verbs)} on {each.target}"
    else:
        target = policy.targets.get(each.target)
        stage, code = Stage.TARGET, "wrong_target"
        found = f"reaches {each.target}{aside(target.description if target else '')}"
    permitted = capabilities(policy, context.selections)
    text = f"{tool} {found}, but this request ({_names(each.governing)}) permits only: {permitted}."
    if contract and contract.not_for:
        text += f" That tool is not for: {contract.not_for.rstrip('.')}."
    if _asks_otherwise(context, each.governing):
        return Finding(stage, Verdict.ASK, code, f"{text} {_if_meant(context)}")
    verdict, advice = _instead(context, each.target)
    return Finding(stage, verdict, code, f"{text} {advice}{_how_to_claim(context)}")


def _instead(context: CallContext, target: str) -> tuple[Verdict, str]:
    """A reroute to the tools that fit, or else a denial that hands over to the user."""
    # Tools on the same target come first: they are the likelier to do what was meant.
    fits = sorted(context.fits, key=lambda fit: fit.case.target != target)
    if context.is_change:  # the same tool's dry run would not do what the model set out to do
        fits = [fit for fit in fits if fit.contract is not context.contract or fit.case.is_change]
    if context.standing.doubt is Doubt.BARRED:
        text = "The user's prompt rules this change out. Do not make it in another way."
        return Verdict.DENY, text
    if fits and all(meter.left for meter in context.reselections_left):
        return Verdict.REROUTE, f"Use {listing([fit.describe() for fit in fits], 5, '; or ')}."
    policy, selections = context.policy, context.selections
    if fits:
        cause = "No reselection is left"
        lacking, resume = f"a reselection, to turn to {fits[0].tool}", "a new prompt"
    elif any(policy.purposes[each.purpose].permits for each in selections):
        cause = "No tool that you may use fits"
        lacking = f"a tool that does only this: {capabilities(policy, selections)}"
        resume = "an admin declaring or granting such a tool, or a prompt that asks for more"
    else:
        cause = "No tool fits"
        lacking, resume = f"a permit for {target}", "a prompt that selects another purpose"
    report = hand_over(policy, context.request, selections, lacking, resume)
    return Verdict.DENY, f"{cause}, and no substitute may be used. {report}"


def request_arguments(context: CallContext) -> Iterator[Finding]:
    args = context.call.args
    for each in context.assessments:
        if each.matching:
            if any(offer.permit.arguments.fields for offer in each.matching):
                yield Finding(Stage.ARGUMENTS, text="fit the request")
        elif each.covering:
            near = min(each.covering, key=lambda o: len(o.permit.arguments.failures(args, o.slots)))
            match = near.permit.arguments
            wrong = "; ".join(
                f"`{path}` must be {printable(match.fields[path].describe(near.slots))}, "
                f"found {_found(context, path)}"
                for path in match.failures(args, near.slots)
            )
            text = f"The arguments do not match the request (`{near.purpose.name}`): {wrong}."
            if _asks_otherwise(context, (offer.purpose for offer in each.covering)):
                verdict, advice = Verdict.ASK, _if_meant(context)
            else:
                verdict, advice = Verdict.DENY, _CORRECT_THEM + _how_to_claim(context)
            yield Finding(Stage.ARGUMENTS, verdict, "argument_mismatch", f"{text} {advice}")


def reason(context: CallContext) -> Iterator[Finding]:
    if context.contract is None or not context.contract.needs_reason:
        return
    call = context.call
    how = f"in the `{call.reason_field}` argument, or " if call.reason_field else ""
    again = f"again and say what it is for, {how}in a sentence just before the call"
    targets = [context.policy.targets.get(name) for name in context.reach]
    words = [word for target in targets if target for word in target.words]
    using = f", using one of these words: {', '.join(words)}" if words else ""
    if not call.reason:
        text = f"{call.tool} needs a reason, and none was given. Call it {again}{using}."
        yield Finding(Stage.REASON, Verdict.DENY, "no_reason", text)
    elif words and not any(fold(word) in fold(call.reason) for word in words):
        text = (
            f"The reason does not name what {call.tool} reaches ({', '.join(context.reach)}). "
            "If you are after something else, this is the wrong tool. "
            f"If not, call it {again}{using}."
        )
        yield Finding(Stage.REASON, Verdict.DENY, "reason_mismatch", text)
    elif clash := _clash(context, as_typed(call.reason)):
        text = f"The reason is about something other than the request: {clash}. Call it {again}."
        yield Finding(Stage.REASON, Verdict.DENY, "reason_mismatch", text)
    else:
        yield Finding(Stage.REASON, text="agrees with the tool and the request")


def _clash(context: CallContext, text: str) -> str | None:
    """How the reason contradicts every purpose that permits the call."""
    for each in context.assessments:
        clashes = [_slot_clash(context, offer, text) for offer in each.matching]
        if clashes and all(clashes):
            return clashes[0]
    return None


def _slot_clash(context: CallContext, offer: Offer, text: str) -> str | None:
    for name, values in slot_values(context.policy, offer.selection).items():
        named = find_values(offer.purpose.slots[name], text) if values else []
        if values and named and set(map(fold, named)).isdisjoint(map(fold, values)):
            return printable(f"{name} must be {' or '.join(values)}, found {' and '.join(named)}")
    return None


def confirmation(context: CallContext) -> Iterator[Finding]:
    doubt, proposal = context.standing.doubt, context.standing.proposal
    if proposal and doubt in (Doubt.WORDS, Doubt.MISSED):
        purpose, said = context.policy.purposes[proposal.purpose], conditions([proposal])
        what = purpose.description.rstrip(".") or f"Use {context.call.tool}"
        covers = "it" if context.is_change else "reading for it, and no change,"
        text = (
            f"Did you ask for this? {what}{aside(said)}.\n"
            f"Yes confirms the purpose `{purpose.name}`, and allows {covers} "
            "until your next prompt.\n"
            f"To need no question, start a prompt with `purpose: {spell(proposal)}`."
        )
        yield Finding(Stage.PROPOSAL, Verdict.ASK, "confirm_purpose", text)
    elif proposal and doubt is Doubt.VALUES:
        args = context.call.args
        offer = next(
            e for e in context.offers if e.purpose.name == proposal.purpose and e.unconfirmed(args)
        )
        (path, slot), *_ = offer.unconfirmed(args)
        own = offer.selection.own.get(slot, [])
        names = (
            f"more than one `{slot}` ({printable(', '.join(own))})" if own[1:] else f"no `{slot}`"
        )
        if slot in offer.selection.slots and not own[1:]:
            names = f"that `{slot}` only in passing, or in somebody else's words"
        text = (
            f"{context.call.tool} would make a change with `{path}` = {_found(context, path)}, "
            f"but the prompt names {names}. {_if_meant(context)}"
        )
        yield Finding(Stage.CONFIRMATION, Verdict.ASK, "unconfirmed", text)


def scheduled_or_typed(context: CallContext) -> Iterator[Finding]:
    """The model's own prompt grants nothing; but had a person typed it, it would narrow."""
    if (typed := context.request.if_typed) is None or context.checking:
        return
    other = context.under(replace(typed, confirmed=context.request.confirmed))
    checks = (has_purpose, target_and_effects, request_arguments)
    objections = (finding for check in checks for finding in check(other) if finding.verdict)
    if other.standing.doubt is Doubt.MISSED or any(objections):
        text = (
            f"{context.call.tool} does not fit the last prompt. That has the words of one that the "
            f"agent scheduled, so the request before it still stands. {_IF_MEANT}"
        )
        yield Finding(Stage.CONFIRMATION, Verdict.ASK, "unconfirmed", text)
