"""Opens the state of each layer that a snapshot has."""

from __future__ import annotations

from gatekeeper.core.calls import holds
from gatekeeper.core.events import CallEvent, Event
from gatekeeper.core.memory import Memory
from gatekeeper.core.policies import Policies
from gatekeeper.core.purposes.selection import Prompt, next_request
from gatekeeper.core.state import Request, Snapshot


def open_memory(
    policies: Policies, named_purpose: str | None, snapshot: Snapshot, event: Event
) -> Memory:
    memory, present = Memory(snapshot), {layer.key for layer in policies.layers}
    call = event.call if isinstance(event, CallEvent) else None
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
