"""Judges a call under a policy that has a `team`, with the team's store locked if it matters."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property

from gatekeeper.core import names
from gatekeeper.core.calls import budgets
from gatekeeper.core.calls.lifecycle import Phase, Signal
from gatekeeper.core.decide import Judge, decide
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import CallProposed, Event
from gatekeeper.core.facts import Facts
from gatekeeper.core.model import Layer
from gatekeeper.core.policies import Policies
from gatekeeper.core.state import CallChange, CallRecord, Changes, Snapshot
from gatekeeper.core.verdicts import Stage
from gatekeeper.folders import StateError, WindowFull
from gatekeeper.gathering import Surroundings
from gatekeeper.store import snapshots
from gatekeeper.store.team import sharing
from gatekeeper.store.team.teams import DATABASE, Teams


def judge(
    teams: Teams,
    around: Surroundings,
    facts: Facts,
    event: CallProposed,
    commit: Callable[[Judge], Decision],
) -> Decision:
    """Windows are checked again as the call is entered. If one has filled, it is judged anew."""
    is_booked = False

    def book(judge: Judge) -> Decision:
        nonlocal is_booked
        decision, is_booked = commit(judge), True
        return decision

    try:
        # An inline call has ended once it is booked, so it cannot be judged anew.
        with suppress(WindowFull):
            return _attempt(teams, around, facts, event, book, locks_windows=event.is_inline)
        return _attempt(teams, around, facts, event, book, locks_windows=True)
    except StateError:
        if is_booked:
            with suppress(StateError):
                around.ledger.close_call(event.session, event.call.id, Signal.SKIPPED)
        raise


def _attempt(
    teams: Teams,
    around: Surroundings,
    facts: Facts,
    event: CallProposed,
    commit: Callable[[Judge], Decision],
    *,
    locks_windows: bool,
) -> Decision:
    """A first decision, which is not kept, shows whether the call concerns a team at all."""
    policies = around.workspace.policies
    with around.ledger.open() as local:
        snapshot = snapshots.load(local, policies.needing_state(event), event)
    alone = decide(policies, facts, snapshot, event)
    parts = [
        _Consultation(layers, event, locks_windows) for _, layers in sorted(policies.teams.items())
    ]

    def together(policies: Policies, facts: Facts, snapshot: Snapshot, event: Event) -> Decision:
        for part in parts:
            snapshot = part.complete(snapshot)
        decision = decide(policies, facts, snapshot, event)
        for part in parts:
            part.claim(snapshot, decision)
        return decision

    with ExitStack() as stack:
        for part in parts:
            if part.is_concerned(snapshot, alone):
                around.ask_for_time()
                stack.enter_context(part.stack)
                part.begin(teams, around.invocation.env.get(DATABASE, ""), snapshot, alone)
                stack.callback(teams.keep_up)
        decision = commit(together)
        for part in parts:
            part.finish()
    return decision


class _Consultation:
    """One team's part in the decision on one call."""

    def __init__(self, layers: Sequence[Layer], event: CallProposed, locks_windows: bool) -> None:
        self.locks_windows = locks_windows
        self.layers, self.event = {each.key: each for each in layers}, event
        self.team = next(filter(None, (each.policy.team for each in layers)))
        self.stack = ExitStack()
        self.database = ""
        self.fault: StateError | None = StateError("the ledger changed meanwhile. Call it again")
        self._windows: dict[str, dict[str, int]] = {}
        self._running: list[CallRecord] = []
        self._delivered: set[str] = set()  # the layers where the team has this call already
        self._booked: list[CallRecord] = []
        self._is_needed = False

    @cached_property
    def _digests(self) -> dict[str, str]:
        call, policies = self.event.call, {key: each.policy for key, each in self.layers.items()}
        return {
            key: names.call_digest(b"", policy, names.resolve(policy, call).known, call)
            for key, policy in policies.items()
        }

    def is_concerned(self, snapshot: Snapshot, alone: Decision) -> bool:
        """It counts in a window, could become a hold, asks about one, or has met one."""
        if any(self._shared(snapshot, alone)):
            return True
        for layer in (each for key, each in self.layers.items() if key in snapshot.layers):
            tool = names.resolve(layer.policy, self.event.call).known
            if any(each.status and each.status.tool == tool for each in layer.policy.declared):
                return True
        has_met = any(each.stage is Stage.HOLDS and each.verdict for each in alone.findings)
        return has_met and any(each.team == self.team.name for each in snapshot.holds)

    def begin(self, teams: Teams, database: str, snapshot: Snapshot, alone: Decision) -> None:
        """Lock the team's store and read it, or else note the fault."""
        session, call = self.event.session, self.event.call
        try:
            link = teams.link(database, self.team.name)
            self.database = database
            if link.store.connection.is_slow and not self._needs(snapshot, alone):
                return
            windows = {
                key: budgets.windows(each.policy, names.resolve(each.policy, call).contract)
                for key, each in self.layers.items()
            }
            about = [*self._digests.values()]
            about += [owner for each in windows.values() for owner in each if self.locks_windows]
            with ExitStack() as stack:
                shared = stack.enter_context(link.open([*self.layers.values()], about))
                self._store, self._running = shared, shared.running(None)
                for key, layer in self.layers.items():
                    name = sharing.layer_name(layer.monitor)
                    self._windows[key] = {
                        owner: shared.spent(name, owner, shared.now - length, session, call.id)
                        for owner, length in windows[key].items()
                    }
                    is_again = any(each.layer == key for each in snapshot.calls)
                    if is_again and any(
                        each.phase is not Phase.NEVER_RAN
                        for each in shared.calls(session, name, [call.id])
                    ):
                        self._delivered.add(key)
                self.stack.enter_context(stack.pop_all())
            self.fault = None
        except StateError as error:
            self.fault = error

    def complete(self, snapshot: Snapshot) -> Snapshot:
        """With the team's counts, and the same call if it is running in another conversation."""
        if self.fault:
            return snapshot
        parts = dict(snapshot.layers)
        for key in self.layers.keys() & parts.keys():
            twins = (
                each
                for each in self._running
                if (each.digest, each.monitored) == (self._digests[key], self.layers[key].monitor)
                and each.session != snapshot.session
                and not each.prompted
            )
            previous = next(twins, parts[key].previous_attempt)
            parts[key] = replace(parts[key], windows=self._windows[key], previous_attempt=previous)
        # A gate that was killed between the two commits left a call that the team never admitted.
        calls = [
            replace(each, policies="")
            if each.team == self.team.name
            and each.phase is Phase.RUNNING
            and each.layer not in self._delivered
            else each
            for each in snapshot.calls
        ]
        return replace(snapshot, layers=parts, calls=calls)

    def claim(self, snapshot: Snapshot, decision: Decision) -> None:
        """Mark the call as the team's. Raises StateError if it cannot run without the team."""
        self._is_needed = self._needs(snapshot, decision)
        if self.fault and self._is_needed:
            raise self.fault
        for record in self._shared(Snapshot("", 0.0), decision) if self.database else ():
            record.database, record.team = self.database, self.team.name
            record.lease = self.team.lease
            if record.phase is not Phase.NEVER_RAN or record.layer in self._delivered:
                self._booked.append(record)

    def finish(self) -> None:
        """Enter the call in the team's store, once for all the layers that name the team."""
        if self.fault:
            return
        entered: dict[bool, CallRecord] = {}
        for record in sorted(self._booked, key=lambda each: each.holdable):
            other = entered.get(record.monitored, record)
            entered[record.monitored] = replace(record, windows=other.windows | record.windows)
        calls = [
            CallChange(None, sharing.shared_form(e, self._store.now)) for e in entered.values()
        ]
        if self._is_needed and (enforced := next((e for _, e in calls if not e.monitored), None)):
            self._store.require_room(enforced, self._limits())
        self._store.apply(self.event.session, Changes(calls=calls))
        try:
            self.stack.close()
        except StateError:
            if self._is_needed:
                raise

    def _limits(self) -> dict[str, int]:
        limits: dict[str, int] = {}
        for record in (each for each in self._booked if not each.monitored):
            for owner in record.windows:
                budget = budgets.budget_of(self.layers[record.layer].policy, owner)
                if budget and budget.calls is not None:
                    limits[owner] = min(budget.calls, limits.get(owner, budget.calls))
        return limits

    def _shared(self, snapshot: Snapshot, decision: Decision) -> Iterator[CallRecord]:
        """This call's records that a team must know of."""
        booked = (record for before, record in decision.changes.calls if before is None)
        again = (each for each in snapshot.calls if each.phase is Phase.RUNNING)
        for record in (*booked, *again):
            if record.layer in self.layers and (record.holdable or record.windows):
                yield record

    def _needs(self, snapshot: Snapshot, decision: Decision) -> bool:
        is_enforced = any(not each.monitored for each in self._shared(snapshot, decision))
        return is_enforced and not decision.verdict.refuses
