"""A decision's working copy of a snapshot. What differs from it at the end is what is to change."""

from __future__ import annotations

import pickle
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from gatekeeper.core.model import Layer
from gatekeeper.core.state import (
    CallChange,
    CallRecord,
    Changes,
    LayerSnapshot,
    Note,
    Request,
    Sighting,
    Snapshot,
)


class Notes:
    """Small facts about a conversation, whatever its policies. A key starts with `KIND:`.

    They are stored as they are, so a value from a call or a prompt goes in only as a digest.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._stored = snapshot.notes
        self.changed: dict[str, Note] = {}

    def get(self, key: str) -> Any:
        return self.changed[key].value if key in self.changed else self._stored.get(key)

    def of_kind(self, kind: str) -> list[tuple[str, Any]]:
        keys = (key for key in {**self._stored, **self.changed} if key.startswith(f"{kind}:"))
        return [(key, value) for key in keys if (value := self.get(key)) is not None]

    def set(self, key: str, value: Any, *, is_shared: bool = False) -> None:
        if value != self.get(key):
            self.changed[key] = Note(value, is_shared)

    def drop(self, key: str) -> None:
        self.set(key, None)


@dataclass
class LayerState:
    """One layer's part. A layer that the event does not concern has a blank one."""

    session: str
    now: float
    request: Request = field(default_factory=Request)
    records: dict[str, CallRecord] = field(default_factory=dict)  # the calls of the event, by id
    holds: list[CallRecord] = field(default_factory=list)
    stored: LayerSnapshot = field(default_factory=LayerSnapshot)  # what it only reads
    pools: dict[str, bytes] = field(default_factory=dict)
    sighting: Sighting | None = None  # a new one
    has_commands: bool = True

    def is_current(self, record: CallRecord) -> bool:
        return (record.session, record.request) == (self.session, self.request.number)


class Memory:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.digest, self.notes = snapshot, snapshot.digest, Notes(snapshot)
        self.states: dict[str, LayerState] = {}
        self._originals = {each.row: each for each in (*snapshot.holds, *snapshot.calls)}
        self._copies = {row: copy(record) for row, record in self._originals.items()}
        self._first: dict[str, Request] = {}
        self.holds = [self._copies[each.row] for each in snapshot.holds]

    def open(self, layer: str, first: Request | None = None) -> LayerState:
        """The state of the layer with that key. `first` is its request if none is stored."""
        snapshot = self.snapshot
        stored = snapshot.layers[layer]
        self._first[layer] = stored.request or first or Request()
        self.states[layer] = LayerState(
            snapshot.session,
            snapshot.now,
            pickle.loads(pickle.dumps(self._first[layer])),  # a deep copy, at a fifth of the cost
            {each.id: self._copies[each.row] for each in snapshot.calls if each.layer == layer},
            stored=stored,
            pools=dict(stored.pools),
            has_commands=snapshot.has_commands,
        )
        return self.states[layer]

    def states_of(self, layers: Iterable[Layer]) -> list[tuple[Layer, LayerState]]:
        """Those of the layers that the event concerns."""
        return [(layer, self.states[layer.key]) for layer in layers if layer.key in self.states]

    def changes(self) -> Changes:
        states = self.states
        calls = {
            row: CallChange(self._originals[row], record)
            for row, record in self._copies.items()
            if record != self._originals[row]
        }
        for record in (each for state in states.values() for each in state.records.values()):
            if record is not self._copies.get(record.row):
                calls[record.row] = CallChange(None, record)
        pools = {
            key: {
                pool: run for pool, run in each.pools.items() if run != each.stored.pools.get(pool)
            }
            for key, each in states.items()
        }
        return Changes(
            {key: each.request for key, each in states.items() if each.request != self._first[key]},
            list(calls.values()),
            self.notes.changed,
            {key: changed for key, changed in pools.items() if changed},
            {key: each.sighting for key, each in states.items() if each.sighting},
        )
