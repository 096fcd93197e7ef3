"""The checks that hold a call against what the user asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gatekeeper.core.briefing import capabilities, conditions, hand_over, listing
from gatekeeper.core.hearing import Hearing
from gatekeeper.core.matching import values_at
from gatekeeper.core.model import Purpose
from gatekeeper.core.patterns import fold, nfkc
from gatekeeper.core.permits import Assessment, Offer
from gatekeeper.core.purposes import find_values, slot_values
from gatekeeper.core.schemas import brief
from gatekeeper.core.verdicts import Finding, Stage, Verdict, printable


def _names(purposes: Sequence[Purpose]) -> str:
    return " and ".join(dict.fromkeys(f"`{purpose.name}`" for purpose in purposes))


def _found(hearing: Hearing, path: str) -> str:
    values = values_at(hearing.call.args, path)
    return printable(brief(values[0] if len(values) == 1 else values)) if values else "nothing"


def has_purpose(hearing: Hearing) -> Iterator[Finding]:
    contract, request, policy = hearing.contract, hearing.request, hearing.policy
    if contract is None or hearing.checking:
        return
    if hearing.assessments:
        purposes = [purpose for each in hearing.assessments for purpose in each.governing]
        said = conditions(hearing.selections)
        yield Finding(Stage.PURPOSE, text=_names(purposes) + (f" with {said}" if said else ""))
    elif request.problem and policy.purposes and (contract.declared or _is_governable(hearing)):
        text = f"This request has no purpose, because {request.problem}. Tell the user."
        yield Finding(Stage.PURPOSE, Verdict.DENY, "no_purpose", text)
    elif contract.needs_purpose and not (hearing.selections and not hearing.reach):
        serving = [
            f"`{purpose.name}`"
            + (f" ({purpose.description.rstrip('.')})" * bool(purpose.description))
            for purpose in policy.purposes.values()
            if any(p.reaches(t, hearing.call.tool) for p in purpose.permits for t in hearing.reach)
        ]
        text = (
            f"{hearing.call.tool} may be used only for a purpose that the user's prompt selects, "
            f"and none covers this request. Purposes that reach its target: "
            f"{listing(serving, 5, '; ') or 'none'}. Do not use another tool in its place. Ask the "
            "user to say what they need, or to start a prompt with `purpose: NAME`."
        )
        yield Finding(Stage.PURPOSE, Verdict.DENY, "no_purpose", text)


def _is_governable(hearing: Hearing) -> bool:
    purposes = hearing.policy.purposes.values()
    return any(not purpose.governed.isdisjoint(hearing.reach) for purpose in purposes)


def target_and_effects(hearing: Hearing) -> Iterator[Finding]:
    for each in sorted(hearing.assessments, key=lambda each: bool(each.reaching)):
        if each.covering:
            effects = ", ".join(sorted(each.effects)) or "a command"
            yield Finding(Stage.TARGET, text=f"{effects} on {each.target} is permitted")
        else:
            yield _misfit(hearing, each)


def _misfit(hearing: Hearing, each: Assessment) -> Finding:
    policy, tool, contract = hearing.policy, hearing.call.tool, hearing.contract
    if each.reaching:
        extra = min((each.effects - offer.permit.effects for offer in each.reaching), key=len)
        code, found = "side_effect", f"would {' and '.join(sorted(extra))} on {each.target}"
        found = found.replace("would unknown", "would have an unknown effect")
    else:
        target = policy.targets.get(each.target)
        about = f" ({target.description.rstrip('.')})" if target and target.description else ""
        code, found = "wrong_target", f"reaches {each.target}{about}"
    permitted = capabilities(policy, hearing.selections)
    text = f"{tool} {found}, but this request ({_names(each.governing)}) permits only: {permitted}."
    if contract and contract.not_for:
        text += f" That tool is not for: {contract.not_for.rstrip('.')}."
    if all(purpose.asks_otherwise for purpose in each.governing):
        return Finding(Stage.TARGET, Verdict.ASK, code, text)
    # Tools on the same target come first: they are the likelier to do what was meant.
    fits = sorted(hearing.fits, key=lambda fit: fit.case.target != each.target)
    if fits and all(meter.left for meter in hearing.reselections):
        tools = listing([fit.describe() for fit in fits], 5, "; or ")
        return Finding(Stage.TARGET, Verdict.REROUTE, code, f"{text} Use {tools}.")
    if fits:
        text += " No reselection is left, and no substitute may be used."
        lacking, resume = f"a reselection, to turn to {fits[0].contract.name}", "a new prompt"
    else:
        text += " No tool that you may use fits, and no substitute may be used."
        lacking = f"a tool that offers {permitted} and nothing more"
        resume = "an admin declaring or granting such a tool, or a prompt that asks for more"
    report = hand_over(policy, hearing.request, hearing.selections, lacking, resume)
    return Finding(Stage.TARGET, Verdict.DENY, code, f"{text} {report}")


def request_arguments(hearing: Hearing) -> Iterator[Finding]:
    args = hearing.call.args
    for each in hearing.assessments:
        if each.matching:
            if any(offer.permit.arguments.fields for offer in each.matching):
                yield Finding(Stage.ARGUMENTS, text="fit the request")
        elif each.covering:
            near = min(each.covering, key=lambda o: len(o.permit.arguments.failures(args, o.slots)))
            match = near.permit.arguments
            wrong = "; ".join(
                f"`{path}` must be {printable(match.fields[path].describe(near.slots))}, "
                f"found {_found(hearing, path)}"
                for path in match.failures(args, near.slots)
            )
            text = f"The arguments do not match the request (`{near.purpose.name}`): {wrong}."
            if all(offer.purpose.asks_otherwise for offer in each.covering):
                yield Finding(Stage.ARGUMENTS, Verdict.ASK, "argument_mismatch", text)
            else:
                text += " Call it again with those values, or ask the user if they meant others."
                yield Finding(Stage.ARGUMENTS, Verdict.DENY, "argument_mismatch", text)


def reason(hearing: Hearing) -> Iterator[Finding]:
    if hearing.contract is None or not hearing.contract.needs_reason:
        return
    call = hearing.call
    how = f"in the `{call.reason_field}` argument, or " if call.reason_field else ""
    again = f"Call it again and say what it is for, {how}in a sentence just before the call"
    targets = [hearing.policy.targets.get(name) for name in hearing.reach]
    words = [word for target in targets if target for word in target.words]
    using = f", using one of these words: {', '.join(words)}" if words else ""
    if not call.reason:
        text = f"{call.tool} needs a reason, and none was given. {again}{using}."
        yield Finding(Stage.REASON, Verdict.DENY, "no_reason", text)
    elif words and not any(fold(word) in fold(call.reason) for word in words):
        text = (
            f"The reason does not name what {call.tool} reaches ({', '.join(hearing.reach)}). "
            f"If you are after something else, this is the wrong tool. If not: {again}{using}."
        )
        yield Finding(Stage.REASON, Verdict.DENY, "reason_mismatch", text)
    elif clash := _clash(hearing, nfkc(call.reason)):
        text = f"The reason is about something other than the request: {clash}. {again}."
        yield Finding(Stage.REASON, Verdict.DENY, "reason_mismatch", text)
    else:
        yield Finding(Stage.REASON, text="agrees with the tool and the request")


def _clash(hearing: Hearing, text: str) -> str | None:
    """How the reason contradicts every purpose that permits the call."""
    for each in hearing.assessments:
        clashes = [_slot_clash(hearing, offer, text) for offer in each.matching]
        if clashes and all(clashes):
            return clashes[0]
    return None


def _slot_clash(hearing: Hearing, offer: Offer, text: str) -> str | None:
    for name, values in slot_values(hearing.policy, offer.selection).items():
        named = find_values(offer.purpose.slots[name], text) if values else []
        if values and named and set(map(fold, named)).isdisjoint(map(fold, values)):
            return printable(f"{name} must be {' or '.join(values)}, found {' and '.join(named)}")
    return None


def confirmation(hearing: Hearing) -> Iterator[Finding]:
    for each in hearing.assessments if hearing.is_change else ():
        doubts = [(offer, offer.unconfirmed(hearing.call.args)) for offer in each.matching]
        if doubts and all(doubt for _, doubt in doubts):
            offer, [(path, slot), *_] = doubts[0]
            said = offer.selection.slots.get(slot)
            cause = f"named several ({printable(', '.join(said))})" if said else "did not name one"
            text = (
                f"{hearing.call.tool} would make a change with `{path}` = {_found(hearing, path)}, "
                f"but as to {slot} the prompt {cause}. Approve it only if that is the one meant."
            )
            yield Finding(Stage.CONFIRMATION, Verdict.ASK, "unconfirmed", text)
