"""One call before one layer: the facts that the checks and the bookkeeping share."""

from __future__ import annotations

from gatekeeper.core import budgets, holds, permits
from gatekeeper.core.acts import CHANGES, Act
from gatekeeper.core.budgets import Meter
from gatekeeper.core.events import Call
from gatekeeper.core.lazy import lazy
from gatekeeper.core.lifecycle import RETRYABLE
from gatekeeper.core.model import Layer
from gatekeeper.core.purposes import applying
from gatekeeper.core.rules import Matched, RuleIndex, Subject
from gatekeeper.core.state import Record, State


class Hearing:
    """`state` is None where nothing that happened earlier can bear on the call."""

    def __init__(
        self, layer: Layer, index: RuleIndex, state: State | None, call: Call, acts: list[Act]
    ) -> None:
        self.is_followed = state is not None and layer.keeps_state
        state = state or State("", 0.0)
        self.layer, self.index, self.state, self.call, self.acts = layer, index, state, call, acts
        self.policy, self.request = layer.policy, state.conversation
        self.contract = self.policy.contract(call.tool)
        self.declared = self.contract is not None and self.contract.declared
        self.case = self.contract.case_for(call.args) if self.contract else None
        self.selections = applying(self.policy, self.request, self.contract)

    @lazy
    def reach(self) -> dict[str, frozenset[str]]:
        """The effects that the call has on each target."""
        if self.case is None or self.case.target is None:
            return {}
        effects: dict[str, set[str]] = {self.case.target: set()}
        for act in self.acts:
            if act.target and act.effect:
                effects.setdefault(act.target, set()).add(act.effect)
        return {target: frozenset(each) for target, each in effects.items()}

    @lazy
    def is_change(self) -> bool:
        return self.contract is None or any(act.effect in CHANGES for act in self.acts)

    @lazy
    def matched(self) -> list[Matched]:
        slots: dict[str, list[str]] = {}
        said: dict[str, list[str]] = {}
        for selection in self.selections:
            for name, values in (selection.pins | selection.slots).items():
                slots[name] = slots.get(name, []) + values
                said[name] = said.get(name, []) + selection.slots.get(name, [])
        purposes = frozenset(selection.purpose for selection in self.selections)
        subject = Subject(self.call, self.contract, purposes, slots, said)
        return self.index.matching(self.acts, subject)

    @property
    def is_allowed(self) -> bool:
        """Whether `allow` rules cover every act between them."""
        allowed = {act for rule, acts in self.matched if rule.then == "allow" for act in acts}
        return bool(allowed) and allowed == set(self.acts)

    @lazy
    def asked_about(self) -> list[Record]:
        """The holds whose status this call asks for."""
        return [h for h in self.state.holds if holds.is_checked_by(self.policy, h, self.call)]

    @lazy
    def checking(self) -> list[Record]:
        """Those that have a check left. With any, the call needs no permit and no other budget."""
        return [h for h in self.asked_about if not holds.spent_checks(self.policy, self.state, h)]

    @lazy
    def blocking(self) -> list[Record]:
        """The holds that keep this call off its target in their own request."""
        return [
            hold
            for hold in self.state.holds
            if self.state.is_current(hold)
            and self._shares_target(hold)
            and not holds.spares(hold, self.call)
        ]

    def _shares_target(self, hold: Record) -> bool:
        """If the policy has since moved the held tool to other targets, its name decides."""
        if not self.reach.keys().isdisjoint(hold.targets):
            return True
        cases = (self.contract.worst, *self.contract.cases) if self.contract else ()
        return hold.tool == self.call.tool and not any(c.target in hold.targets for c in cases)

    @lazy
    def overridden(self) -> list[Record]:
        """The holds of earlier requests that only the user's approval gets this call past."""
        return [
            hold
            for hold in self.state.holds
            if self.is_change
            and hold.tool == self.call.tool
            and not self.state.is_current(hold)
            and not holds.spares(hold, self.call)
        ]

    @lazy
    def assessments(self) -> list[permits.Assessment]:
        if self.checking or not self.selections:
            return []
        call = self.call
        return permits.assess(self.policy, self.selections, call.tool, call.args, self.reach)

    @property
    def checks_result(self) -> bool:
        """Whether records will be held against anything when the call returns."""
        offers = (offer for each in self.assessments for offer in each.matching)
        has_schema = self.contract is not None and self.contract.returns is not None
        return self.declared and (has_schema or any(o.permit.results.fields for o in offers))

    @lazy
    def fits(self) -> list[permits.Fit]:
        fits = permits.fitting(self.policy, self.request, self.selections, self.call)
        return [fit for fit in fits if fit.case.target not in self.request.forbidden]

    @lazy
    def counted(self) -> bool:
        """Whether it is on a declared or governed target, where reselections count."""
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
    def is_retry(self) -> bool:
        return self.state.twin is not None and self.state.twin.phase in RETRYABLE

    @lazy
    def retries(self) -> list[Meter]:
        used = self.state.twin.retries if self.state.twin else 0
        return budgets.retry_meters(self.policy, self.owners, self.declared, used)

    @property
    def spending(self) -> list[Meter]:
        """The `calls` and `retries` that this call spends if it is admitted."""
        return self.calls + self.retries if self.is_retry else self.calls

    @lazy
    def turning(self) -> list[Meter]:
        """The `reselections` that this call spends, whether or not it is admitted."""
        setbacks = self.request.seen.get(self.call.agent_id, []) if self.counted else []
        owners = budgets.turning_owners(setbacks, self.call.tool, self.owners)
        return budgets.meters(self.policy, self.state, "reselections", owners)

    @lazy
    def reselections(self) -> list[Meter]:
        """What would be left for turning away from this call."""
        spent = {meter.key for meter in self.turning}
        owners = self.owners if self.counted else []
        meters = budgets.meters(self.policy, self.state, "reselections", owners)
        return [meter._replace(used=meter.used + (meter.key in spent)) for meter in meters]
