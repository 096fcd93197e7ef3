"""The events around calls: a conversation's start, its prompts, its subagents and its settings."""

from __future__ import annotations

import os

from gatekeeper.core import briefing, progress
from gatekeeper.core.lifecycle import Signal
from gatekeeper.core.model import Layer
from gatekeeper.core.state import State
from gatekeeper.core.verdicts import Decision, Finding, Stage, Verdict, printable
from gatekeeper.hosts.claude.settings import read_settings
from gatekeeper.policy.files import Files
from gatekeeper.policy.layers import PROTECT_GATE
from gatekeeper.runtime import closing, origins
from gatekeeper.runtime.admission import was_scheduled
from gatekeeper.runtime.turn import Turn
from gatekeeper.store.sqlite.ledger import Page

_ABANDONED_SECONDS = 86400
_WAS_BROKEN = "the policy was broken when the prompt came, so the prompt must be sent again"


def session_started(turn: Turn) -> Decision:
    source = turn.event.text("source")
    if source == "compact":  # the context that told the purpose has just been summarised away
        return brief_agent(turn)
    decision = closing.lapse(turn) if source == "resume" else Decision()
    if turn.scene.stateful:
        with turn.open() as page:
            _hold_abandoned(turn, page)
    if source == "startup":
        turn.markers.set_quiet(turn.event.session, True)
    for layer in turn.scene.layers:
        if not layer.monitor:
            decision.context += _how_to_reason(layer)
    return decision


def _how_to_reason(layer: Layer) -> list[str]:
    return [f"gatekeeper: {line}" for line in briefing.reason_convention(layer.policy)]


def prompt_submitted(turn: Turn) -> Decision:
    event, scene, decision = turn.event, turn.scene, Decision()
    if not event.is_from_a_person:
        return closing.task_ended(turn) if scene.stateful else decision
    if not scene.stateful:
        turn.markers.set_quiet(event.session, True)
    if not scene.stateful and not turn.has_ledger:
        return decision
    text, prompt_id = event.text("prompt"), event.text("prompt_id")
    with turn.open() as page:
        if was_scheduled(page, text):
            return decision
        _hold_abandoned(turn, page)
        digest = page.digest(f"{prompt_id}\0{text}") if prompt_id else None
        # The user's layer may have had contracts earlier in this conversation, and again later.
        for layer in dict.fromkeys([*scene.stateful, turn.guardian]):
            state = turn.state(page, layer)
            if digest is None or state.conversation.prompt != digest:
                state.records = page.running(layer)
                progress.lapse(state)
                state.conversation = turn.next_request(layer, state.conversation, text, digest)
                if layer.broken:
                    state.conversation.problem = _WAS_BROKEN
                origins.note_prompt(page, layer, text)
            if layer.keeps_state:
                _report(turn, layer, state, decision)
    turn.markers.clear_missed(event.session)
    return decision


def _report(turn: Turn, layer: Layer, state: State, decision: Decision) -> None:
    request = state.conversation
    chosen = request.default if request.follow_up else request.selected
    decision.facts |= {"request": request.request} | progress.held_facts(state)
    decision.facts.setdefault("purposes", []).extend(each.purpose for each in chosen)
    if layer.broken:
        cause = printable(layer.broken[0])
        decision.notices.append(f"gatekeeper refuses calls until this is repaired: {cause}")
    elif not layer.monitor:
        decision.context += filter(None, [briefing.brief(layer.policy, request, turn.call({}))])
        if request.problem:
            decision.notices.append(f"gatekeeper: {request.problem}.")


def brief_agent(turn: Turn) -> Decision:
    """A subagent starts with none of the conversation's context."""
    decision = Decision()
    for layer in turn.scene.layers:
        if layer.monitor:
            continue
        told = ""
        if layer.policy.purposes:
            with turn.open() as page:
                request = turn.state(page, layer).conversation
            told = briefing.brief(layer.policy, request, turn.call({}))
        decision.context += [told] if told else _how_to_reason(layer)
    return decision


def _hold_abandoned(turn: Turn, page: Page) -> None:
    """A Claude Code that crashed sent no SessionEnd, so its open calls are found from here."""

    def is_gone(client: int | None, age: float) -> bool:
        return age > _ABANDONED_SECONDS or (turn.live and not _is_running(client))

    for record in page.abandoned(is_gone):
        progress.move(State(page.session, page.now), record, Signal.LOST)


def _is_running(process: int | None) -> bool:
    try:
        if process:
            os.kill(process, 0)  # signal 0 only asks whether it exists
    except OSError:
        return False
    return True


def config_changed(turn: Turn) -> Decision:
    event = turn.event
    path = event.text("file_path") or turn.scene.settings_files.get(
        event.text("source").removesuffix("_settings"), ""
    )
    if not turn.scene.protects_itself or not read_settings(Files(), path).get("disableAllHooks"):
        return Decision()
    text = (
        f"{printable(path)} now sets disableAllHooks, which would switch the gate off. That does "
        "not take effect in this conversation. If you did not mean it, remove it before the next."
    )
    finding = Finding(Stage.PROTECT_GATE, Verdict.DENY, PROTECT_GATE, text)
    return Decision([finding], notices=[finding.message])
