"""Turns one agent's transcript back into the hook events that Claude Code would have sent."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gatekeeper.hosts.claude.entries import Ending, Entry, Mode, Prompt, Result, Said, Use, Withheld
from gatekeeper.hosts.claude.events import POST_TOOL_USE, PRE_TOOL_USE

BATCH = "PostToolBatch"
REFUSAL = "PreToolUse: refused"  # in place of a refusal's own words, which may be anything
MODE = "PermissionMode"  # no hook event: it sets the mode of the events after it


class Told(NamedTuple):
    at: float
    name: str
    fields: dict[str, Any]
    key: str  # the same in every copy of the transcript
    said: str = ""
    withheld: Withheld | None = None


@dataclass
class _Call:
    entry: Entry
    use: Use
    said: str
    result: Result | None = None
    ended: Entry | None = None
    withheld: Withheld | None = None

    @property
    def fields(self) -> dict[str, Any]:
        use = self.use
        return {"tool_name": use.tool, "tool_input": use.args, "tool_use_id": use.id}

    @property
    def key(self) -> str:
        return f"{self.entry.uuid}/{self.use.id}"

    @property
    def ending(self) -> Ending | None:
        return self.result.ending if self.result else None


@dataclass
class _Batch:
    """The calls of one assistant message. Only its result shows if a call reached the hooks."""

    message: str = ""
    said: str = ""
    calls: dict[str, _Call] = field(default_factory=dict)

    def add(self, entry: Entry) -> None:
        match step := entry.step:
            case Said() if step.text.strip():
                self.said = step.text
            case Use():
                self.calls.setdefault(step.id, _Call(entry, step, self.said))
            case Result() if call := self.calls.get(step.id):
                call.result, call.ended = step, entry
            case Withheld() if call := self.calls.get(step.id):
                call.withheld = step

    def events(self) -> Iterator[Told]:
        """Calls run one after another, each in the folder that the one before it left."""
        calls = [call for call in self.calls.values() if call.ending is not Ending.INVALID]
        if not calls:
            return
        at, cwd, closed = 0.0, calls[0].entry.cwd, []
        for call in calls:
            at, fields = max(at, call.entry.at), call.fields | {"cwd": cwd}
            yield Told(at, PRE_TOOL_USE, fields, call.key, call.said)
            if call.result is None or call.ended is None:
                continue
            if call.result.asked:
                yield Told(at, "PermissionRequest", fields, call.key)
            at, cwd = max(at, call.ended.at), call.ended.cwd
            yield from _closing(call, call.result, at, fields | {"cwd": cwd})
            if call.ending is not Ending.STOPPED:
                response = REFUSAL if call.ending is Ending.REFUSED else call.result.response
                closed.append(call.fields | {"tool_response": response})
        if closed:
            yield Told(at, BATCH, {"cwd": cwd, "tool_calls": closed}, calls[0].key)
        if any(call.ending is Ending.STOPPED for call in calls):
            yield Told(at, "Interrupt", {"cwd": cwd, "reason": "stop"}, calls[0].key)


def _closing(call: _Call, result: Result, at: float, fields: dict[str, Any]) -> Iterator[Told]:
    if result.ending is Ending.RETURNED:
        fields["tool_response"] = result.response
        yield Told(at, POST_TOOL_USE, fields, call.key, withheld=call.withheld)
    elif result.ending is Ending.FAILED:
        yield Told(at, "PostToolUseFailure", fields | {"error": result.text}, call.key)


def retell(entries: Iterable[Entry], *, is_subagent: bool) -> Iterator[Told]:
    """The events in time order, without the fields that all of a conversation's events share."""
    batch = _Batch()
    waiting: list[Told] = []  # what came while the batch was open
    for entry in entries:
        step = entry.step
        if isinstance(step, Said | Use) and step.message != batch.message:
            yield from _in_order(batch, waiting)
            batch, waiting = _Batch(step.message), []
        if isinstance(step, Prompt) and not is_subagent:
            fields = {"cwd": entry.cwd, "prompt": step.text, "prompt_id": entry.uuid}
            waiting.append(Told(entry.at, "UserPromptSubmit", fields, entry.uuid))
        elif isinstance(step, Mode) and not is_subagent:
            waiting.append(Told(entry.at, MODE, {"cwd": entry.cwd, "mode": step.name}, entry.uuid))
        else:
            batch.add(entry)
    yield from _in_order(batch, waiting)


def _in_order(batch: _Batch, waiting: list[Told]) -> list[Told]:
    return sorted([*batch.events(), *waiting], key=lambda told: told.at)
