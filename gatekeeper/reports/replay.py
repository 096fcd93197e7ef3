"""Plays past conversations to a gate whose state is in memory."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gatekeeper.core.verdicts import Finding, Stage, Verdict
from gatekeeper.hosts.claude.events import POST_TOOL_USE, PRE_TOOL_USE, HookEvent
from gatekeeper.hosts.claude.history import Happening
from gatekeeper.hosts.claude.outcomes import SavedResult
from gatekeeper.hosts.claude.retelling import BATCH, REFUSAL
from gatekeeper.hosts.claude.tools import own_tools
from gatekeeper.runtime.dry_run import invocation_here, sound_scene
from gatekeeper.runtime.gate import Gate
from gatekeeper.runtime.scene import Invocation, Scene
from gatekeeper.store.markers import Markers

_PASS = Finding(Stage.POLICY)
_STOPS = (Verdict.DENY, Verdict.REROUTE, Verdict.ACTION)
RECORDED = "transcript"  # the layer of a finding that is taken from there


class Judged(NamedTuple):
    """A call or a result, with the deciding finding under each policy."""

    happening: Happening
    findings: list[Finding]


class _Attention(Markers):
    """Notices when the gate asks to hear how a call ends, as it would ask the hooks."""

    is_wanted = False

    def set_quiet(self, session: str, quiet: bool) -> None:
        self.is_wanted |= not quiet


class Player:
    """One policy's gate. Raises PolicyError if the policy is broken."""

    def __init__(self, policy: str | None) -> None:
        self.now = 0.0
        self.gate = Gate(None, lambda: self.now)
        self.gate.markers = self._attention = _Attention(None)
        self.invocation = invocation_here(policy)
        self.scene = sound_scene(self.gate, self.invocation, os.getcwd())
        self.lost_results = 0  # that the policy checks, and the transcripts no longer hold
        self._invocations: dict[str, Invocation] = {}
        # By session, the calls whose end the gate waits for, and whether it let them run.
        self._open: dict[str, dict[str, bool]] = {}

    def play(self, happening: Happening, *, counts: bool = True) -> Finding:
        """What the policy decides, or would decide if it were not in monitor mode."""
        self.now, event = happening.at, happening.event
        invocation = self._started_in(happening.project)
        scene = self.gate.scenes.get(invocation, event.text("cwd"))
        if not (counts or scene.stateful):
            return _PASS
        if event.name == PRE_TOOL_USE:
            return self._before(event, invocation)
        if event.name == BATCH:
            self._end_batch(event, invocation)
        elif event.tool:
            if self._open.get(event.session, {}).get(event.text("tool_use_id")):
                return self._after(happening, invocation, scene)
        elif scene.stateful:
            self.gate.handle(event, invocation)
        if event.name == "SessionEnd":
            self._open.pop(event.session, None)
        return _PASS

    def _started_in(self, project: str) -> Invocation:
        if project not in self._invocations:
            env = {**self.invocation.env, "CLAUDE_PROJECT_DIR": project}
            self._invocations[project] = self.invocation._replace(env=env)
        return self._invocations[project]

    def _before(self, event: HookEvent, invocation: Invocation) -> Finding:
        self._attention.is_wanted = False
        finding = self.gate.handle(event, invocation).would_be
        if self._attention.is_wanted:
            calls = self._open.setdefault(event.session, {})
            calls[event.text("tool_use_id")] = finding.verdict not in _STOPS
        return finding

    def _after(self, happening: Happening, invocation: Invocation, scene: Scene) -> Finding:
        event, withheld = happening.event, happening.withheld
        if event.name == POST_TOOL_USE and _is_lost(event):  # its batch closes the call
            self.lost_results += _checks_results(scene, event.tool)
            finding = _PASS
        else:
            finding = self.gate.handle(event, invocation).would_be
        if withheld and _checks_results(scene, event.tool):
            _, code, text = withheld
            return Finding(Stage.RESULT, Verdict.WITHHOLD, code, text, layer=RECORDED)
        return finding if finding.verdict is not Verdict.NOTE else _PASS

    def _end_batch(self, event: HookEvent, invocation: Invocation) -> None:
        """A call that this policy stops never ran, whatever the transcript says."""
        waiting = self._open.get(event.session, {})
        calls: list[dict[str, Any]] = []
        for call in event.payload["tool_calls"]:
            if (ran := waiting.pop(call["tool_use_id"], None)) is not None:
                calls.append(call if ran else call | {"tool_response": REFUSAL})
        if calls:
            self.gate.handle(HookEvent(BATCH, {**event.payload, "tool_calls": calls}), invocation)


def _is_lost(event: HookEvent) -> bool:
    """Whether the result was too large for the transcript, and cannot be had from elsewhere."""
    response = event.payload["tool_response"]
    if event.tool in own_tools() or not isinstance(response, str):
        return False
    if response.startswith("Error: result (") and "exceeds maximum" in response[:200]:
        try:
            saved = SavedResult.named_by(event)
        except ValueError:  # no file can have that name
            return True
        return saved is None or not os.path.isfile(saved.path)
    return response.startswith("<persisted-output>")


def _checks_results(scene: Scene, tool: str) -> bool:
    for layer in scene.layers:
        if (contract := layer.policy.contract(tool)) is None or not contract.declared:
            continue
        permits = (permit for each in layer.policy.purposes.values() for permit in each.permits)
        targets = [str(case.target) for case in (contract.worst, *contract.cases)]
        if contract.returns or any(
            permit.results.fields and permit.reaches(target, tool)
            for permit in permits
            for target in targets
        ):
            return True
    return False


def replay(
    happenings: Iterable[Happening], players: Sequence[Player], since: float = 0.0
) -> Iterator[Judged]:
    """Every call, and every result on which a policy has a verdict.

    What came before `since` is not reported, but still sets purposes and spends budgets.
    """
    for happening in happenings:
        counts = happening.at >= since
        findings = [player.play(happening, counts=counts) for player in players]
        is_call = happening.event.name == PRE_TOOL_USE
        if counts and (is_call or any(finding.verdict for finding in findings)):
            yield Judged(happening, findings)
