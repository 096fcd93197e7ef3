"""Before a call: gathers what the decision needs, books it, and hands the call to its actions."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from itertools import accumulate
from typing import Any

from gatekeeper.core import before, budgets, progress
from gatekeeper.core.acts import Act
from gatekeeper.core.events import Call
from gatekeeper.core.hearing import Hearing
from gatekeeper.core.lifecycle import Signal
from gatekeeper.core.model import Layer
from gatekeeper.core.state import State
from gatekeeper.core.verdicts import Decision, Verdict
from gatekeeper.hosts.claude import transcripts
from gatekeeper.hosts.claude.acts import acts_of, guessed_acts
from gatekeeper.hosts.claude.events import PRE_SKILL_COMMAND, REASON_ARGUMENT
from gatekeeper.hosts.claude.tools import own_tools
from gatekeeper.policy.layers import PROJECT, USER
from gatekeeper.runtime import origins, serving
from gatekeeper.runtime.scene import catalog_for
from gatekeeper.runtime.turn import Turn
from gatekeeper.store.sqlite.ledger import EVERY_SESSION, Page

Acts = dict[Layer, list[Act]]
_MISSED = "the gate was out of order when the prompt came, so the prompt must be sent again"


def before_call(turn: Turn) -> Decision:
    event = turn.event
    call_id = event.text("tool_use_id") or os.urandom(8).hex()
    call = turn.call(event.args, reason=_reason(turn), id=call_id)
    acts = find_acts(turn, call.args)
    with turn.open() if turn.remembering() else nullcontext() as page:
        hearings = _hearings(turn, page, call, acts)
        rewrite = before.rewrite(hearings)
        if rewrite.args is not None:
            call = replace(call, args=rewrite.args)
            hearings = _hearings(turn, page, call, find_acts(turn, call.args), True)
        decision = before.decide(hearings, turn.scene.digest, rewrite.findings)
        if page:
            _remember(turn, page, hearings, decision)
    decision.acts = _shown_acts(hearings)
    decision.fields = before.audited(hearings)
    decision.context += rewrite.context
    if rewrite.args is not None or REASON_ARGUMENT in event.payload["tool_input"]:
        decision.args = call.args
    if rewrite.args is not None:
        decision.facts["rewritten"] = True
    if decision.actions:
        serving.offer(turn, call, decision)
    return decision


def _shown_acts(hearings: list[Hearing]) -> tuple[Act, ...]:
    """The acts in the user's layer; for a tool that has no contract there, in one where it has."""
    users_first = sorted(hearings, key=lambda each: (not each.contract, each.layer.name != USER))
    return tuple(users_first[0].acts)


def _reason(turn: Turn) -> str | None:
    """The transcript is read only when something depends on the reason."""
    event, scene = turn.event, turn.scene
    if (reason := event.stated_reason) or event.said is not None:
        return reason or event.said or None
    for layer in scene.layers:
        contract = layer.policy.contract(event.tool)
        is_wanted = contract is not None and (contract.needs_reason or "reason" in contract.audit)
        if is_wanted or scene.indexes[layer].needs_reason(event.tool):
            return transcripts.said_before(event, wait=turn.live)
    return None


def find_acts(turn: Turn, args: Mapping[str, Any]) -> Acts:
    """The call's acts in each layer. Layers with the same programs share one shell analysis."""
    tool, cwd, place = turn.event.tool, turn.cwd, turn.scene.place
    is_own = tool in own_tools()
    acts: Acts = {}
    shared: dict[int, list[Act]] = {}
    for layer in turn.scene.layers:
        programs = catalog_for(layer)
        if is_own and id(programs) in shared:
            acts[layer] = shared[id(programs)]
        elif layer.code and not is_own:
            known = [act for other in acts if other.name != PROJECT for act in acts[other]]
            guessed = guessed_acts(tool, args, known, cwd, place)
            acts[layer] = [act for act in known if act.path] + guessed or [Act(None, None)]
        else:
            found = acts_of(tool, args, layer.policy.contract(tool), cwd, place, programs)
            acts[layer] = shared[id(programs)] = found
    return acts


def _hearings(
    turn: Turn, page: Page | None, call: Call, acts: Acts, is_rewritten: bool = False
) -> list[Hearing]:
    states: dict[Layer, State] = {}
    if page:
        page.secret = turn.identity(call.args)
        call = replace(call, digest=page.digest(page.secret))
        holds = page.holds()
        for layer in turn.remembering():
            states[layer] = _state(turn, page, layer, call, is_rewritten)
            states[layer].holds = turn.holds_of(layer, holds)
    return [
        Hearing(layer, index, states.get(layer), call, acts[layer])
        for layer, index in turn.scene.indexes.items()
    ]


def _state(turn: Turn, page: Page, layer: Layer, call: Call, is_rewritten: bool) -> State:
    state = turn.state(page, layer)
    if layer.policy.purposes and turn.markers.is_missed(turn.event.session):
        request = state.conversation
        request.selected, request.default, request.problem = [], [], _MISSED
    if not is_rewritten:  # a rewritten call is heard a second time, in the same state
        state.records = page.calls(layer, [call.id])
        before.forget_if_stale(state, call.id, turn.scene.digest)
    if (record := state.records.get(call.id)) and record.digest == call.digest:
        page.unseal(record)
    state.twin = page.twin(layer, state.conversation.request, call.digest, call.id)
    state.origins = origins.for_call(page, layer, call.tool)
    state.windows = page.windows(layer, budgets.windows(layer.policy, call.tool), call.id)
    return state


def _remember(turn: Turn, page: Page, hearings: list[Hearing], decision: Decision) -> None:
    event, call = turn.event, hearings[0].call
    booked = [
        (each, each.state.records[call.id]) for each in hearings if call.id in each.state.records
    ]
    if booked:
        turn.markers.set_quiet(event.session, False)
    origins.note_question(turn, page, hearings, decision)
    if event.name == PRE_SKILL_COMMAND:  # no closing event follows it
        signal = Signal.SKIPPED if decision.verdict >= Verdict.ASK else Signal.RESULT
        for hearing, record in booked:
            progress.move(hearing.state, record, signal)
    if decision.verdict.refuses:
        return
    if any(hearing.checks_result and not hearing.layer.monitor for hearing in hearings):
        turn.markers.set_checked(event.tool)
    own = own_tools().get(event.tool)
    if own and own.schedules and isinstance(prompt := call.args.get(own.schedules), str):
        for mark in (_opening(prompt), _scheduled(prompt)):
            page.mark(mark, EVERY_SESSION if call.args.get("durable") else None)


def was_scheduled(page: Page, prompt: str) -> bool:
    """Whether the model arranged for it. Prompts that fall due together arrive joined as lines."""
    starts = accumulate(prompt.splitlines(keepends=True))
    return page.is_marked(_opening(prompt)) and any(page.is_marked(_scheduled(s)) for s in starts)


def _opening(prompt: str) -> str:
    return "opening " + prompt.lstrip().partition("\n")[0].strip()


def _scheduled(prompt: str) -> str:
    return f"scheduled {prompt.strip()}"
