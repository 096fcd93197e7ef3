"""From a prompt to the purposes of its request, and which of them apply to a tool."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gatekeeper.core.matching import Slots
from gatekeeper.core.model import DEFAULT_PURPOSE, Contract, Policy, Purpose, Slot
from gatekeeper.core.patterns import RunawayPattern, fold, nfkc
from gatekeeper.core.state import Request, Selection, Values
from gatekeeper.core.verdicts import printable

_PREFIX = "purpose:"


class Prompt(NamedTuple):
    text: str
    digest: str | None = None  # equal for two deliveries of one prompt
    named: str | None = None  # GATEKEEPER_PURPOSE


class Named(NamedTuple):
    """The words `NAME slot=value …`."""

    purpose: str
    slots: Values


class _Unclear(Exception):
    """The user named a purpose, and the policy has no such thing."""


def next_request(
    policy: Policy, earlier: Request, prompt: Prompt, elsewhere: Collection[str] = ()
) -> Request:
    """The request that `prompt` opens. `elsewhere` names the purposes of the other layers."""
    request = Request(earlier.number + 1, prompt.digest, tasks=earlier.tasks)
    if not policy.purposes:
        return request
    text = nfkc(prompt.text)
    try:
        request.selected = _by_name(policy, prompt, text, elsewhere) or _by_words(policy, text)
        request.follow_up = not request.selected
        if request.follow_up:
            request.selected = _carry(policy, earlier.selected, text)
            request.default = _carry(policy, earlier.default or [_blank(DEFAULT_PURPOSE)], text)
    except (_Unclear, RunawayPattern) as error:
        request.problem = str(error)
    return request


def applying(policy: Policy, request: Request, contract: Contract | None) -> list[Selection]:
    """The purposes that a tool's calls come under."""
    stays = not request.follow_up or (contract is not None and contract.needs_purpose)
    selections = request.selected if stays else request.default
    return [each for each in selections if each.purpose in policy.purposes]


def slot_values(policy: Policy, selection: Selection) -> Slots:
    """Each slot's values, or None while it is open."""
    names = policy.purposes[selection.purpose].slots
    return {name: selection.slots.get(name) or selection.pins.get(name) for name in names}


def find_values(slot: Slot, text: str) -> list[str]:
    """The values that `slot` finds in NFKC text, as the tools spell them."""
    return _translate(slot, (word for pattern in slot.patterns for word in pattern.captures(text)))


def _translate(slot: Slot, words: Iterable[str]) -> list[str]:
    values = (slot.aliases.get(fold(word), word) for word in words)
    return list({fold(value): value for value in values}.values())


def _blank(purpose: str) -> Selection:
    return Selection(purpose, {}, {})


def _fill(purpose: Purpose, text: str, earlier: Values) -> Selection:
    found = {name: find_values(slot, text) for name, slot in purpose.slots.items()}
    slots = {name: values or earlier.get(name, []) for name, values in found.items()}
    return Selection(purpose.name, {name: values for name, values in slots.items() if values}, {})


def _is_vetoed(purpose: Purpose, text: str) -> bool:
    return any(pattern.search(text) for pattern in purpose.unless_prompt)


def _by_words(policy: Policy, text: str) -> list[Selection]:
    chosen = [
        purpose
        for _, purpose in sorted(policy.purposes.items())
        if any(pattern.search(text) for pattern in purpose.prompt) and not _is_vetoed(purpose, text)
    ]
    exclusive = [purpose for purpose in chosen if purpose.exclusive]
    return [_fill(purpose, text, {}) for purpose in exclusive or chosen]


def _carry(policy: Policy, earlier: list[Selection], text: str) -> list[Selection]:
    return [
        _fill(purpose, text, selection.slots)
        for selection in earlier
        if (purpose := policy.purposes.get(selection.purpose)) and not _is_vetoed(purpose, text)
    ]


def _by_name(
    policy: Policy, prompt: Prompt, text: str, elsewhere: Collection[str]
) -> list[Selection]:
    if (named := _named(prompt, text, policy)) is None:
        return []
    if (purpose := policy.purposes.get(named.purpose)) is None:
        if named.purpose in elsewhere:
            return []
        known = ", ".join(sorted(policy.purposes))
        raise _Unclear(f"`{printable(named.purpose)}` is not a known purpose (known: {known})")
    selection = _fill(purpose, text, {})
    for name, words in named.slots.items():
        if name not in purpose.slots:
            known = ", ".join(purpose.slots) or "none"
            raise _Unclear(f"`{purpose.name}` has no slot `{printable(name)}` (it has: {known})")
        selection.slots[name] = _translate(purpose.slots[name], words)
    return [selection]


def _named(prompt: Prompt, text: str, policy: Policy) -> Named | None:
    """The variable wins over the prompt, which in an unattended run may be anybody's text."""
    if prompt.named:
        named = _parse(nfkc(prompt.named).strip().removeprefix(_PREFIX), policy)
        if named is None:
            raise _Unclear("GATEKEEPER_PURPOSE is not of the form `NAME slot=value …`")
        return named
    first = text.lstrip().partition("\n")[0]
    if not first.lower().startswith(_PREFIX):
        return None
    named = _parse(first[len(_PREFIX) :], policy)
    # "Purpose: refactoring" is ordinary prose, unless it names one of ours.
    is_meant = named and (first.startswith(_PREFIX) or named.purpose in policy.purposes)
    return named if is_meant else None


def _parse(words: str, policy: Policy) -> Named | None:
    try:
        name, *settings = shlex.split(words)
    except ValueError:
        name, *settings = words.split() or [""]
    slots: Values = {}
    for setting in settings:
        slot, _, value = setting.partition("=")
        if value:
            slots.setdefault(slot, []).append(value)
        elif name not in policy.purposes:
            return None
    return Named(name, slots) if name else None
