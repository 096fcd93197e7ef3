"""The teams that one ledger deals with, and the work that goes on between their calls."""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from gatekeeper.core.model import Layer
from gatekeeper.folders import StateError, missing_extra
from gatekeeper.store import unsent
from gatekeeper.store.ledger import Ledger, fate_of_abandoned

if TYPE_CHECKING:
    from gatekeeper.store.team.link import TeamLink

DATABASE = "GATEKEEPER_DATABASE"
_TICK = 1.0  # seconds
_PRUNE_SECONDS = 3600


class Teams:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._links: dict[tuple[str, str], TeamLink] = {}
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._is_stirred = False
        self._prune_at = 0.0

    def link(self, database: str, team: str) -> TeamLink:
        """Raises StateError if the address is unfit, or the driver is missing."""
        try:
            from gatekeeper.store.team.link import TeamLink
        except ImportError:
            raise missing_extra("a policy with `team`", "team") from None
        with self._lock:
            if (database, team) not in self._links:
                self._links[database, team] = TeamLink(self.ledger, database, team)
            return self._links[database, team]

    def fetch_holds(self, layers: Sequence[Layer], env: Mapping[str, str]) -> None:
        """Bring the holds of these layers' teams, and all shared ones in the ledger, up to date."""
        places: dict[tuple[str, str], list[Layer]] = {}
        for layer in layers:
            if team := layer.policy.team:
                places.setdefault((env.get(DATABASE, ""), team.name), []).append(layer)
        with self.ledger.open() as local:
            for hold in (each for each in local.holds() if each.team):
                places.setdefault((hold.database, hold.team), [])
        for place, own in places.items():
            with self.link(*place).open(own):
                pass

    def send(self, *, patiently: bool = True) -> StateError | None:
        """Tell each team what it has not heard yet. Returns why one of them could not be told."""
        self.ledger.has_unsent, fault = False, None
        records = unsent.records(self.ledger.peek(unsent.SESSION).notes).values()
        for place in sorted({(each.database, each.team) for each in records}):
            try:
                link = self.link(*place)
                if link.store.connection.is_slow and not patiently:
                    raise StateError("the team's database is slow")
                link.send()
            except StateError as error:
                fault = error
        return fault

    def keep_up(self) -> None:
        """Renew leases, send news and close idle connections, for as long as there are any."""
        with self._lock, suppress(RuntimeError):  # with no thread, leases run out, which is safe
            self._is_stirred = True
            if self._thread is None and not self._closed.is_set():
                thread = threading.Thread(target=self._work, daemon=True)
                thread.start()
                self._thread = thread

    def close(self) -> None:
        self._closed.set()
        if thread := self._thread:
            thread.join()
        for link in list(self._links.values()):
            link.store.close()

    def _work(self) -> None:
        try:
            while not self._closed.wait(_TICK):
                self._is_stirred, is_done = False, False
                with suppress(StateError):
                    is_done = self._round()
                with self._lock:
                    if is_done and not self._is_stirred:
                        self._thread = None
                        return
        except Exception:
            self._thread = None
            raise

    def _round(self) -> bool:
        """Returns whether nothing is left to do."""
        with self.ledger.open() as local:
            running = [each for each in local.running(None) if each.team and each.holdable]
            self.ledger.settle(local, running, fate_of_abandoned)
        running = [each for each in running if not fate_of_abandoned(each, local.now - each.at)]
        fault = self.send()
        for place in {(each.database, each.team) for each in running}:
            with suppress(StateError):
                link = self.link(*place)
                link.renew(list(filter(link.has, running)), local.now)
        in_use = [e for e in list(self._links.values()) if not e.store.connection.close_if_idle()]
        if in_use and time.monotonic() > self._prune_at:
            self._prune_at = time.monotonic() + _PRUNE_SECONDS
            for link in in_use:
                with link.transaction(["pruning"]) as shared:
                    self._prune_at = 0.0 if shared.prune() else self._prune_at
        return not (running or fault or in_use)
