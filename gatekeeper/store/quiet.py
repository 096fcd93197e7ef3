"""While a conversation is quiet, the hooks that only close a call do not ask the gate."""

from __future__ import annotations

import threading

from gatekeeper.core import events
from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.core.decision import Decision
from gatekeeper.core.verdicts import Verdict
from gatekeeper.store.markers import Markers

_MOST_CONVERSATIONS = 256


class Quiet:
    """A conversation is quiet at its start, and again whenever its calls have all simply returned.

    After anything else, such as a question or a failure, and after a restart, it stays loud.
    """

    def __init__(self, markers: Markers) -> None:
        self._markers = markers
        self._awaited: dict[str, set[str] | None] = {}  # by conversation; None if it stays loud
        self._lock = threading.Lock()

    def before_reply(self, event: events.Event, decision: Decision) -> None:
        session = event.session
        if isinstance(event, events.ConversationStarted) and not event.is_resumed:
            self._markers.prune()
            with self._lock:
                if session not in self._awaited:  # a start that nobody waited for may come late
                    self._markers.set_quiet(session)
        elif decision.awaits_end:
            with self._lock:
                calls = self._awaited.pop(session, None)
                if self._markers.clear_quiet(session):
                    calls = set()
                is_plain = decision.verdict in (Verdict.PASS, Verdict.ALLOW) and not (
                    decision.checks_result or decision.actions or decision.details.purposes
                )
                if calls is not None and is_plain and isinstance(event, events.CallProposed):
                    self._awaited[session] = calls | {event.call.id}
                else:
                    self._awaited[session] = None
                if len(self._awaited) > _MOST_CONVERSATIONS:
                    del self._awaited[next(iter(self._awaited))]

    def after(self, event: events.Event, decision: Decision) -> None:
        """The decision is stored."""
        if not isinstance(event, events.CallEnded) or decision.details.state != Phase.RETURNED:
            return
        with self._lock:
            calls = self._awaited.get(event.session)
            if calls and event.call.id in calls and not decision.would_be.verdict:
                calls.remove(event.call.id)
                if not calls:
                    self._markers.set_quiet(event.session)
