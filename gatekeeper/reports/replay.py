"""Plays past conversations to a gate whose state is in memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from gatekeeper.core import events, names
from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Call, Event
from gatekeeper.core.policies import Policies
from gatekeeper.core.verdicts import Finding, Stage, Verdict
from gatekeeper.facts.stated import StatedRepository
from gatekeeper.gate import Gate
from gatekeeper.host import TimedEvent
from gatekeeper.reports import machines
from gatekeeper.reports.purposes import PurposeCounts
from gatekeeper.reports.suggestions import Suggestions
from gatekeeper.workspace import Invocation, OtherMachine, Workspace

_PASS = Finding(Stage.POLICY)
_STOPS = (Verdict.DENY, Verdict.REROUTE, Verdict.ACTION)
RECORDED = "transcript"  # the layer of a finding that is taken from there


class Judged(NamedTuple):
    """A call or a result, with the deciding finding under each policy."""

    timed: TimedEvent
    findings: list[Finding]
    workspaces: list[Workspace]


class Replayer:
    """One policy's gate. Raises PolicyError if the policy is broken."""

    def __init__(self, policy: str | None) -> None:
        self.now = 0.0
        self.gate = Gate(None, Invocation.here(policy), dry_run=True, clock=lambda: self.now)
        self.gate.stated = StatedRepository()
        self.workspace = self.gate.workspace.require_sound()
        self.last_workspace = self.workspace  # of the event that was last played
        self.lost_results = 0  # that the policy checks, and the transcripts no longer hold
        self.suggestions = Suggestions()
        self.purposes = PurposeCounts()
        self._counts = True
        self.remembered = 0  # the questions that an earlier approval spared
        self._machines: dict[str, OtherMachine | None] = {}  # by session
        self._started_in = cache(
            lambda folder, machine: replace(self.gate.invocation, project=folder, machine=machine)
        )
        # By session, the calls whose end the gate waits for, and whether it let them run.
        self._open: dict[str, dict[str, bool]] = {}

    def play(self, timed: TimedEvent, *, counts: bool = True) -> Finding:
        """What the policy decides, or would decide if it were not in monitor mode."""
        self.now, event = timed.at, timed.event
        self._counts = counts
        machine = machines.learn(self._machines.get(event.session), timed)
        self._machines[event.session] = machine
        invocation = self._started_in(timed.project, machine)
        workspace = self.last_workspace = self.gate.workspaces.get(invocation, event.cwd)
        policies = workspace.policies
        recorded = {"branch": timed.branch} if timed.branch not in ("", "HEAD") else None
        self.gate.stated = StatedRepository(timed.project, recorded, False, timed.new_files)
        waiting = self._open.setdefault(event.session, {})
        match event:
            case events.CallProposed():
                decision = self._handle(event, invocation)
                if decision.awaits_end:
                    waiting[event.call.id] = decision.would_be.verdict not in _STOPS
                if counts:
                    self.suggestions.add(event, decision, workspace)
                    self.remembered += bool(decision.details.spared and not decision.verdict)
                return decision.would_be
            case events.CallEnded() if waiting.get(event.call.id):
                return self._after(timed, event, invocation, policies)
            case events.UserAsked() if waiting.get(event.call.id):
                self._handle(event, invocation)
            case events.ResultsSeen():  # a call that this policy stops never ran
                ended = [each for each in event.endings.items() if each[0] in waiting]
                endings = {
                    call: how if waiting.pop(call) else Signal.SKIPPED for call, how in ended
                }
                if endings:
                    self._handle(replace(event, endings=endings), invocation)
            case events.CallEvent():
                pass
            case _:
                self._handle(event, invocation)
        if isinstance(event, events.ConversationEnded):
            del self._open[event.session], self._machines[event.session]
        return _PASS

    def _handle(self, event: Event, invocation: Invocation) -> Decision:
        decision = self.gate.handle(event, invocation)
        if self._counts:
            details = decision.details
            selected = details.purposes * isinstance(event, events.PromptSubmitted)
            self.purposes.add(selected, details.confirmed, details.declined)
        return decision

    def _after(
        self, timed: TimedEvent, event: events.CallEnded, invocation: Invocation, policies: Policies
    ) -> Finding:
        finding = _PASS
        if timed.is_incomplete and not policies.builtin(event.call.tool):  # its batch closes it
            self.lost_results += _may_check_results(policies, event.call)
        else:
            finding = self._handle(event, invocation).would_be
        if timed.withheld and _may_check_results(policies, event.call):
            return timed.withheld._replace(layer=RECORDED)
        return finding if finding.verdict is not Verdict.NOTE else _PASS


def _may_check_results(policies: Policies, call: Call) -> bool:
    """Under any purpose: a gate that withheld a record may have had another policy than this."""
    for layer in policies.layers:
        tool = names.resolve(layer.policy, call)
        if (contract := tool.contract) is None or not contract.declared:
            continue
        permits = (permit for each in layer.policy.purposes.values() for permit in each.permits)
        targets = [str(case.target) for case in (contract.worst, *contract.cases)]
        if contract.returns or any(
            permit.results.fields and permit.reaches(target, tool.known)
            for permit in permits
            for target in targets
        ):
            return True
    return False


def replay(
    past: Iterable[TimedEvent], replayers: Sequence[Replayer], since: float = 0.0
) -> Iterator[Judged]:
    """Every call, and every result on which a policy has a verdict.

    What came before `since` is not reported, but still sets purposes, spends budgets and approves.
    """
    for timed in past:
        counts = timed.at >= since
        findings = [each.play(timed, counts=counts) for each in replayers]
        is_call = isinstance(timed.event, events.CallProposed)
        if counts and (is_call or any(finding.verdict for finding in findings)):
            yield Judged(timed, findings, [each.last_workspace for each in replayers])
