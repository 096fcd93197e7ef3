"""Approvals and the pause, as notes. No host reports a yes: a call that was asked about ran."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from gatekeeper.core.approvals.things import Key, Thing
from gatekeeper.core.context import CallContext
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Call, CallEnded, Skipped
from gatekeeper.core.memory import Memory
from gatekeeper.core.model import Rule
from gatekeeper.core.verdicts import Verdict

ASKED = "asked"  # a note for each open question, with the approvals that a yes gives
APPROVED = "approved"  # one for each approval, named by a digest of its rule and thing
PAUSE = "pause:questions"  # shared by all conversations: when it began, and when it ends


def digests(context: CallContext, rule: Rule, keys: Iterable[Key]) -> tuple[str, ...]:
    """What ran under a policy in monitor mode was never approved, so that has keys of its own."""
    layer, memory = context.layer, context.memory
    return tuple(memory.digest(ascii((layer.key, layer.monitor, rule.id, key))) for key in keys)


def is_approved(context: CallContext, rule: Rule, thing: Thing | None) -> bool:
    needs = digests(context, rule, thing.needs) if thing else ()
    return any(context.memory.notes.get(f"{APPROVED}:{each}") for each in needs)


def note_question(memory: Memory, call: Call, decision: Decision, grants: list[str]) -> None:
    """Of a call that may now run. One that needs no question gives its approvals at once."""
    asks = [each for each in decision.findings if each.verdict is Verdict.ASK]
    if not asks:
        _approve(memory, grants)
    elif grants or decision.verdict is Verdict.ASK:
        is_put = decision.verdict is Verdict.ASK
        memory.notes.set(f"{ASKED}:{call.id}", {"grants": grants, "put": is_put})
        decision.awaits_end = True


def note_ending(memory: Memory, event: CallEnded, decision: Decision) -> None:
    """A call that failed was approved all the same."""
    if (question := memory.notes.get(f"{ASKED}:{event.call.id}")) is None:
        return
    forget_questions(memory, [event.call.id])
    if not isinstance(event.outcome, Skipped):
        decision.details.approved = question["put"] or None
        _approve(memory, question["grants"])


def _approve(memory: Memory, keys: Iterable[str]) -> None:
    for key in keys:
        memory.notes.set(f"{APPROVED}:{key}", True)


def forget_questions(memory: Memory, calls: Iterable[str]) -> None:
    for call in calls:
        memory.notes.drop(f"{ASKED}:{call}")


def pause_left(notes: Mapping[str, Any], now: float) -> float:
    """In seconds. A clock that is set back before its start ends the pause."""
    start, end = notes.get(PAUSE) or (0.0, 0.0)
    return float(end - now) if start <= now < end else 0.0
