"""The gate: load, decide, commit, act, log. Hooks, dry runs and other programs all come here."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from gatekeeper import run_action, secret_guard, teamwork
from gatekeeper.core import events
from gatekeeper.core.approvals.telling import tell
from gatekeeper.core.conversation import FOLDER
from gatekeeper.core.decide import Judge, decide
from gatekeeper.core.decision import Decision, Details
from gatekeeper.core.events import BadEvent, Event
from gatekeeper.core.facts import Facts
from gatekeeper.core.policies import Policies
from gatekeeper.facts.stated import StatedRepository
from gatekeeper.failing import answer_fault
from gatekeeper.folders import StateError, state_folder
from gatekeeper.gathering import Surroundings, gather
from gatekeeper.host import DEFAULT_HOST, load_host
from gatekeeper.session import Hold, Session
from gatekeeper.store import snapshots, unsent
from gatekeeper.store.audit import AuditEntry
from gatekeeper.store.beginnings import Beginnings
from gatekeeper.store.handovers import Handovers
from gatekeeper.store.ledger import Ledger, fate_of_abandoned
from gatekeeper.store.quiet import Quiet
from gatekeeper.store.settling import Holds
from gatekeeper.store.team.teams import Teams
from gatekeeper.undo.keeper import Keeper
from gatekeeper.workspace import AddedFolders, Invocation, Workspace, Workspaces


def _nobody_waits() -> None:
    """There is no deadline to extend."""


class Gate:
    """Judges the events of any number of conversations. Threads may share it."""

    def __init__(
        self,
        state: Path | None = None,
        invocation: Invocation | None = None,
        *,
        dry_run: bool = False,
        clock: Callable[[], float] | None = None,
        has_commands: bool = True,
    ) -> None:
        self.has_commands = has_commands  # `gatekeeper log`, `settle` and `undo` reach its state
        self.invocation = invocation or Invocation.here(None)
        self.dry_run, self.clock = dry_run, clock or time.time
        self.workspaces = Workspaces(frozen=dry_run)
        self.ledger = Ledger(state, clock)
        self.teams = Teams(self.ledger)
        self.keeper = Keeper(None if dry_run else state, has_commands=has_commands)
        self.beginnings = Beginnings(None if dry_run else state)
        self._quiet = Quiet(self.ledger.markers)
        self.handovers = Handovers(None if dry_run else state)
        self.stated: StatedRepository | None = None  # stands in for the repository on the disk
        self.is_impaired = False  # an import failed, so only a new process can be relied on

    @classmethod
    def load(
        cls,
        policy: str | os.PathLike[str] | None = None,
        *,
        state: str | os.PathLike[str] | None = None,
        project: str | os.PathLike[str] | None = None,
        host: str = DEFAULT_HOST,
        dry_run: bool = False,
    ) -> Gate:
        """A gate under one policy: a file, a folder or a pack. Raises PolicyError if it is broken.

        With no `policy`, it has the layers that a hook in `project` would have. With no `state`
        folder, it remembers in memory and writes no audit log. `project` is the working folder by
        default, and `host` is whose built-in tools it knows. A `dry_run` runs no action.
        """
        named = os.fspath(policy) if policy is not None else None
        invocation = Invocation.here(named, alone=named is not None, host=load_host(host))
        if project is not None:
            invocation = replace(invocation, project=os.path.abspath(project))
        folder = Path(state).expanduser().absolute() if state is not None else None
        invocation, is_users = replace(invocation, client=os.getpid()), folder == state_folder()
        gate = cls(folder, invocation, dry_run=dry_run, has_commands=dry_run or is_users)
        gate.workspace.require_sound()
        return gate

    @property
    def workspace(self) -> Workspace:
        return self.workspaces.get(self.invocation)

    def session(self, id: str | None = None) -> Session:
        """A new conversation, or the one with that id."""
        return Session(self.handle, self.invocation, id)

    def holds(self) -> list[Hold]:
        """Oldest first. A team's are among them, as far as its database can be reached."""
        holds = Holds(self.teams)
        holds.exchange(self.workspace.policies.layers)
        waiting = holds.waiting().items()
        return [Hold(id, e.tool, e.scope, e.session, e.at) for id, e in waiting if not e.monitored]

    def settle(self, id: str, *, applied: bool) -> None:
        """Lift a hold, once a person has found out whether its change took effect."""
        if all(each.id != id for each in self.holds()):
            raise LookupError(f"no hold has the id {id!r}")
        (holds := Holds(self.teams)).settle([id], applied)
        holds.exchange(self.workspace.policies.layers)

    def undo(self, copy: str) -> dict[str, str]:
        """Put back the `copy` of a decision. Returns each path that failed, with the cause."""
        return self.keeper.undo(copy)

    def close(self) -> None:
        self.teams.close()
        self.ledger.close()

    def handle(
        self,
        event: Event,
        invocation: Invocation | None = None,
        ask_for_time: Callable[[], None] = _nobody_waits,
    ) -> Decision:
        """The answer to one event. It never raises: whatever goes wrong restricts the call."""
        policies = around = None
        try:
            _require_ids(event)
            around = self._surroundings(event, invocation or self.invocation, ask_for_time)
            policies = around.workspace.policies
            event, facts = gather(around, event)
            if isinstance(event, events.CallProposed):
                facts = secret_guard.with_secret_facts(around, event, facts)
            decision = self._decide(around, facts, event)
            if decision.actions and isinstance(event, events.CallEvent):
                run_action.offer(around, facts, event, decision)
        except Exception as error:
            decision = self._fault(event, error, policies)
        if around and isinstance(event, events.CallEvent):
            try:
                secret_guard.conceal(around, event, decision)
            except Exception as error:
                decision = self._fault(event, error, policies, withholds=True)
        tell(event, decision, is_logged=self.has_commands and self.ledger.audit is not None)
        decision = self._logged(event, decision, policies)
        self._quiet.after(event, decision)
        self.handovers.after(event, decision, policies, (invocation or self.invocation).env)
        return decision

    def refuse(self, event: Event, error: Exception, policies: Policies | None = None) -> Decision:
        """The answer to an event that cannot be judged, or whose answer cannot be given."""
        decision = self._fault(event, error, policies)
        tell(event, decision, is_logged=False)
        return self._logged(event, decision, policies)

    def _fault(
        self, event: Event, error: Exception, policies: Policies | None, *, withholds: bool = False
    ) -> Decision:
        self.is_impaired |= isinstance(error, ImportError)
        return answer_fault(event, error, self.ledger.markers, policies, withholds=withholds)

    def _surroundings(
        self, event: Event, invocation: Invocation, ask_for_time: Callable[[], None]
    ) -> Surroundings:
        notes, added = self.ledger.peek(event.session), None
        if isinstance(event, events.CallProposed):
            own = (key.removeprefix(FOLDER) for key in notes.notes if key.startswith(FOLDER))
            added = AddedFolders(tuple(own), tuple(invocation.host.added_folders(event)))
        workspace = self.workspaces.get(invocation, event.cwd, added)
        return Surroundings(
            invocation,
            workspace,
            self.ledger,
            notes,
            self.clock(),
            self.dry_run,
            ask_for_time,
            self.keeper,
            self.beginnings,
            self.stated,
        )

    def _decide(self, around: Surroundings, facts: Facts, event: Event) -> Decision:
        """Most events change nothing, and are decided without the store's lock."""
        policies = around.workspace.policies
        if any(key.startswith(unsent.KIND) for key in around.notes.notes):
            self.teams.keep_up()
        if self._needs_state(policies, event):
            if policies.teams and isinstance(event, events.CallProposed) and not self.dry_run:
                commit = partial(self._commit, policies, facts, event)
                return teamwork.judge(self.teams, around, facts, event, commit)
            return self._commit(policies, facts, event)
        decision = decide(policies, facts, around.notes, event)
        if decision.changes:
            with suppress(StateError):  # only notes are lost, which spare questions
                return self._commit(policies, facts, event)
        self._mark(event, decision)
        return decision

    def _needs_state(self, policies: Policies, event: Event) -> bool:
        if isinstance(event, events.PromptSubmitted) and not policies.keeping_state:
            return self.ledger.store.exists  # the user's layer may have contracts again later
        return bool(policies.needing_state(event))

    def _commit(
        self, policies: Policies, facts: Facts, event: Event, judge: Judge = decide
    ) -> Decision:
        # If a power cut undoes a call's end, the call is left open, and so comes to be held.
        is_an_end = isinstance(event, events.CallEnded | events.ResultsSeen)
        with self.ledger.open(syncs=not is_an_end) as transaction:
            if isinstance(event, events.ConversationStarted | events.PromptSubmitted):
                others = [e for e in transaction.running(None) if e.session != event.session]
                self.ledger.settle(transaction, others, fate_of_abandoned)
            snapshot = snapshots.load(transaction, policies.needing_state(event), event)
            snapshot = snapshot if self.has_commands else replace(snapshot, has_commands=False)
            decision = judge(policies, facts, snapshot, event)
            self._mark(event, decision)
            self.ledger.apply(transaction, event.session, decision.changes, decision.details)
        if isinstance(event, events.PromptSubmitted):
            self.ledger.markers.clear_missed(event.session)
        return decision

    def _mark(self, event: Event, decision: Decision) -> None:
        """Tell the hooks what they must know without the gate."""
        self._quiet.before_reply(event, decision)
        if decision.checks_result and isinstance(event, events.CallProposed):
            self.ledger.markers.set_checked(event.call.tool)

    def _logged(self, event: Event, decision: Decision, policies: Policies | None) -> Decision:
        """The decision, once the audit log has it."""
        self.keeper.after(event, decision)
        if self.ledger.has_unsent and self.teams.send(patiently=False):
            self.teams.keep_up()
        audit, is_call = self.ledger.audit, isinstance(event, events.CallProposed)
        if audit and (is_call or decision.findings or decision.details != Details()):
            try:
                audit.record(AuditEntry.of(event, decision, policies))
            except (StateError, ValueError, RecursionError) as error:
                if is_call and not decision.verdict.refuses:  # no call runs without its record
                    return answer_fault(event, error, self.ledger.markers, policies)
            if audit.has_rotated():
                self.ledger.restate_holds()
        return decision


def _require_ids(event: Event) -> None:
    """JSON can hold half a surrogate pair, but a key of the store cannot."""
    ids = [event.session]
    if isinstance(event, events.CallEvent):
        ids += event.call.tool, event.call.id
    elif isinstance(event, events.ResultsSeen):
        ids += event.endings
    try:
        "".join(ids).encode()
    except UnicodeEncodeError:
        raise BadEvent("an id or a tool's name in the event is not valid Unicode") from None
