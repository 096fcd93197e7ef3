"""What is remembered of a call that a rule offers to an action, until its tool has run."""

from __future__ import annotations

from collections.abc import Iterable

from gatekeeper.core import names
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Call, CallEnded, Returned
from gatekeeper.core.hosts import url_host
from gatekeeper.core.matching import values_at
from gatekeeper.core.memory import Memory
from gatekeeper.core.model import Rule
from gatekeeper.core.policies import Policies
from gatekeeper.core.state import Snapshot
from gatekeeper.core.verdicts import Verdict

OFFER = "offer"  # a note for each such call: its digest, and whether the user was asked
WAITING = "waiting"  # one for each rule whose action wants the call again after its tool


def waiting_key(call: Call, rule: Rule) -> str:
    return f"{WAITING}:{call.id}:{rule.id}"


def fetched_key(snapshot: Snapshot, mode: str, host: str) -> str:
    """What needed no prompt in one permission mode may need one in another."""
    return "fetched:" + snapshot.digest(f"{mode} {host}")


def note_offer(memory: Memory, call: Call, decision: Decision) -> None:
    if not decision.actions:
        return
    key, is_asked = f"{OFFER}:{call.id}", decision.verdict is Verdict.ASK
    if memory.notes.get(key) is None:
        digest = memory.digest(names.identity(call.tool, call))
        memory.notes.set(key, {"call": digest, "asked": is_asked})
    for rule in decision.actions if is_asked else ():  # the user comes first
        memory.notes.set(waiting_key(call, rule), True)


def note_prompt(memory: Memory, call: Call) -> None:
    for key, offer in memory.notes.of_kind(OFFER):
        if offer["call"] == memory.digest(names.identity(call.tool, call)):
            memory.notes.set(key, offer | {"asked": True})


def due_after(policies: Policies, memory: Memory, event: CallEnded) -> list[Rule]:
    """The rules whose actions wait for this result. Notes the hosts that needed no prompt."""
    call = event.call
    offer = memory.notes.get(f"{OFFER}:{call.id}")
    if offer is None or not isinstance(event.outcome, Returned):
        return []
    own = policies.builtin(call.tool)
    urls = (url for name in (own.urls if own else ()) for url in values_at(call.args, name))
    for host in () if offer["asked"] else filter(None, map(url_host, map(str, urls))):
        memory.notes.set(fetched_key(memory.snapshot, event.mode, host), True)
    rules = policies.action_rules(call.tool)
    return [rule for rule in rules if memory.notes.get(waiting_key(call, rule))]


def forget(memory: Memory, calls: Iterable[str]) -> None:
    for call in calls:
        if memory.notes.get(f"{OFFER}:{call}") is not None:
            memory.notes.drop(f"{OFFER}:{call}")
            for key, _ in memory.notes.of_kind(f"{WAITING}:{call}"):
                memory.notes.drop(key)
