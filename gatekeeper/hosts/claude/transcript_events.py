"""Turns one agent's transcript back into the events that the gate would have been given."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gatekeeper.core import events
from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.verdicts import Finding, Stage, Verdict
from gatekeeper.host import TimedEvent
from gatekeeper.hosts.claude import outcomes
from gatekeeper.hosts.claude.entries import (
    AddedFolder,
    HowItEnded,
    Mode,
    Said,
    ToolResult,
    ToolUse,
    TranscriptEntry,
    TypedPrompt,
    Withheld,
)
from gatekeeper.hosts.claude.events import prompt_event
from gatekeeper.hosts.claude.host import HOST
from gatekeeper.hosts.reading import text_at

_SIGNALS = {
    HowItEnded.RETURNED: Signal.RESULT,
    HowItEnded.FAILED: Signal.ERROR,
    HowItEnded.REFUSED: Signal.SKIPPED,
}


@dataclass
class _RecordedCall:
    entry: TranscriptEntry
    use: ToolUse
    said: str
    result: ToolResult | None = None
    ended: TranscriptEntry | None = None
    withheld: Withheld | None = None

    @property
    def key(self) -> str:
        return f"{self.entry.uuid}/{self.use.id}"

    @property
    def made(self) -> tuple[str, ...]:
        response = self.result.response if self.result else None
        return (text_at(response, "filePath"),) if text_at(response, "type") == "create" else ()

    @property
    def ending(self) -> HowItEnded | None:
        return self.result.ending if self.result else None


@dataclass
class _Batch:
    """The calls of one assistant message. Only its result shows if a call reached the hooks."""

    message: str = ""
    said: str = ""
    calls: dict[str, _RecordedCall] = field(default_factory=dict)

    def add(self, entry: TranscriptEntry) -> None:
        match step := entry.step:
            case Said() if step.text.strip():
                self.said = step.text
            case ToolUse():
                self.calls.setdefault(step.id, _RecordedCall(entry, step, self.said))
            case ToolResult() if call := self.calls.get(step.id):
                call.result, call.ended = step, entry
            case Withheld() if call := self.calls.get(step.id):
                call.withheld = step

    def events(self, origin: Mapping[str, Any], transcript: str) -> Iterator[TimedEvent]:
        """Calls run one after another, each in the folder that the one before it left."""
        calls = [call for call in self.calls.values() if call.ending is not HowItEnded.INVALID]
        if not calls:
            return
        at, cwd, endings = 0.0, calls[0].entry.cwd, {}
        for each in calls:
            at, call = max(at, each.entry.at), HOST.call(each.use.id, each.use.tool, each.use.args)
            call = replace(call, reason=call.reason or each.said or None)
            proposed = events.CallProposed(**origin, cwd=cwd, call=call)
            yield TimedEvent(at, proposed, each.key, branch=each.entry.branch, new_files=each.made)
            if (result := each.result) is None or each.ended is None:
                continue
            if result.asked:
                yield TimedEvent(at, events.UserAsked(**origin, cwd=cwd, call=call), each.key)
            at, cwd = max(at, each.ended.at), each.ended.cwd
            if outcome := _outcome(call.tool, result, transcript):
                event = events.CallEnded(**origin, cwd=cwd, call=call, outcome=outcome)
                is_incomplete = outcomes.is_incomplete(result.response, transcript)
                yield TimedEvent(at, event, each.key, "", _finding(each.withheld), is_incomplete)
            if result.ending in _SIGNALS:
                endings[call.id] = _SIGNALS[result.ending]
        if endings:
            yield TimedEvent(
                at, events.ResultsSeen(**origin, cwd=cwd, endings=endings), calls[0].key
            )
        if any(call.ending is HowItEnded.STOPPED for call in calls):
            yield TimedEvent(at, events.Interrupted(**origin, cwd=cwd), calls[0].key)


def _outcome(tool: str, result: ToolResult, transcript: str) -> events.Outcome | None:
    if result.ending is HowItEnded.RETURNED:
        return outcomes.success(tool, result.response, transcript)
    return outcomes.failure(result.text) if result.ending is HowItEnded.FAILED else None


def _finding(withheld: Withheld | None) -> Finding | None:
    return withheld and Finding(Stage.RESULT, Verdict.WITHHOLD, withheld.code, withheld.text)


def transcript_events(
    entries: Iterable[TranscriptEntry], origin: dict[str, Any], transcript: str
) -> Iterator[TimedEvent]:
    """The events in time order. `origin` has the fields that they all share."""
    batch, is_main = _Batch(), not origin.get("agent_id")
    waiting: list[TimedEvent] = []  # what came while the batch was open
    mode = "default"

    def in_order() -> list[TimedEvent]:
        return sorted([*batch.events(origin, transcript), *waiting], key=lambda each: each.at)

    for entry in entries:
        step = entry.step
        if isinstance(step, Said | ToolUse) and step.message != batch.message:
            yield from in_order()
            batch, waiting, origin = _Batch(step.message), [], origin | {"mode": mode}
        if isinstance(step, TypedPrompt) and is_main:
            if event := prompt_event(step.text, entry.uuid, origin | {"cwd": entry.cwd}):
                waiting.append(TimedEvent(entry.at, event, entry.uuid))
        elif isinstance(step, AddedFolder):
            added = events.FolderAdded(**origin | {"cwd": entry.cwd}, path=step.path)
            waiting.append(TimedEvent(entry.at, added, f"{origin['session']} {step.path}"))
        elif isinstance(step, Mode):
            mode = step.name
        else:
            batch.add(entry)
    yield from in_order()
