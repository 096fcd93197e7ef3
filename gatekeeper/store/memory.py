"""A store that lasts as long as its process: for dry runs, tests and the Python API."""

from __future__ import annotations

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, takewhile
from typing import Any

from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.core.destinations.origins import DIGEST_BYTES, MOST_DIGESTS, MOST_SIGHTINGS
from gatekeeper.core.state import EVERY_SESSION, CallRecord, Changes, Request, Sighting

_Row = tuple[str, str, str]


class MemoryStore:
    """It is its own transaction. What it is given and what it gives is never altered."""

    exists, skew = True, 0.0

    def __init__(self, clock: Callable[[], float]) -> None:
        self.key, self.now, self._clock = os.urandom(32), 0.0, clock
        self._lock = threading.Lock()
        self._pending: list[tuple[str, Changes]] = []
        self._notes: dict[str, dict[str, Any]] = defaultdict(dict)
        self._requests: dict[tuple[str, str], Request] = {}
        self._pools: dict[tuple[str, str], dict[str, bytes]] = defaultdict(dict)
        self._sightings: dict[tuple[str, str], list[Sighting]] = defaultdict(list)
        self._calls: dict[_Row, CallRecord] = {}
        # Ordered sets of rows: by phase, by what makes calls the same, and by window.
        self._indexes: dict[object, dict[_Row, None]] = defaultdict(dict)

    @contextmanager
    def transaction(self, *, syncs: bool = True) -> Iterator[MemoryStore]:
        with self._lock:
            self.now, self._pending = self._clock(), []
            yield self
            for session, changes in self._pending:
                self._commit(session, changes)

    def peek(self, session: str) -> tuple[bytes, Mapping[str, Any]]:
        return self.key, self.notes(session)

    def close(self) -> None:
        pass

    def notes(self, session: str) -> Mapping[str, Any]:
        return {**self._notes.get(EVERY_SESSION, {}), **self._notes.get(session, {})}

    def request(self, session: str, layer: str) -> Request | None:
        return self._requests.get((session, layer))

    def calls(self, session: str, layer: str, ids: Collection[str]) -> list[CallRecord]:
        return list(filter(None, (self._calls.get((session, layer, each)) for each in ids)))

    def running(self, session: str | None) -> list[CallRecord]:
        return [each for each in self._indexed(Phase.RUNNING) if session in (None, each.session)]

    def previous_attempt(
        self, session: str, layer: str, request: int, digest: str, call: str
    ) -> CallRecord | None:
        same = self._indexed((session, layer, request, digest), newest_first=True)
        return next((e for e in same if e.id != call and e.phase is not Phase.NEVER_RAN), None)

    def holds(self) -> list[CallRecord]:
        return sorted(self._indexed(Phase.HELD), key=lambda each: each.at)

    def spent(self, layer: str, owner: str, since: float, session: str, call: str) -> int:
        counted = self._indexed((layer, owner), newest_first=True)
        return sum(
            each.phase is not Phase.NEVER_RAN and (each.session, each.id) != (session, call)
            for each in takewhile(lambda each: each.at > since, counted)
        )

    def pools(self, session: str, layer: str) -> Mapping[str, bytes]:
        return dict(self._pools.get((session, layer), {}))

    def sightings(self, session: str, layer: str) -> list[Sighting]:
        return list(self._sightings.get((session, layer), ()))

    def apply(self, session: str, changes: Changes) -> None:
        self._pending.append((session, changes))

    def prune(self) -> bool:
        return False

    def _indexed(self, index: object, *, newest_first: bool = False) -> Iterator[CallRecord]:
        rows = self._indexes.get(index, {})
        return map(self._calls.__getitem__, reversed(rows) if newest_first else rows)

    def _commit(self, session: str, changes: Changes) -> None:
        self._requests |= {(session, layer): each for layer, each in changes.requests.items()}
        for before, record in changes.calls:
            if before is None and (other := self._calls.get(record.row)):
                self._remove(other)
                if other.digest != record.digest:
                    self._put(replace(other, id=f"{other.id}~{os.urandom(4).hex()}"))
            self._put(record)
        for key, (value, is_shared) in changes.notes.items():
            for owner in (session, EVERY_SESSION):
                self._notes[owner].pop(key, None)
            if value is not None:
                self._notes[EVERY_SESSION if is_shared else session][key] = value
        for layer, pools in changes.pools.items():
            self._pools[session, layer] |= pools
        for layer, sighting in changes.sightings.items():
            kept = self._sightings[session, layer]
            kept += [sighting] * all(each[:2] != sighting[:2] for each in kept)
            sizes = accumulate(len(each.digests) for each in reversed(kept))
            fitting = sum(size <= MOST_DIGESTS * DIGEST_BYTES for size in sizes)
            del kept[: len(kept) - min(fitting, MOST_SIGHTINGS)]

    def _put(self, record: CallRecord) -> None:
        if earlier := self._calls.get(record.row):
            del self._indexes[earlier.phase][record.row]
        self._calls[record.row] = record
        for index in _indexes_of(record):
            self._indexes[index].setdefault(record.row)

    def _remove(self, record: CallRecord) -> None:
        del self._calls[record.row]
        for index in _indexes_of(record):
            del self._indexes[index][record.row]


def _indexes_of(record: CallRecord) -> list[object]:
    same = (record.session, record.layer, record.request, record.digest)
    return [record.phase, same, *((record.layer, owner) for owner in record.windows)]
