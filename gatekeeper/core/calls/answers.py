"""Tells the person when a request ends with no record to rest an answer on."""

from __future__ import annotations

from gatekeeper.core.decision import Decision
from gatekeeper.core.memory import LayerState, Memory
from gatekeeper.core.model import Policy
from gatekeeper.core.policies import Policies

_UNCONFIRMED = "gatekeeper: no record matched this request, so the answer is unconfirmed."


def note_result(state: LayerState, policy: Policy, *, is_checked: bool, has_record: bool) -> None:
    """Where the request says which records are right, only one that was checked counts."""
    request = state.request
    if has_record and (is_checked or not _wants_records(state, policy)):
        request.has_record = True
    elif is_checked and not has_record and request.has_record is None:
        request.has_record = False


def turn_ended(policies: Policies, memory: Memory) -> Decision:
    decision = Decision()
    for layer, state in memory.states_of(policies.enforced):
        request = state.request
        was_sought = (
            request.attempts and not request.follow_up and _wants_records(state, layer.policy)
        )
        is_lacking = request.has_record is False or (was_sought and not request.has_record)
        if is_lacking and not request.is_told_unconfirmed:
            request.is_told_unconfirmed = True
            decision.notices = [_UNCONFIRMED]
            decision.details.request, decision.details.unconfirmed = request.number, True
    return decision


def _wants_records(state: LayerState, policy: Policy) -> bool:
    purposes = (policy.purposes.get(each.purpose) for each in state.request.selected)
    return any(permit.results.fields for each in purposes if each for permit in each.permits)
