"""The gate: one event in, one decision out. The hook, dry runs, tests and replay all come here."""

from __future__ import annotations

import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gatekeeper.core.after import unreadable
from gatekeeper.core.lifecycle import Signal
from gatekeeper.core.patterns import RunawayPattern
from gatekeeper.core.verdicts import Decision, Finding, Stage, Verdict
from gatekeeper.folders import StateError
from gatekeeper.hosts.claude import events, outcomes
from gatekeeper.hosts.claude.client.last_resort import field_in
from gatekeeper.hosts.claude.events import BadEvent, HookEvent
from gatekeeper.hosts.claude.tools import own_tools
from gatekeeper.runtime import admission, closing, conversation
from gatekeeper.runtime.scene import Invocation, Scene, Scenes
from gatekeeper.runtime.turn import Turn
from gatekeeper.store.sqlite.ledger import Ledger

# Every event that the gate needs; `install` registers these and no others.
HANDLERS: dict[str, Callable[[Turn], Decision]] = {
    "SessionStart": conversation.session_started,
    "UserPromptSubmit": conversation.prompt_submitted,
    "SubagentStart": conversation.brief_agent,
    "ConfigChange": conversation.config_changed,
    events.PRE_TOOL_USE: admission.before_call,
    events.PRE_SKILL_COMMAND: admission.before_call,
    "PermissionRequest": closing.permission_requested,
    events.POST_TOOL_USE: closing.after_call,
    "PostToolUseFailure": closing.after_call,
    "PostToolBatch": closing.batch_ended,
    "Interrupt": closing.interrupted,
    "SessionEnd": closing.lapse,
}


_CLOSING = (events.POST_TOOL_USE, "PostToolUseFailure")


def unread(raw: bytes, name: str | None) -> HookEvent:
    """The little that can be told of an event that is not going to be parsed."""
    found = {field: field_in(raw, field) for field in ("tool_name", "session_id", "tool_use_id")}
    return HookEvent(name or field_in(raw, "hook_event_name") or events.PRE_TOOL_USE, found)


def _no_client() -> None:
    """Nobody is waiting with a deadline."""


