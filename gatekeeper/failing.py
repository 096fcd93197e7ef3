"""The answer to an event when there can be no decision. It restricts, but never blocks a prompt."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress

from gatekeeper.core import events, names
from gatekeeper.core.after_call import failure_signal, unreadable
from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.decision import Decision, Details
from gatekeeper.core.events import BadEvent, CallEnded, Event
from gatekeeper.core.patterns import RunawayPattern
from gatekeeper.core.policies import Policies
from gatekeeper.core.verdicts import Finding, Stage, Verdict
from gatekeeper.folders import StateError
from gatekeeper.store.markers import Markers


def answer_fault(
    event: Event,
    error: Exception,
    markers: Markers,
    policies: Policies | None,
    *,
    withholds: bool = False,
) -> Decision:
    """Also leaves the markers from which the store learns later what it has missed.

    With `withholds`, the result goes even if no contract checks it: it could not be masked.
    """
    cause, decision = _cause(error), Decision(details=Details(error=type(error).__name__))
    endings = _endings(event, policies)
    for call, ending in endings.items():
        markers.set_unclosed(event.session, call, ending)
    match event:
        case events.CallProposed():
            text = f"Nothing ran. The gate could not decide: {cause}. Tell the user."
            decision.findings.append(Finding(Stage.POLICY, Verdict.DENY, "gate_error", text))
        case CallEnded(outcome=events.Returned() | events.Deferred()) if (
            withholds or markers.is_checked(event.call.tool)
        ):
            decision.findings, decision.result = [unreadable(cause)], []
        case CallEnded() if event.call.server and Signal.LOST in endings.values():
            text = (
                f"The gate could not record how this call ended: {cause}. If it was a change, it "
                "may or may not have taken effect, so do not resend it. Tell the user."
            )
            decision.findings.append(Finding(Stage.RESULT, Verdict.NOTE, "outcome_unknown", text))
        case events.PromptSubmitted():
            markers.set_missed(event.session)
            decision.notices.append(f"gatekeeper: {cause}.")
    return decision


def _endings(event: Event, policies: Policies | None) -> Mapping[str, Signal]:
    """How the calls of an event ended, as far as that can be told without judging it."""
    if isinstance(event, events.ResultsSeen):
        return event.endings
    if not isinstance(event, CallEnded) or not event.call.id:
        return {}
    outcome, signal = event.outcome, Signal.LOST
    if isinstance(outcome, events.Skipped):
        signal = Signal.SKIPPED
    elif policies and not any(layer.broken for layer in policies.layers):
        contracts = (names.resolve(each.policy, event.call).contract for each in policies.layers)
        known = [each for each in contracts if each]
        if isinstance(outcome, events.Returned) and not any(each.failed_when for each in known):
            signal = Signal.RESULT
        elif isinstance(outcome, events.Failed) and not any(e.unknown_errors for e in known):
            signal = failure_signal(outcome.error, None)
    return {event.call.id: signal}


def _cause(error: Exception) -> str:
    if isinstance(error, BadEvent | StateError | RunawayPattern):
        return str(error)
    if isinstance(error, RecursionError):
        return "the call is nested too deeply"
    if isinstance(error, MemoryError):
        return "it ran out of memory"
    if isinstance(error, ImportError):
        return "its installation is incomplete or has just changed. If this recurs, reinstall it"
    if isinstance(error, OSError):
        return f"{error.strerror}. Check the disk, and run `gatekeeper doctor`"
    # The exception's own text may quote the call, so only its kind and its place are kept.
    with suppress(OSError):
        print(*traceback.format_tb(error.__traceback__), type(error), sep="", file=sys.stderr)
    return "it met a fault of its own. Run `gatekeeper doctor`, and report it as a bug"
