"""The lines of a Claude Code transcript, as the few steps that a gate cares about.

The format is not documented and changes between releases, so a line that is not understood is
passed over. Any bytes may be given.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from gatekeeper.host import ReadStats
from gatekeeper.hosts.claude.transcripts import folders_in
from gatekeeper.hosts.reading import text_at
from gatekeeper.store.audit import moment

Json = dict[str, Any]

LONGEST_LINE = 64 * 1024 * 1024
_CHUNK = 128 * 1024
# Most of a transcript's bytes are in lines of other types, which are never parsed.
_WANTED = re.compile(
    rb'"type": ?"(?:user|assistant|permission-mode|queued_command|hook_additional_context)"'
    rb"|additionalWorkingDirectories|as a working directory"
)
_RENAMED = {"Task": "Agent"}  # the model may use the old name; hooks get the new one
_INTERRUPTED = "[Request interrupted by user"
# What the client writes in the user's name. A command that it runs itself starts with its name.
_NOT_TYPED = (
    _INTERRUPTED, "<local-command-", "<command-name>", "<bash-", "<system-reminder>", "<ide_"
)  # fmt: skip
_MCP_TASK = re.compile(r"<task-notification>.{0,200}?<summary>MCP task ", re.DOTALL)
_COMMAND = re.compile(r"<command-(name|args)>(.*?)(?:</command-\1>|\Z)", re.DOTALL)
_REFUSALS = ("PreToolUse:", "gatekeeper ", "Permission to use", "The user ", "Claude requested")
_ADDED = re.compile(r"<local-command-stdout>Added (/.+?) as a working directory")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_WITHHELD = re.compile(r"gatekeeper withhold \[(\w+)\]: (.*)")


class HowItEnded(Enum):
    RETURNED = auto()
    FAILED = auto()
    REFUSED = auto()  # by a hook, a rule or the user
    STOPPED = auto()  # while it ran
    INVALID = auto()  # the client rejected it before any hook


class TypedPrompt(NamedTuple):
    text: str


class Said(NamedTuple):
    message: str  # the id of the assistant's message
    text: str


class ToolUse(NamedTuple):
    message: str
    id: str
    tool: str
    args: Json


class ToolResult(NamedTuple):
    id: str
    ending: HowItEnded
    response: Any  # as the hook got it, if the transcript has that; else as the model did
    text: str
    asked: bool  # the user answered a prompt about it


class Withheld(NamedTuple):
    """A gate removed something from this call's result, so the transcript lacks it."""

    id: str
    code: str
    text: str


class Mode(NamedTuple):
    name: str


class AddedFolder(NamedTuple):
    path: str


Step = TypedPrompt | Said | ToolUse | ToolResult | Withheld | Mode | AddedFolder


class TranscriptEntry(NamedTuple):
    step: Step
    at: float  # never before the entry above it
    uuid: str  # a resumed or forked conversation copies this with the line
    cwd: str
    branch: str = ""


def entries(path: Path, reading: ReadStats) -> Iterator[TranscriptEntry]:
    at, cwd = 0.0, ""
    for number, line in enumerate(_lines(path, reading)):
        if not _WANTED.search(line):
            reading.damaged_lines += line.rstrip()[-1:] not in b"}"
            continue
        try:
            row = json.loads(line.decode("utf-8-sig", "replace"))
            steps = list(_steps(row))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            reading.damaged_lines += 1
            continue
        at = max(at, moment(row.get("timestamp")))
        cwd = folder if _is_folder(folder := row.get("cwd")) else cwd
        uuid = text_at(row, "uuid") or f"{path}:{number}"
        for step in steps:
            yield TranscriptEntry(step, at, uuid, cwd, text_at(row, "gitBranch"))


def _is_folder(value: object) -> bool:
    return isinstance(value, str) and value.startswith("/") and value.isprintable()


def _lines(path: Path, reading: ReadStats) -> Iterator[bytes]:
    """The file is closed between chunks, since thousands of conversations may be under way."""
    offset, is_cut = 0, False
    while True:
        try:
            with path.open("rb") as file:
                file.seek(offset)
                chunk = file.read(_CHUNK) + file.readline(LONGEST_LINE)
        except OSError:
            reading.unreadable_files += 1
            return
        if not chunk:
            return
        offset, reading.size = offset + len(chunk), reading.size + len(chunk)
        yield from chunk.split(b"\n")[is_cut:]  # the start of an overlong line counts as damaged
        is_cut = not chunk.endswith(b"\n")


