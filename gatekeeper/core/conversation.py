"""The events around calls: a conversation's start, its prompts, its agents and its settings."""

from __future__ import annotations

from dataclasses import replace

from gatekeeper.core.calls import progress
from gatekeeper.core.decision import Decision
from gatekeeper.core.destinations.origins import Origins, hear_prompt
from gatekeeper.core.events import ConversationStarted, HooksSwitchedOff, PromptSubmitted
from gatekeeper.core.facts import Facts
from gatekeeper.core.memory import Memory
from gatekeeper.core.model import PROTECT_GATE, Caller, Layer
from gatekeeper.core.policies import Policies
from gatekeeper.core.purposes import briefing, schedules
from gatekeeper.core.purposes.selection import Prompt, next_request
from gatekeeper.core.secrets import posting
from gatekeeper.core.state import Request
from gatekeeper.core.verdicts import Finding, Stage, Verdict, printable

FOLDER = "folder:"  # a note for each that the user has added to the project
_WAS_BROKEN = "the policy was broken when the prompt came, so the prompt must be sent again"


def started(policies: Policies, memory: Memory, event: ConversationStarted) -> Decision:
    decision = Decision()
    if event.is_resumed:
        decision.details.held = progress.lose_open_calls(memory)
    for layer in policies.enforced:
        decision.context += _how_to_reason(layer)
    return decision


def _how_to_reason(layer: Layer) -> list[str]:
    return [f"gatekeeper: {line}" for line in briefing.reason_convention(layer.policy)]


def prompt_submitted(
    policies: Policies, facts: Facts, memory: Memory, event: PromptSubmitted
) -> Decision:
    decision = Decision()
    digest = memory.digest(f"{event.id}\0{event.text}") if event.id else None
    prompt = Prompt(event.text, digest, facts.named_purpose)
    is_scheduled = schedules.was_scheduled(memory, event.text, digest, facts.time)
    if not is_scheduled:
        posting.note_named(memory, event.text)
    for layer, state in memory.states_of(policies.layers):
        following = next_request(layer.policy, state.request, prompt, policies.purpose_names)
        if is_scheduled:
            if layer.policy.purposes:
                state.request.if_typed = replace(following, number=state.request.number)
            continue
        if digest is None or state.request.prompt != digest:
            progress.lapse(state)
            state.request = following
            if layer.broken:
                following.problem = _WAS_BROKEN
            if layer.policy.destination_kinds:
                hear_prompt(Origins.of(memory, state), event.text)
        if layer.keeps_state:
            _report(layer, state.request, facts.caller, decision)
    decision.details.held = progress.held(memory)
    return decision


def _report(layer: Layer, request: Request, caller: Caller, decision: Decision) -> None:
    chosen = request.default if request.follow_up else request.selected
    details = decision.details
    details.request = request.number
    details.purposes = list(dict.fromkeys([*details.purposes, *(each.purpose for each in chosen)]))
    if layer.broken:
        cause = printable(layer.broken[0])
        decision.notices.append(f"gatekeeper refuses calls until this is repaired: {cause}")
    elif not layer.monitor:
        decision.context += briefing.brief(layer.policy, request, caller)
        if request.problem:
            decision.notices.append(f"gatekeeper: {request.problem}.")


def brief_agent(policies: Policies, facts: Facts, memory: Memory) -> Decision:
    decision = Decision()
    for layer in policies.enforced:
        request = memory.states[layer.key].request if layer.policy.purposes else Request()
        told = briefing.brief(layer.policy, request, facts.caller)
        decision.context += told or _how_to_reason(layer)
    return decision


def keep_hooks(policies: Policies, event: HooksSwitchedOff) -> Decision:
    if not policies.protects_gate:
        return Decision()
    text = (
        f"{event.cause}, which would switch the gate off. That does not take effect in this "
        "conversation. If you did not mean it, remove it before the next."
    )
    finding = Finding(Stage.PROTECT_GATE, Verdict.DENY, PROTECT_GATE, text)
    return Decision([finding], notices=[finding.message])