class Gate:
    """With no state folder it is a dry run: it keeps state in memory and runs no action.

    Unless it is given a `clock`, a live gate goes by the ledger's own.
    """

    def __init__(self, folder: Path | None, clock: Callable[[], float] | None = None) -> None:
        self.live, self.clock = folder is not None, clock or time.time
        self.scenes = Scenes(frozen=not self.live)
        self.ledger = Ledger(folder, steady=clock is None)
        self.markers, self.audit = self.ledger.markers, self.ledger.audit
        self.is_impaired = False  # an import failed, so only a new process can be relied on

    def receive(
        self,
        raw: bytes,
        name: str | None,
        invocation: Invocation,
        ask_for_time: Callable[[], None] = _no_client,
    ) -> tuple[HookEvent, Decision]:
        """Like `handle`, for an event as its bytes."""
        try:
            event = events.read_event(raw, name)
        except (BadEvent, MemoryError) as error:
            return self.refuse(raw, name, error)
        return event, self.handle(event, invocation, ask_for_time)

    def refuse(self, raw: bytes, name: str | None, error: Exception) -> tuple[HookEvent, Decision]:
        """The answer to an event that cannot be read."""
        event = unread(raw, name)
        return event, self.logged(event, self.failed(event, error))

    def handle(
        self,
        event: HookEvent,
        invocation: Invocation,
        ask_for_time: Callable[[], None] = _no_client,
    ) -> Decision:
        """Never raises: whatever goes wrong restricts the call."""
        if (handler := HANDLERS.get(event.name)) is None:
            return Decision()
        scene, ledger = None, self.ledger.for_event() if self.live else self.ledger
        try:
            _require_ids(event)
            scene = self.scenes.get(invocation, event.text("cwd")).for_tool(event.tool)
            env, now = invocation.env, self.clock()
            turn = Turn(event, env, scene, ledger, self.markers, now, self.live, ask_for_time)
            _require_contracts(turn)
            decision = handler(turn)
            decision.facts |= _changes(event, ledger)
            if event.name == "SessionStart":
                self.markers.prune()
        except Exception as error:
            decision = self.failed(event, error, scene)
        return self.logged(event, decision, scene.digest if scene else None)

    def logged(self, event: HookEvent, decision: Decision, digest: str | None = None) -> Decision:
        """The decision, once the audit log has it."""
        is_call = event.name in events.BEFORE_A_CALL
        if self.audit and (is_call or decision.findings or decision.facts):
            try:
                self.audit.record(event, decision, digest)
            except (StateError, ValueError, RecursionError) as error:
                if is_call and not decision.verdict.refuses:  # no call runs without its record
                    return self.failed(event, error)
            if self.audit.has_rotated():
                self.ledger.restate_holds(self.clock())
        return decision

    def failed(self, event: HookEvent, error: Exception, scene: Scene | None = None) -> Decision:
        """The answer when there can be no decision. It never blocks a prompt."""
        self.is_impaired |= isinstance(error, ImportError)
        cause, facts = _cause(error), {"error": type(error).__name__}
        endings = _endings(event, scene)
        for call, ending in endings.items():
            self.markers.set_unclosed(event.session, call, ending)
        if event.name in events.BEFORE_A_CALL:
            text = f"Nothing ran. The gate could not decide: {cause}. Tell the user."
            return Decision([Finding(Stage.POLICY, Verdict.DENY, "gate_error", text)], facts=facts)
        if event.name == events.POST_TOOL_USE and self.markers.is_checked(event.tool):
            if self.live and (saved := outcomes.SavedResult.named_by(event)):
                with suppress(OSError):
                    saved.path.unlink()
            return Decision([unreadable(cause)], result=[], facts=facts)
        if event.name == "UserPromptSubmit" and event.is_from_a_person:
            self.markers.set_missed(event.session)
            return Decision(notices=[f"gatekeeper: {cause}."], facts=facts)
        is_lost = event.name in _CLOSING and Signal.LOST in endings.values()
        if is_lost and event.tool and event.tool not in own_tools():
            text = (
                f"The gate could not record how this call ended: {cause}. If it was a change, it "
                "may or may not have taken effect, so do not resend it. Tell the user."
            )
            note = Finding(Stage.RESULT, Verdict.NOTE, "outcome_unknown", text)
            return Decision([note], facts=facts)
        return Decision(facts=facts)

    def prune(self) -> bool:
        """Drop some old state. Returns whether there may be more to drop."""
        if not (path := self.ledger.database.path) or not path.exists():
            return False
        with suppress(StateError), self.ledger.open("", self.clock()) as page:
            return page.prune() > 0
        return False


def _require_ids(event: HookEvent) -> None:
    """JSON can hold half a surrogate pair, but a key of the ledger cannot."""
    ids = [event.session, event.tool, event.text("tool_use_id")]
    ids += outcomes.batch_responses(event) if event.name == "PostToolBatch" else ()
    try:
        "".join(ids).encode()
    except UnicodeEncodeError:
        raise BadEvent("an id or a tool's name in the event is not valid Unicode") from None


def _require_contracts(turn: Turn) -> None:
    """Only its contract can say that an error is no plain failure but an unknown outcome."""
    is_failure = turn.event.name == "PostToolUseFailure" and turn.event.tool not in own_tools()
    if is_failure and any(layer.broken for layer in turn.scene.stateful):
        raise StateError("a policy is broken (run `gatekeeper validate`)")


def _changes(event: HookEvent, ledger: Ledger) -> dict[str, list[object]]:
    """For the audit log: the changes that may yet be held, and those that no longer can be."""
    names = ("closed", "holdable") if event.name == events.PRE_TOOL_USE else ("closed",)
    return {name: found for name, found in (ledger.facts or {}).items() if name in names}


def _endings(event: HookEvent, scene: Scene | None) -> dict[str, Signal]:
    """How the calls of an event ended, as far as that can be told without judging it."""
    if event.name == "PostToolBatch":
        responses = outcomes.batch_responses(event)
        return {call: outcomes.ending(response) for call, response in responses.items()}
    if event.name not in _CLOSING or not (call := event.text("tool_use_id")):
        return {}
    if scene is None or any(layer.broken for layer in scene.layers):
        return {call: Signal.LOST}
    contracts = filter(None, (layer.policy.contract(event.tool) for layer in scene.layers))
    doubtful = [contract for contract in contracts if contract.unknown_errors]
    if event.name == events.POST_TOOL_USE:
        return {call: Signal.LOST if any(each.failed_when for each in doubtful) else Signal.RESULT}
    return {call: Signal.LOST if doubtful or outcomes.failure(event).unknown else Signal.ERROR}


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
