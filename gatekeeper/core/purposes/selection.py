"""From a prompt to the purposes of its request, and which of them apply to a tool."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gatekeeper.core.events import PURPOSE_ARGUMENT, Call
from gatekeeper.core.matching import Slots
from gatekeeper.core.model import DEFAULT_PURPOSE, Contract, Policy, Purpose, Slot
from gatekeeper.core.patterns import RunawayPattern, fold, nfkc
from gatekeeper.core.purposes import wording
from gatekeeper.core.state import Request, Selection, Values
from gatekeeper.core.verdicts import printable

_PREFIX = "purpose:"
_CLAIM = f"{PURPOSE_ARGUMENT}:"
_CLAIM_WORDS = re.compile(r"""[ "]*[\w-]*(?: +[\w-]+=(?:'[^']*'|[^\s`";,]*[^\s`";,.]))*""")
_LONGEST_CLAIM = 2000


class Prompt(NamedTuple):
    text: str
    digest: str | None = None  # equal for two deliveries of one prompt
    named: str | None = None  # GATEKEEPER_PURPOSE


class _Unclear(Exception):
    """The user named a purpose, and the policy has no such thing."""


def next_request(
    policy: Policy, earlier: Request, prompt: Prompt, elsewhere: Collection[str] = ()
) -> Request:
    """The request that `prompt` opens. `elsewhere` names the purposes of the other layers."""
    request = Request(earlier.number + 1, prompt.digest, tasks=earlier.tasks)
    if not policy.purposes:
        return request
    text = wording.as_typed(prompt.text)
    try:
        purposes = policy.purposes.items()
        request.vetoed = [name for name, e in purposes if wording.mentions(e.unless_prompt, text)]
        named = _by_name(policy, prompt, text, elsewhere)
        request.selected = named or _by_words(policy, text, request.vetoed)
        request.follow_up = not request.selected
        if request.follow_up:
            default = earlier.default or [Selection(DEFAULT_PURPOSE, {}, {})]
            request.selected = _carry(policy, earlier.selected, text, request.vetoed)
            request.default = _carry(policy, default, text, request.vetoed)
    except (_Unclear, RunawayPattern) as error:
        request.problem = str(error)
    return request


def applying(policy: Policy, request: Request, contract: Contract | None) -> list[Selection]:
    """The purposes that a tool's calls come under."""
    stays = not request.follow_up or (contract is not None and contract.needs_purpose)
    selections = (*(request.selected if stays else request.default), *request.confirmed)
    return [each for each in selections if each.purpose in policy.purposes]


def claim_of(policy: Policy, call: Call) -> Selection | None:
    """The purpose that the model gives for a call, with those of its slots that exist."""
    words = call.claim
    if words is None and call.reason and call.reason.lstrip("`* \n").startswith(_CLAIM):
        words = _CLAIM_WORDS.findall(call.reason.partition(_CLAIM)[2][:_LONGEST_CLAIM])[0]
        words = words.lstrip(' "')
    named = _parse(wording.as_typed(words[:_LONGEST_CLAIM]), policy) if words else None
    if named is None or (purpose := policy.purposes.get(named.purpose)) is None:
        return None
    slots = {
        n: _translate(purpose.slots[n], v) for n, v in named.slots.items() if n in purpose.slots
    }
    return Selection(purpose.name, slots, {})


def spell(selection: Selection) -> str:
    """As it is selected by name: `NAME slot=value …`."""
    settings = (f"{n}={shlex.quote(e)}" for n, values in selection.slots.items() for e in values)
    return printable(" ".join([selection.purpose, *settings]))


def slot_values(policy: Policy, selection: Selection) -> Slots:
    """Each slot's values, or None while it is open."""
    names = policy.purposes[selection.purpose].slots
    return {name: selection.slots.get(name) or selection.pins.get(name) for name in names}


def find_values(slot: Slot, text: str) -> list[str]:
    """The values that `slot` finds in NFKC text, as the tools spell them."""
    return _translate(
        slot, (word for pattern in slot.patterns for word in wording.captures(pattern, text))
    )


def _translate(slot: Slot, words: Iterable[str]) -> list[str]:
    values = (slot.aliases.get(fold(word), word) for word in words)
    return list({fold(value): value for value in values}.values())


def _values(purpose: Purpose, text: str) -> Values:
    found = {name: find_values(slot, text) for name, slot in purpose.slots.items()}
    return {name: values for name, values in found.items() if values}


def _select(purpose: Purpose, slots: Values, own: Values, *, is_sure: bool) -> Selection:
    if purpose.confirm == "never":
        return Selection(purpose.name, slots, {}, True, slots)
    return Selection(purpose.name, slots, {}, is_sure and purpose.confirm != "always", own)


def _by_words(policy: Policy, text: str, vetoed: Collection[str]) -> list[Selection]:
    chosen = [
        purpose
        for name, purpose in sorted(policy.purposes.items())
        if name not in vetoed and wording.mentions(purpose.prompt, text)
    ]
    sentences, selections = wording.own_sentences(text) if chosen else [], []
    for purpose in [each for each in chosen if each.exclusive] or chosen:
        own = _values(purpose, wording.named_in(sentences))
        orders = wording.orders(purpose.prompt, sentences, _topic(policy, purpose, own))
        own |= _values(purpose, wording.named_in(each.sentence for each in orders))
        own |= _values(purpose, wording.named_in(each.clause for each in orders))
        selections.append(_select(purpose, _values(purpose, text), own, is_sure=bool(orders)))
    return selections


def _topic(policy: Policy, purpose: Purpose, own: Values) -> str:
    """The policy's words for what a purpose acts on, and the user's values."""
    targets = (policy.targets.get(name) for each in purpose.permits for name in each.targets)
    words = [purpose.name, purpose.description, *(each.source for each in purpose.prompt)]
    words += [f"{each.description} {' '.join(each.words)}" for each in targets if each]
    for name, slot in purpose.slots.items():
        words += [name, *slot.aliases, *own.get(name, ()), *(each.source for each in slot.patterns)]
    return re.sub(r"\\.", " ", " ".join(words))


def _carry(
    policy: Policy, earlier: list[Selection], text: str, vetoed: Collection[str]
) -> list[Selection]:
    """The default purpose is the admin's standing word, so it needs no order."""
    carried = []
    for name, slots, _, _, own, _ in earlier:
        if (purpose := policy.purposes.get(name)) and name not in vetoed:
            found = _values(purpose, text)
            own = {slot: values for slot, values in own.items() if slot not in found}
            own |= _values(purpose, wording.named_in(wording.own_sentences(text))) if found else {}
            carried.append(_select(purpose, slots | found, own, is_sure=name == DEFAULT_PURPOSE))
    return carried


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
    said = wording.named_in(wording.own_sentences(text, every_paragraph=True))
    selection = _select(purpose, _values(purpose, text), _values(purpose, said), is_sure=True)
    for name, words in named.slots.items():
        if name not in purpose.slots:
            known = ", ".join(purpose.slots) or "none"
            raise _Unclear(f"`{purpose.name}` has no slot `{printable(name)}` (it has: {known})")
        selection.slots[name] = selection.own[name] = _translate(purpose.slots[name], words)
    return [selection._replace(is_sure=True)]


def _named(prompt: Prompt, text: str, policy: Policy) -> Selection | None:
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


def _parse(words: str, policy: Policy) -> Selection | None:
    """The words `NAME slot=value …`, with the values as they were typed."""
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
    return Selection(name, slots, {}) if name else None