def _steps(row: Json) -> Iterator[Step]:
    if mode := text_at(row, "permissionMode"):
        yield Mode(mode)
    match row["type"]:
        case "assistant":
            yield from _assistant(row["message"])
        case "user":
            yield from _user(row)
        case "system":
            yield from _added(text_at(row, "content"))
        case "attachment":
            yield from _attachment(row["attachment"])


def _assistant(message: Json) -> Iterator[Step]:
    own = text_at(message, "id")
    for block in _blocks(message["content"]):
        if block.get("type") != "tool_use":
            yield Said(own, text_at(block, "text"))
        elif (tool := text_at(block, "name")) and isinstance(block["input"], dict):
            yield ToolUse(own, text_at(block, "id"), _RENAMED.get(tool, tool), block["input"])


def _user(row: Json) -> Iterator[Step]:
    blocks = _blocks(row["message"]["content"])
    if results := [block for block in blocks if block.get("type") == "tool_result"]:
        for block in results:
            yield (result := _result(row, block, is_alone=len(results) == 1))
            yield from _withheld(result.id, result.text)
    elif not (row.get("isCompactSummary") or row.get("isSidechain")):
        yield from _added(_text(blocks))
        yield from _prompt(row, blocks)


def _added(text: str) -> Iterator[AddedFolder]:
    """What `/add-dir` answered. Older clients record nothing else of it."""
    if (found := _ADDED.match(_COLOUR.sub("", text[:5000]))) and _is_folder(found[1]):
        yield AddedFolder(found[1])


def _attachment(attachment: Json) -> Iterator[Step]:
    kind = attachment["type"]
    if kind == "queued_command":  # it came during a turn
        is_typed = attachment.get("commandMode", "prompt") == "prompt"
        if is_typed or _MCP_TASK.match(text_at(attachment, "prompt")):
            yield from _prompt(attachment, _blocks(attachment["prompt"]))
    elif kind == "environment":
        yield from map(AddedFolder, folders_in(attachment))
    elif kind == "hook_additional_context" and attachment.get("hookEvent") == "PostToolUse":
        for text in attachment["content"]:
            yield from _withheld(text_at(attachment, "toolUseID"), text)


def _prompt(row: Json, blocks: list[Json]) -> Iterator[TypedPrompt]:
    """A person's, or the end of an MCP call. A wake-up or a skill's text starts no request."""
    if _MCP_TASK.match(text := _text(blocks)):
        yield TypedPrompt(text)
        return
    if row.get("isMeta") or text_at(row, "origin", "kind") not in ("", "human"):
        return
    typed = [block for block in blocks if not text_at(block, "text").startswith(_NOT_TYPED)]
    text = _text(typed)
    if text.startswith("<command-message>"):  # the hook got it as it was typed
        parts = dict(_COMMAND.findall(text))
        text = f"{parts.get('name', '')} {parts.get('args', '')}".strip()
    if typed and not text.lstrip().startswith("<task-notification>"):
        yield TypedPrompt(text)


def _result(row: Json, block: Json, *, is_alone: bool) -> ToolResult:
    response = block.get("content") or []
    text, whole = _text(_blocks(response)), row.get("toolUseResult")
    ending = _failure(row, text) if block.get("is_error") else HowItEnded.RETURNED
    is_shortened = text.startswith("<persisted-output>")
    if (
        whole
        and is_alone
        and ending is HowItEnded.RETURNED
        and (is_shortened or isinstance(whole, dict))
    ):
        response = whole
    asked = text_at(row, "permissionDecision", "source").startswith("user")
    return ToolResult(text_at(block, "tool_use_id"), ending, response, text, asked)


def _failure(row: Json, text: str) -> HowItEnded:
    """Newer clients say how a call ended. For older ones only the wording tells."""
    if row.get("toolCallEnded") == "stopped_during_run" or text.startswith(_INTERRUPTED):
        return HowItEnded.STOPPED
    if decision := text_at(row, "permissionDecision", "decision"):
        return HowItEnded.FAILED if decision == "accept" else HowItEnded.REFUSED
    if text.startswith("<tool_use_error>"):
        return HowItEnded.INVALID
    is_refused = row.get("toolDenialKind") or text.startswith(_REFUSALS)
    return HowItEnded.REFUSED if is_refused else HowItEnded.FAILED


def _withheld(call_id: str, text: str) -> Iterator[Withheld]:
    if found := _WITHHELD.match(text):
        yield Withheld(call_id, found[1], found[2])


def _blocks(content: Any) -> list[Json]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)]


def _text(blocks: list[Json]) -> str:
    return "\n".join(filter(None, (text_at(block, "text") for block in blocks)))
