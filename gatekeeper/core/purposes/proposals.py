"""Which purposes a call comes under, and which one the user must be asked about first.

Words only narrow. Where they leave a doubt, the call is judged as if the purpose that fits it were
selected, and the person settles that once for the request.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from gatekeeper.core.events import Call
from gatekeeper.core.model import DEFAULT_PURPOSE, Contract, Policy
from gatekeeper.core.patterns import fold
from gatekeeper.core.purposes import permits
from gatekeeper.core.purposes.permits import Assessment, Offer
from gatekeeper.core.purposes.selection import applying, claim_of
from gatekeeper.core.state import Request, Selection


class Doubt(Enum):
    WORDS = auto()  # they select the purpose, but are no order or are from an earlier prompt
    VALUES = auto()  # the user did not single out a value that the change rests on
    MISSED = auto()  # no words select the purpose; or the model claims it
    OTHERWISE = auto()  # a purpose that does not permit the call has it put to the user
    DECLINED = auto()  # the user has said no to it in this request
    BARRED = auto()  # only a purpose that is vetoed, or is never confirmed, permits the call


class Standing(NamedTuple):
    selections: list[Selection]  # under which the call is judged
    doubt: Doubt | None = None
    proposal: Selection | None = None  # what an approval confirms
    claimable: Selection | None = None  # what the model could claim, if the call is refused
    claimed: Selection | None = None  # the model's values for open slots, which only narrow


@dataclass(frozen=True)
class Proposer:
    policy: Policy
    request: Request
    call: Call
    tool: str
    contract: Contract
    reach: Mapping[str, frozenset[str]]
    is_change: bool

    def standing(self) -> Standing:
        current = applying(self.policy, self.request, self.contract)
        claim = claim_of(self.policy, self.call)
        found = self._assess(current)
        if self.request.problem:
            return Standing(current)
        if found and all(each.matching for each in found):
            if claim and _contradicts(claim, current) and (asked := self._claimed(claim, [])):
                return self.ask([asked], Doubt.MISSED, asked)
            return self._fitting(current, found)._replace(claimed=claim)
        is_unguarded = self.contract.declared and self.is_change
        if not (found or is_unguarded or self.contract.needs_purpose):
            return Standing(current)
        return self._missing(current, found, claim)

    def _assess(self, selections: Sequence[Selection]) -> list[Assessment]:
        return permits.assess(self.policy, selections, self.tool, self.call.args, self.reach)

    def _fitting(self, current: list[Selection], found: list[Assessment]) -> Standing:
        for each in found if self.is_change else ():
            sure = [offer for offer in each.matching if offer.selection.is_sure]
            if not any(not offer.unconfirmed(self.call.args) for offer in sure):
                offer = min(sure or each.matching, key=lambda e: self._breadth(e.selection))
                return self.ask(current, Doubt.VALUES if sure else Doubt.WORDS, self._bound(offer))
        return Standing(current)

    def _missing(
        self, current: list[Selection], found: list[Assessment], claim: Selection | None
    ) -> Standing:
        blanks = (
            Selection(name, {}, {}) for name in self.policy.purposes if name != DEFAULT_PURPOSE
        )
        fitting = sorted(
            filter(None, (self._permitting(e, current) for e in blanks)), key=self._breadth
        )
        if not fitting:
            return Standing(current)
        if any(each.purpose in self.request.declined for each in fitting):
            return Standing(current, Doubt.DECLINED, fitting[0])
        if claim and (asked := self._claimed(claim, current)):
            return self.ask([*current, asked], Doubt.MISSED, asked)
        askable = [each for each in fitting if self._confirm(each) != "never"]
        claimable = askable[0] if askable else None
        vetoed = self.request.vetoed if self.is_change else ()
        if all(each.purpose in vetoed for each in fitting):
            return Standing(current, Doubt.BARRED, claimable=claimable)
        askable = [each for each in askable if each.purpose not in vetoed]
        governing = {purpose.name for each in found for purpose in each.governing}
        chosen = {each.purpose for each in current} if self.contract.needs_purpose else governing
        if chosen - {DEFAULT_PURPOSE}:  # the wrong tool is refused first
            only = askable[0] if len(askable) == 1 else None
            return Standing(current, only and Doubt.OTHERWISE, only, claimable)
        if askable:
            return self.ask([*current, askable[0]], Doubt.MISSED, askable[0])
        return Standing(current, None if found else Doubt.BARRED, claimable=claimable)

    def ask(self, selections: list[Selection], doubt: Doubt, proposal: Selection) -> Standing:
        is_declined = doubt is not Doubt.VALUES and proposal.purpose in self.request.declined
        return Standing(selections, Doubt.DECLINED if is_declined else doubt, proposal)

    def _confirm(self, selection: Selection) -> str:
        return self.policy.purposes[selection.purpose].confirm

    def _claimed(self, claim: Selection, current: list[Selection]) -> Selection | None:
        return None if self._confirm(claim) == "never" else self._permitting(claim, current)

    def _permitting(self, candidate: Selection, current: list[Selection]) -> Selection | None:
        """The purpose with its slots bound, if the call fits once it is selected too."""
        found = self._assess([*current, candidate])
        own = [offer for offer in permits.admitting(found) if offer.selection is candidate]
        return self._bound(own[0]) if own and all(each.matching for each in found) else None

    def _bound(self, offer: Offer) -> Selection:
        """The slots that this call fills have its values; with `many`, also the user's own."""
        selection, slots = offer.selection, dict(offer.selection.slots)
        own = {name: selection.own.get(name, []) for name in slots}
        for name, values in offer.values(self.call.args).items():
            others = own.get(name, []) if offer.purpose.slots[name].many else []
            slots[name] = own[name] = list({fold(e): e for e in (*others, *values)}.values())
        own = {name: values for name, values in own.items() if values}
        return Selection(selection.purpose, slots | own, {}, self.is_change, own, is_confirmed=True)

    def _breadth(self, selection: Selection) -> tuple[int, int, int, str]:
        return *permits.breadth(self.policy, selection), -len(selection.slots), selection.purpose


def _contradicts(claim: Selection, current: list[Selection]) -> bool:
    """Whether it gives a slot another value than each selection of its purpose has."""

    def differs(selection: Selection) -> bool:
        filled = {name: set(map(fold, values)) for name, values in selection.slots.items()}
        return any(n in filled and set(map(fold, v)) - filled[n] for n, v in claim.slots.items())

    same = [each for each in current if each.purpose == claim.purpose]
    return bool(same) and all(map(differs, same))
