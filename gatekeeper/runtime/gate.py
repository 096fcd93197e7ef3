"""The gate: one event in, one decision out. The hook, dry runs, tests and replay all come here."""

from __future__ import annotations

import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gatekeeper.claude import events, outcomes
from gatekeeper.claude.events import BadEvent, HookEvent
from gatekeeper.core.after import unreadable
from gatekeeper.core.patterns import RunawayPattern
from gatekeeper.core.verdicts import Decision, Finding, Stage, Verdict
from gatekeeper.runtime import admission, closing, conversation
from gatekeeper.runtime.audit import AuditLog
from gatekeeper.runtime.client.gatekeeper_rescue import field_in
from gatekeeper.runtime.folders import StateError
from gatekeeper.runtime.ledger import Ledger
from gatekeeper.runtime.markers import Markers
from gatekeeper.runtime.scene import Invocation, Scenes
from gatekeeper.runtime.turn import Turn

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


def unread(raw: bytes, name: str | None) -> HookEvent:
    """The little that can be told of an event that is not going to be parsed."""
    found = {field: field_in(raw, field) for field in ("tool_name", "session_id", "tool_use_id")}
    return HookEvent(name or field_in(raw, "hook_event_name") or events.PRE_TOOL_USE, found)


def _no_client() -> None:
    """Nobody is waiting with a deadline."""


class Gate:
    """With no state folder it is a dry run: it keeps state in memory and runs no action."""

    def __init__(self, folder: Path | None, clock: Callable[[], float] = time.time) -> None:
        self.live, self.clock = folder is not None, clock
        self.scenes = Scenes(frozen=not self.live)
        self.ledger, self.markers = Ledger(folder), Markers(folder)
        self.audit = AuditLog(folder) if folder else None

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
        except BadEvent as error:
            event = unread(raw, name)
            return event, self._logged(event, self.failed(event, error), None)
        return event, self.handle(event, invocation, ask_for_time)

    def handle(
        self,
        event: HookEvent,
        invocation: Invocation,
        ask_for_time: Callable[[], None] = _no_client,
    ) -> Decision:
        """Never raises: whatever goes wrong restricts the call."""
        if (handler := HANDLERS.get(event.name)) is None:
            return Decision()
        digest = None
        try:
            scene = self.scenes.get(invocation, event.text("cwd"))
            digest, env, now = scene.digest, invocation.env, self.clock()
            turn = Turn(event, env, scene, self.ledger, self.markers, now, self.live, ask_for_time)
            decision = handler(turn)
        except Exception as error:
            decision = self.failed(event, error)
        return self._logged(event, decision, digest)

    def _logged(self, event: HookEvent, decision: Decision, digest: str | None) -> Decision:
        is_call = event.name in events.BEFORE_A_CALL
        if self.audit and (is_call or decision.findings or decision.facts):
            try:
                self.audit.record(event, decision, digest)
            except (StateError, ValueError, RecursionError) as error:
                if is_call and not decision.verdict.refuses:  # no call runs without its record
                    return self.failed(event, error)
        return decision

    def failed(self, event: HookEvent, error: Exception) -> Decision:
        """The answer when there can be no decision. It never blocks a prompt."""
        cause, facts = _cause(error), {"error": type(error).__name__}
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
        return Decision(facts=facts)

    def prune(self) -> bool:
        """Drop some old state. Returns whether there may be more to drop."""
        self.markers.prune()
        if not (path := self.ledger.database.path) or not path.exists():
            return False
        with suppress(StateError), self.ledger.open("", self.clock()) as page:
            return page.prune() > 0
        return False


def _cause(error: Exception) -> str:
    if isinstance(error, BadEvent | StateError | RunawayPattern):
        return str(error)
    if isinstance(error, RecursionError):
        return "the call is nested too deeply"
    if isinstance(error, MemoryError):
        return "it ran out of memory"
    if isinstance(error, OSError):
        return f"{error.strerror}. Check the disk, and run `gatekeeper doctor`"
    # The exception's own text may quote the call, so only its kind and its place are kept.
    with suppress(OSError):
        print(*traceback.format_tb(error.__traceback__), type(error), sep="", file=sys.stderr)
    return "it met a fault of its own. Run `gatekeeper doctor`, and report it as a bug"
