"""The one function between a host and a store."""

from __future__ import annotations

from collections.abc import Callable

from gatekeeper.core import after_call, before_call, conversation, events
from gatekeeper.core.calls import answers, holds, progress
from gatekeeper.core.decision import Decision
from gatekeeper.core.facts import Facts
from gatekeeper.core.memory import Memory
from gatekeeper.core.policies import Policies
from gatekeeper.core.purposes.selection import Prompt, next_request
from gatekeeper.core.state import Request, Snapshot

Judge = Callable[[Policies, Facts, Snapshot, events.Event], Decision]


def decide(policies: Policies, facts: Facts, snapshot: Snapshot, event: events.Event) -> Decision:
    """The answer to an event, with what is to change in the store. No argument is altered."""
    memory, decision = open_memory(policies, facts.named_purpose, snapshot, event), Decision()
    match event:
        case events.CallProposed():
            decision = before_call.judge(policies, facts, memory, event)
        case events.UserAsked():
            after_call.user_asked(policies, memory, event)
        case events.CallEnded():
            decision = after_call.call_ended(policies, facts, memory, event)
        case events.TaskEnded():
            decision = after_call.task_ended(policies, facts, memory, event)
        case events.ResultsSeen():
            after_call.results_seen(memory, event)
        case events.Interrupted(by_refusal=True):
            for state in memory.states.values():
                progress.refused_and_stopped(state, event.agent_id)
        case events.Interrupted() | events.ConversationEnded():
            decision.details.held = progress.lose_open_calls(memory)
        case events.TurnEnded():
            decision = answers.turn_ended(policies, memory)
        case events.ConversationStarted():
            decision = conversation.started(policies, memory, event)
        case events.PromptSubmitted():
            decision = conversation.prompt_submitted(policies, facts, memory, event)
        case events.AgentStarted():
            decision = conversation.brief_agent(policies, facts, memory)
        case events.FolderAdded():
            memory.notes.set(conversation.FOLDER + event.path, True)
        case events.HooksSwitchedOff():
            decision = conversation.keep_hooks(policies, event)
    decision.changes = memory.changes()
    _note_answers(snapshot, decision)
    return decision


def open_memory(
    policies: Policies, named_purpose: str | None, snapshot: Snapshot, event: events.Event
) -> Memory:
    """With the state of each layer that the snapshot has."""
    memory, present = Memory(snapshot), {layer.key for layer in policies.layers}
    call = event.call if isinstance(event, events.CallEvent) else None
    for layer in policies.layers:
        if (stored := snapshot.layers.get(layer.key)) is None:
            continue
        first = None
        if stored.request is None:  # before its first prompt, it stands as after an empty one
            empty = Prompt("", None, named_purpose)
            first = next_request(layer.policy, Request(-1), empty, policies.purpose_names)
        adopts = layer is policies.orphan_owner
        memory.open(layer.key, first).holds = [
            hold
            for hold in memory.holds
            if hold.layer == layer.key
            or (adopts and hold.layer not in present and not hold.monitored)
            if call is None or not holds.is_on_a_namesake(hold, call, event.session)
        ]
    return memory


def _note_answers(snapshot: Snapshot, decision: Decision) -> None:
    """For the audit log: the purposes that the event shows to be confirmed, or turned down."""
    confirmed, declined = set(), set()
    for layer, request in decision.changes.requests.items():
        before = snapshot.layers[layer].request or Request()
        if before.number == request.number:
            confirmed |= {
                each.purpose for each in request.confirmed if each not in before.confirmed
            }
            declined |= set(request.declined) - set(before.declined)
    decision.details.confirmed, decision.details.declined = sorted(confirmed), sorted(declined)
