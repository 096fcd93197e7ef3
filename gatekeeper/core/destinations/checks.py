"""The check that a call goes only where the user meant it to, and which sources it trusts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gatekeeper.core.context import CallContext
from gatekeeper.core.destinations import values as destinations
from gatekeeper.core.destinations.origins import (
    MOST_CHARACTERS,
    Origins,
    Pool,
    held_values,
    leaves,
    trust_scope,
    vouching_key,
)
from gatekeeper.core.destinations.values import ID, NAME, URL, DestinationValue, Phrase
from gatekeeper.core.events import Call
from gatekeeper.core.matching import values_at
from gatekeeper.core.model import Destination, Policy, Trust, names_tool
from gatekeeper.core.patterns import as_text
from gatekeeper.core.state import Request
from gatekeeper.core.verdicts import Finding, Stage, Verdict, listing, printable

CODE = "unknown_destination"
MOST_DESTINATIONS = 1000  # in one argument
_MOST_SHOWN = 5
_LONGEST_SHOWN = 200
_GROUNDS = {
    Pool.PROMPT: "the user gave it",
    Pool.VOUCHED: "a vouched field returned it",
    Pool.TRUSTED: "a source that this purpose trusts gave it",
    Pool.APPROVED: "the user approved it earlier",
}


class Traced(NamedTuple):
    """One destination of a call."""

    destination: Destination
    value: DestinationValue | None  # None: the argument is too large to check
    shown: str = ""
    ground: str | None = None  # why it is in order, if it is


def destinations_in_order(context: CallContext) -> Iterator[Finding]:
    if not (traced := _trace(context)):
        return
    doubts = _doubts(traced)
    if not doubts:
        grounds = dict.fromkeys(f"`{each.destination.path}`: {each.ground}" for each in traced)
        yield Finding(Stage.DESTINATIONS, text=listing(list(grounds), _MOST_SHOWN, "; "))
        return
    text = f"{context.call.tool} has a destination that the user did not give. "
    text += " ".join(_explain(context, each) for each in doubts[:_MOST_SHOWN])
    if len(doubts) > _MOST_SHOWN:
        text += f" There are {len(doubts) - _MOST_SHOWN} more."
    if doubts[0].destination.denies:
        text += (
            " Do not reach it in another way. If it is meant, the user must name it in a prompt."
        )
        yield Finding(Stage.DESTINATIONS, Verdict.DENY, CODE, text)
    else:
        text += " Approve it only if that is where this should go."
        yield Finding(Stage.DESTINATIONS, Verdict.ASK, CODE, text)


def asked_about(context: CallContext) -> list[str]:
    """The keys of the destinations that the question shows in full, which a yes approves."""
    shown = _doubts(_trace(context))[:_MOST_SHOWN]
    return [
        _approval_key(each.destination, each.value)
        for each in shown
        if each.value and len(each.shown) <= _LONGEST_SHOWN
    ]


def _approval_key(destination: Destination, value: DestinationValue) -> str:
    """To let a message mention an address is not to let one be sent there."""
    return value.key if destination.kind else f"mention of {value.key}"


def _doubts(traced: list[Traced]) -> list[Traced]:
    doubts = [each for each in traced if not each.ground]
    return sorted(doubts, key=lambda each: not each.destination.denies)


def _trace(context: CallContext) -> list[Traced]:
    traced = []
    for destination in context.contract.destinations if context.contract else ():
        found = _found(destination, values_at(context.call.args, destination.path))
        if found is None:
            traced.append(Traced(destination, None))
        for value, shown in (found or {}).items():
            traced.append(Traced(destination, value, shown, _ground(context, destination, value)))
    return traced


def _found(destination: Destination, fields: list[Any]) -> dict[DestinationValue, str] | None:
    """Each value, with how to show it: as the call spells it, where that is all that it says."""
    if sum(map(len, leaves(fields))) > 5 * MOST_CHARACTERS:
        return None
    found: dict[DestinationValue, str] = {}
    for field in fields:
        for value in held_values(destination, [field], outgoing=True):
            is_spelt = destination.kind in (destinations.ACCOUNT, NAME, ID)
            found.setdefault(value, as_text(field) if is_spelt else value.text)
    return found if len(found) <= MOST_DESTINATIONS else None


def _target(context: CallContext, destination: Destination) -> str | None:
    return destination.of or (context.case.target if context.case else None)


def _phrases(
    context: CallContext, destination: Destination, value: DestinationValue
) -> list[Phrase]:
    if value.kind != ID:
        return destinations.phrases(value)
    target = context.policy.targets.get(_target(context, destination) or "")
    labels = [*_name_parts(destination.path), *_name_parts(context.call.tool)[-1:]]
    return destinations.phrases(value, [*labels, *(target.words if target else ())])


def _name_parts(name: str) -> list[str]:
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)


def _ground(context: CallContext, destination: Destination, value: DestinationValue) -> str | None:
    if destinations.is_listed(value, destination.known):
        return "the policy lists it"
    pools = [*map(Pool, destination.sources), *[Pool.APPROVED] * (not destination.denies)]
    return next((_GROUNDS[p] for p in pools if _is_in(context, p, destination, value)), None)


def _is_in(
    context: CallContext, pool: Pool, destination: Destination, value: DestinationValue
) -> bool:
    origins = Origins.of(context.memory, context.state)
    if pool is Pool.VOUCHED:
        return origins.has(pool, [(vouching_key(value, _target(context, destination)),)])
    if pool is Pool.APPROVED:
        return origins.has(pool, [(_approval_key(destination, value),)], context.tool.known)
    phrases = _phrases(context, destination, value)
    if pool is Pool.PROMPT:
        return origins.has(pool, phrases)
    return any(
        origins.has(pool, phrases, trust_scope(each.purpose, value.kind))
        for each in context.selections
        if any(value.kind in trust.kinds for trust in context.policy.purposes[each.purpose].trusts)
    )


def _explain(context: CallContext, doubt: Traced) -> str:
    destination, value = doubt.destination, doubt.value
    if value is None:
        return f"`{destination.path}` is too large to check."
    shown = printable(doubt.shown, _LONGEST_SHOWN)
    subject = f"`{destination.path}` {'is' if destination.kind else 'mentions'} `{shown}`, which"
    phrases = [*_phrases(context, destination, value), tuple(destinations.words(value.text))]
    if (seen := Origins.of(context.memory, context.state).first_seen(phrases)) is None:
        return f"{subject} no prompt gave, and no result that the gate remembers."
    call = f"{printable(seen.tool)} (call {printable(seen.call, 80)})"
    if any(_is_in(context, pool, destination, value) for pool in (Pool.VOUCHED, Pool.TRUSTED)):
        return f"{subject} first appeared in the result of {call}; that is not enough here."
    return f"{subject} first appeared in the result of {call}, in text that nobody vouches for."


def trusting(
    policy: Policy, request: Request, origins: Origins, call: Call, folders: Mapping[str, str]
) -> Iterator[tuple[str, Sequence[str]]]:
    """The purposes that trust this call's result, each with the kinds that it takes from it.

    A purpose need not be selected yet: "what does the bill say?" may come before "pay it".
    `folders` maps a folder to the way in which a prompt would start a path below it.
    """
    slots = {each.purpose: each.slots for each in (*request.selected, *request.default)}
    for purpose in policy.purposes.values():
        for trust in purpose.trusts:
            if (
                names_tool(trust.tools, call.tool)
                and trust.arguments.holds(call.args, slots.get(purpose.name, {}))
                and _is_named(trust, origins, call, folders)
            ):
                yield purpose.name, trust.kinds


def _is_named(trust: Trust, origins: Origins, call: Call, folders: Mapping[str, str]) -> bool:
    for path in trust.named:
        fields = [as_text(each) for each in values_at(call.args, path)]
        spellings = (_spellings(field, path, folders) for field in fields)
        if not fields or not all(origins.has(Pool.PROMPT, each) for each in spellings):
            return False
    return True


def _spellings(field: str, path: str, folders: Mapping[str, str]) -> list[Phrase]:
    """How a prompt may name a source: as a link, an id, or a path from the project or from home."""
    paths = [start + field[len(at) :] for at, start in folders.items() if field.startswith(at)]
    values = [value for each in (field, *paths) for value in destinations.read(ID, each)]
    values += [value for value in destinations.read(URL, field) if "." in value.text]
    return [each for value in values for each in destinations.phrases(value, _name_parts(path))]
