"""What the gate asks of a store. A team's keeps only calls; a ledger's, conversations too."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol

from gatekeeper.core.state import CallRecord, Changes, Request, Sighting

KEEP_SECONDS = 30 * 86400  # closed calls and idle conversations; a hold is kept for ever


class CallTransaction(Protocol):
    """Nobody else changes the store while it is open. A `layer` is a layer's key.

    What is applied need not show in it, only in the next.
    """

    now: float  # by the store's own clock

    def calls(self, session: str, layer: str, ids: Collection[str]) -> list[CallRecord]: ...

    def running(self, session: str | None) -> list[CallRecord]:
        """The open calls of one conversation, or of all."""

    def holds(self) -> list[CallRecord]:
        """Oldest first."""

    def spent(self, layer: str, owner: str, since: float, session: str, call: str) -> int:
        """How many other calls than that one count in the window of the budget of `owner`."""

    def apply(self, session: str, changes: Changes) -> None:
        """A new call replaces the same call with its id. Another call with that id stays."""

    def prune(self) -> bool:
        """Drop some of what is too old to matter. Returns whether there may be more."""


class Transaction(CallTransaction, Protocol):
    skew: float  # how far `now` is ahead of the wall clock
    key: bytes  # of the digests

    def notes(self, session: str) -> Mapping[str, Any]:
        """The conversation's own, and the shared ones."""

    def request(self, session: str, layer: str) -> Request | None: ...

    def previous_attempt(
        self, session: str, layer: str, request: int, digest: str, call: str
    ) -> CallRecord | None:
        """The last call in the request with that digest and another id, unless it never ran."""

    def pools(self, session: str, layer: str) -> Mapping[str, bytes]: ...

    def sightings(self, session: str, layer: str) -> list[Sighting]:
        """Oldest first."""


class Store(Protocol):
    """Its faults are StateErrors."""

    @property
    def exists(self) -> bool:
        """False until the first transaction has made it."""

    def transaction(self, *, syncs: bool = True) -> AbstractContextManager[Transaction]:
        """What was applied is kept for good at its end, or not at all if that is an exception.

        Unless it `syncs`, a power cut may undo it, until one that does has followed.
        """

    def peek(self, session: str) -> tuple[bytes, Mapping[str, Any]]:
        """The key and the notes, without waiting for a writer and without making the store."""

    def close(self) -> None: ...
