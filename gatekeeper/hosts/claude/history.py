"""Finds Claude Code's transcripts, and merges them into one stream of hook events."""

from __future__ import annotations

import heapq
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gatekeeper.hosts.claude.entries import Reading, Withheld, entries, moment, text_at
from gatekeeper.hosts.claude.events import HookEvent
from gatekeeper.hosts.claude.retelling import MODE, Told, retell

_HEAD = 256 * 1024
_STAMP = re.compile(rb'"timestamp": ?"([0-9T:.Z+-]{10,40})"')
_SESSION = re.compile(rb'"sessionId": ?"([\w-]{1,100})"')
_COPIED = (b'"requestSessionId"', b'"forkedFrom"')
_AGENT = "agent-"


class Happening(NamedTuple):
    at: float
    event: HookEvent
    project: str  # where the conversation started
    withheld: Withheld | None = None  # what a gate took out of this result at the time


@dataclass
class Conversation:
    """A main transcript with those of its subagents."""

    path: Path  # of the main transcript, which need not be among the files
    files: list[Path] = field(default_factory=list)
    size: int = 0
    changed: float = 0.0


def find_conversations(paths: Iterable[Path]) -> list[Conversation]:
    """Those in the given files and folders."""
    found: dict[Path, Conversation] = {}
    for file in dict.fromkeys(file for path in paths for file in _transcripts(path.resolve())):
        with suppress(FileNotFoundError):  # Claude Code deletes old ones as it starts
            status, main = file.stat(), _main_transcript(file)
            conversation = found.setdefault(main, Conversation(main))
            conversation.files.append(file)
            conversation.size += status.st_size
            conversation.changed = max(conversation.changed, status.st_mtime)
    return [each for each in found.values() if each.size]


def _transcripts(path: Path) -> list[Path]:
    if path.is_dir():
        files = sorted(path.rglob("*.jsonl"))
    else:
        files = [path, *sorted((path.parent / path.stem / "subagents").rglob("*.jsonl"))]
    return [
        file
        for file in files
        if file.is_file() and (file.name.startswith(_AGENT) or not _owner(file))
    ]


def _owner(file: Path) -> Path | None:
    """The conversation's own folder, if the file lies in one."""
    nearest = file.parents[:3]  # a workflow's agents are two folders further down
    return next((each.parent for each in nearest if each.name == "subagents"), None)


def _main_transcript(file: Path) -> Path:
    if not file.name.startswith(_AGENT):
        return file
    if owner := _owner(file):
        return owner.parent / f"{owner.name}.jsonl"
    session = _SESSION.search(_head(file))  # older clients keep these beside the main one
    return file.with_name(f"{session[1].decode()}.jsonl") if session else file


def _head(file: Path) -> bytes:
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(_HEAD)
    return b""


def happenings(conversations: Iterable[Conversation], reading: Reading) -> Iterator[Happening]:
    """Every event once, in time order: windows and holds reach across conversations.

    A conversation is opened only when its time has come. Where a fork has copied an event, the
    original comes first and keeps it.
    """
    waiting = sorted(((_opening(each), n, each) for n, each in enumerate(conversations)))[::-1]
    heap: list[tuple[float, object, str, Happening, Iterator[tuple[str, Happening]]]] = []
    seen: set[int] = set()

    def advance(rank: object, stream: Iterator[tuple[str, Happening]]) -> None:
        if following := next(stream, None):
            heapq.heappush(heap, (following[1].at, rank, *following, stream))

    while waiting or heap:
        if waiting and (not heap or waiting[-1][0][0] <= heap[0][0]):
            (_, *age), number, conversation = waiting.pop()
            advance((*age, number), _events(conversation, reading))
            continue
        _, rank, key, happening, stream = heapq.heappop(heap)
        if (mark := hash((happening.event.name, key))) not in seen:
            seen.add(mark)
            yield happening
        advance(rank, stream)


def _opening(conversation: Conversation) -> tuple[float, bool, float, float]:
    """Its earliest time, and then what tells an original from its copies."""
    head = _head(conversation.path) or _head(conversation.files[0])
    times = [at for stamp in _STAMP.findall(head)[:50] if (at := moment(stamp.decode()))] or [0.0]
    return min(times), any(sign in head for sign in _COPIED), times[0], conversation.changed


def _events(conversation: Conversation, reading: Reading) -> Iterator[tuple[str, Happening]]:
    path = conversation.path
    shared = {"session_id": path.stem, "transcript_path": str(path), "permission_mode": "default"}
    streams = (_told_in(file, reading) for file in conversation.files)
    at, project = 0.0, ""
    for told in heapq.merge(*streams, key=lambda each: each.at):
        at, project = told.at, project or told.fields["cwd"]
        if told.name == MODE:
            shared["permission_mode"] = told.fields["mode"]
        else:
            event = HookEvent(told.name, shared | told.fields, told.said)
            yield told.key, Happening(at, event, project, told.withheld)
    yield str(path), Happening(at, HookEvent("SessionEnd", shared | {"cwd": project}), project)


def _told_in(file: Path, reading: Reading) -> Iterator[Told]:
    agent = {}
    if file.name.startswith(_AGENT):
        agent = {"agent_id": file.stem.removeprefix(_AGENT), "agent_type": _agent_type(file)}
    for told in retell(entries(file, reading), is_subagent=bool(agent)):
        told.fields.update(agent)
        yield told


def _agent_type(file: Path) -> str:
    with suppress(ValueError, RecursionError):
        return text_at(json.loads(_head(file.with_suffix(".meta.json"))), "agentType")
    return ""
