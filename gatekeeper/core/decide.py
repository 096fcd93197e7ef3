"""The one function between a host and a store."""

from __future__ import annotations

from collections.abc import Callable

from gatekeeper.core import after_call, before_call, conversation, events
from gatekeeper.core.calls import answers
from gatekeeper.core.decision import Decision
from gatekeeper.core.facts import Facts
from gatekeeper.core.layer_states import open_memory
from gatekeeper.core.policies import Policies
from gatekeeper.core.state import Request, Snapshot

Judge = Callable[[Policies, Facts, Snapshot, events.Event], Decision]


def decide(policies: Policies, facts: Facts, snapshot: Snapshot, event: events.Event) -> Decision:
    """The answer to an event, with what is to change in the store. No argument is altered."""
    memory = open_memory(policies, facts.named_purpose, snapshot, event)
    match event:
        case events.CallProposed():
            decision = before_call.judge(policies, facts, memory, event)
        case events.UserAsked():
            decision = after_call.user_asked(policies, memory, event)
        case events.CallEnded():
            decision = after_call.call_ended(policies, facts, memory, event)
        case events.TaskEnded():
            decision = after_call.task_ended(policies, facts, memory, event)
        case events.ResultsSeen():
            decision = after_call.results_seen(memory, event)
        case events.Interrupted(by_refusal=True):
            decision = after_call.refused_and_stopped(memory, event)
        case events.Interrupted() | events.ConversationEnded():
            decision = after_call.lose_open_calls(memory)
        case events.TurnEnded():
            decision = answers.turn_ended(policies, memory)
        case events.ConversationStarted():
            decision = conversation.started(policies, memory, event)
        case events.PromptSubmitted():
            decision = conversation.prompt_submitted(policies, facts, memory, event)
        case events.AgentStarted():
            decision = conversation.brief_agent(policies, facts, memory)
        case events.FolderAdded():
            decision = conversation.folder_added(memory, event)
        case events.HooksSwitchedOff():
            decision = conversation.keep_hooks(policies, event)
        case _:
            decision = Decision()
    decision.changes = memory.changes()
    _note_answers(snapshot, decision)
    return decision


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
