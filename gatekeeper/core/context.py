"""One call before one layer: what the checks and the booking both need to know."""

from __future__ import annotations

from copy import copy
from dataclasses import replace

from gatekeeper.core import names
from gatekeeper.core.acts import CHANGES, GUESSED, INDIRECT, RESTATED
from gatekeeper.core.calls import budgets, holds
from gatekeeper.core.calls.budgets import Meter
from gatekeeper.core.calls.lifecycle import RETRYABLE, Phase
from gatekeeper.core.events import Call
from gatekeeper.core.facts import Facts
from gatekeeper.core.lazy import lazy
from gatekeeper.core.memory import LayerState, Memory
from gatekeeper.core.model import Layer, Rule
from gatekeeper.core.purposes import permits
from gatekeeper.core.purposes.proposals import Doubt, Proposer, Standing
from gatekeeper.core.purposes.selection import applying
from gatekeeper.core.rules.index import CallView, Matched, RuleIndex
from gatekeeper.core.state import CallRecord, Request, Selection


class CallContext:
    def __init__(
        self, layer: Layer, index: RuleIndex, memory: Memory, call: Call, facts: Facts
    ) -> None:
        self.layer, self.index, self.memory, self.call = layer, index, memory, call
        self.facts, self.caller, self.acts = facts, facts.caller, facts.acts[layer]
        self.has_state = layer.key in memory.states
        self.state = memory.states.get(layer.key) or LayerState("", 0.0)
        self.policy, self.request = layer.policy, self.state.request
        self.tool = names.resolve(self.policy, call)
        self.contract = self.tool.contract
        self.declared = self.contract is not None and self.contract.declared
        self.case = self.contract.case_for(call.args) if self.contract else None
        self.previous_attempt = self.state.stored.previous_attempt

    def under(self, request: Request) -> CallContext:
        """The same call, as it would stand in another request."""
        memory = copy(self.memory)
        memory.states = {self.layer.key: replace(self.state, request=request)}
        return CallContext(self.layer, self.index, memory, self.call, self.facts)

    @lazy
    def digest(self) -> str:
        return names.call_digest(self.memory.snapshot.key, self.policy, self.tool.known, self.call)

    @lazy
    def reach(self) -> dict[str, frozenset[str]]:
        """The effects that the call has on each target."""
        if self.case is None:
            return {}
        effects: dict[str, set[str]] = {self.case.target: set()} if self.case.target else {}
        for act in self.acts:
            if act.target and act.effect and GUESSED not in act.tags:
                effects.setdefault(act.target, set()).add(act.effect)
        return {target: frozenset(each) for target, each in effects.items()}

    @lazy
    def is_change(self) -> bool:
        return self.contract is None or any(CHANGES & each for each in self.reach.values())

    @lazy
    def standing(self) -> Standing:
        if self.contract is None or not self.policy.purposes or self.checking:
            return Standing(applying(self.policy, self.request, self.contract))
        about = (self.call, self.tool.known, self.contract, self.reach, self.is_change)
        proposer = Proposer(self.policy, self.request, *about)
        standing = proposer.standing()
        doubtful = [each for each in standing.selections if not each.is_sure]
        if doubtful and self.is_change and not standing.doubt and self._rules_yield_to(standing):
            asked = doubtful[0]._replace(pins={}, is_sure=True, is_confirmed=True)
            return proposer.ask(standing.selections, Doubt.WORDS, asked._replace(own=asked.slots))
        return standing

    def _rules_yield_to(self, standing: Standing) -> bool:
        """Whether a rule lets the change through only because of a purpose that is in doubt."""
        sure = [each for each in standing.selections if each.is_sure]
        with_all, with_sure = (
            {id(m.rule): m.rule for m in self._matching(each) if m.acts}
            for each in (standing.selections, sure)
        )
        gained = (with_all[key].then == "allow" for key in with_all.keys() - with_sure.keys())
        lost = (with_sure[key].then != "allow" for key in with_sure.keys() - with_all.keys())
        return any(gained) or any(lost)

    @property
    def selections(self) -> list[Selection]:
        return self.standing.selections

    @lazy
    def matched(self) -> list[Matched]:
        return [each for each in self._matches if each.acts]

    @property
    def excepted(self) -> list[Rule]:
        """The rules that would match but for an exception."""
        return [each.rule for each in self._matches if not each.acts]

    @lazy
    def _matches(self) -> list[Matched]:
        return self._matching(self.selections)

    def _matching(self, selections: list[Selection]) -> list[Matched]:
        """The rules that match under the call's own name, and the restricting ones under a like."""
        slots: dict[str, list[str]] = {}
        said: dict[str, list[str]] = {}
        for selection in selections:
            for name, values in (selection.pins | selection.slots).items():
                slots[name] = slots.get(name, []) + values
                said[name] = said.get(name, []) + selection.own.get(name, [])
        purposes = frozenset(selection.purpose for selection in selections)
        found: dict[int, Matched] = {}
        for tool in (self.call.tool, *self.tool.likes):
            contract = self.contract if self.tool.alias else self.policy.contract(tool)
            view = CallView(tool, self.call, self.caller, contract, purposes, slots, said)
            for match in self.index.matching(self.acts, view, self.facts.time):
                is_own = tool == self.call.tool or bool(self.tool.alias and tool == self.tool.known)
                if match.rule.then != "allow" or (is_own and self._may_allow(match)):
                    known = found.get(id(match.rule))
                    found[id(match.rule)] = known if known and known.acts else match
        return list(found.values())

    def _may_allow(self, match: Matched) -> bool:
        """A like name has borrowed its acts, so only a rule that names the tool can allow it."""
        return not self.tool.like_server or all(each.tools for each in match.rule.when)

    @property
    def is_allowed(self) -> bool:
        """Whether `allow` rules cover every act between them. A guessed one counts for nothing."""
        allowed = {act for rule, acts in self.matched if rule.then == "allow" for act in acts}
        spared = {GUESSED, INDIRECT}  # a rule may allow a command, or what it does to its target
        if all(act in allowed for act in self.acts if INDIRECT in act.tags):
            spared.add(RESTATED)
        return bool(allowed) and all(act in allowed or spared & act.tags for act in self.acts)

    @lazy
    def asked_about(self) -> list[CallRecord]:
        """The holds whose status this call asks for."""
        return [
            hold
            for hold in self.state.holds
            if hold.phase is Phase.HELD
            and hold.digest != self.digest
            and holds.is_checked_by(self.policy, hold, self.call, self.tool)
        ]

    @lazy
    def checking(self) -> list[CallRecord]:
        """Those that have a check left. With any, the call needs no permit and no other budget."""
        return [h for h in self.asked_about if not holds.spent_checks(self.policy, self.state, h)]

    @lazy
    def blocking(self) -> list[CallRecord]:
        """The holds that keep this call off its target in their own request."""
        return [
            hold
            for hold in self.state.holds
            if self.state.is_current(hold)
            and self._shares_target(hold)
            and not holds.spares(hold, self.call)
        ]

    def _shares_target(self, hold: CallRecord) -> bool:
        """If the policy has since moved the held tool to other targets, its name decides."""
        if not self.reach.keys().isdisjoint(hold.targets):
            return True
        cases = self.contract.every_case if self.contract else ()
        return hold.tool == self.tool.known and not any(c.target in hold.targets for c in cases)

    @lazy
    def overridden(self) -> list[CallRecord]:
        """The holds of earlier requests that only the user's approval gets this call past."""
        return [
            hold
            for hold in self.state.holds
            if self.is_change
            and hold.tool == self.tool.known
            and not self.state.is_current(hold)
            and not holds.spares(hold, self.call)
            and (hold.digest == self.digest or not holds.is_narrowed(hold, self.state.session))
        ]

    def _assess(self, selections: list[Selection]) -> list[permits.Assessment]:
        return permits.assess(self.policy, selections, self.tool.known, self.call.args, self.reach)

    @lazy
    def assessments(self) -> list[permits.Assessment]:
        if self.checking or not self.selections:
            return []
        found = self._assess(self.selections)
        indirect = {act.target for act in self.acts if INDIRECT in act.tags}
        return [_unscreened(each) if each.target in indirect else each for each in found]

    @lazy
    def offers(self) -> list[permits.Offer]:
        """The permits that admit the call."""
        return permits.admitting(self.assessments)

    @lazy
    def narrowed(self) -> list[Selection]:
        """The purposes as the result is held against them: with this call's and claimed values."""
        claimed = self.standing.claimed
        pins = {id(each.selection): each.pins for each in self.offers}
        return [
            each._replace(
                pins=(claimed.slots if claimed and claimed.purpose == each.purpose else {})
                | pins.get(id(each), {})
                | each.pins
            )
            for each in self.selections
        ]

    @property
    def checks_result(self) -> bool:
        found = self._assess(self.narrowed) if self.assessments else []
        return permits.is_checked(self.contract, permits.admitting(found))

    @lazy
    def fits(self) -> list[permits.Fit]:
        fits = permits.fitting(self.policy, self.request, self.selections, self.caller)
        return [fit for fit in fits if fit.case.target not in self.request.forbidden]

    @lazy
    def counts_reselections(self) -> bool:
        """Whether it is on a declared or governed target."""
        on_declared = not self.policy.declared_targets.isdisjoint(self.reach)
        return not self.checking and (on_declared or bool(self.assessments))

    @lazy
    def owners(self) -> list[str]:
        if self.checking:
            return []
        purposes = {purpose.name for each in self.assessments for purpose in each.governing}
        return budgets.owners(self.contract, sorted(purposes), bool(self.reach))

    @lazy
    def calls(self) -> list[Meter]:
        return budgets.meters(self.policy, self.state, "calls", self.owners)

    @lazy
    def repeated(self) -> CallRecord | None:
        """The attempt whose retries go on. For a host's own tool, any change since ends those."""
        previous = self.previous_attempt
        is_same = previous and (self.declared or previous.changes_seen == self.request.changes)
        return previous if is_same else None

    @property
    def is_retry(self) -> bool:
        return self.repeated is not None and self.repeated.phase in RETRYABLE

    @lazy
    def retries(self) -> list[Meter]:
        used = self.repeated.retries if self.repeated else 0
        return budgets.retry_meters(self.policy, self.owners, self.declared, used)

    @property
    def spending(self) -> list[Meter]:
        """The `calls` and `retries` that this call spends if it is admitted."""
        return self.calls + self.retries if self.is_retry else self.calls

    @lazy
    def reselection_meters(self) -> list[Meter]:
        """The `reselections` that this call spends, whether or not it is admitted."""
        setbacks = self.request.seen.get(self.caller.agent_id)
        if not setbacks or not self.counts_reselections:
            return []
        owners = budgets.reselection_owners(setbacks, self.tool.known, self.owners)
        return budgets.meters(self.policy, self.state, "reselections", owners)

    @lazy
    def reselections_left(self) -> list[Meter]:
        """What would be left for turning away from this call."""
        spent = {meter.key for meter in self.reselection_meters}
        owners = self.owners if self.counts_reselections else []
        meters = budgets.meters(self.policy, self.state, "reselections", owners)
        return [meter._replace(used=meter.used + (meter.key in spent)) for meter in meters]


def _unscreened(assessment: permits.Assessment) -> permits.Assessment:
    """A command's output has no records, so a permit that checks `results` cannot admit it."""
    reaching, covering, matching = (
        [offer for offer in offers if not offer.permit.results.fields]
        for offers in (assessment.reaching, assessment.covering, assessment.matching)
    )
    return replace(assessment, reaching=reaching, covering=covering, matching=matching)
