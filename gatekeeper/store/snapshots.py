"""Loads the part of a store that one event concerns."""

from __future__ import annotations

from collections.abc import Sequence

from gatekeeper.core import events, names
from gatekeeper.core.calls import budgets
from gatekeeper.core.events import Call, Event
from gatekeeper.core.model import Layer
from gatekeeper.core.state import CallRecord, LayerSnapshot, Request, Snapshot
from gatekeeper.store.protocol import Transaction

_LEARN_ORIGINS = (events.CallEnded, events.PromptSubmitted)


def load(transaction: Transaction, layers: Sequence[Layer], event: Event) -> Snapshot:
    session, parts = event.session, {}
    calls: list[CallRecord] = []
    is_about_a_call = isinstance(event, events.CallProposed | events.CallEnded | events.TaskEnded)
    holds = transaction.holds() if layers and is_about_a_call else []
    for layer in layers:
        request = transaction.request(session, layer.key)
        calls += _calls(transaction, layer.key, request, event)
        if isinstance(event, events.CallProposed):
            parts[layer.key] = _before(transaction, session, layer, request, event.call)
            once_held = transaction.calls(session, layer.key, request.held if request else ())
            holds += [each for each in once_held if each.resent]
        elif layer.policy.destination_kinds and isinstance(event, _LEARN_ORIGINS):
            parts[layer.key] = LayerSnapshot(request, pools=transaction.pools(session, layer.key))
        else:
            parts[layer.key] = LayerSnapshot(request)
    notes = transaction.notes(session)
    return Snapshot(session, transaction.now, transaction.key, notes, parts, calls, holds)


def _calls(
    transaction: Transaction, layer: str, request: Request | None, event: Event
) -> list[CallRecord]:
    match event:
        case events.CallProposed() | events.CallEnded():
            return transaction.calls(event.session, layer, [event.call.id])
        case events.TaskEnded():
            call = request.tasks.get(event.task) if request else None
            return transaction.calls(event.session, layer, [call] if call else [])
        case events.ResultsSeen():
            return transaction.calls(event.session, layer, event.endings)
    return [each for each in transaction.running(event.session) if each.layer == layer]


def _before(
    transaction: Transaction, session: str, layer: Layer, request: Request | None, call: Call
) -> LayerSnapshot:
    tool, key, number = (
        names.resolve(layer.policy, call),
        layer.key,
        request.number if request else 0,
    )
    digest = names.call_digest(transaction.key, layer.policy, tool.known, call)
    windows = {
        owner: transaction.spent(key, owner, transaction.now - length, session, call.id)
        for owner, length in budgets.windows(layer.policy, tool.contract).items()
    }
    previous = transaction.previous_attempt(session, key, number, digest, call.id)
    if not (tool.contract and tool.contract.destinations):
        return LayerSnapshot(request, previous, windows)
    origins = transaction.pools(session, key), transaction.sightings(session, key)
    return LayerSnapshot(request, previous, windows, *origins)
