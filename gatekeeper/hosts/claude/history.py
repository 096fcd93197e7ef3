"""Finds Claude Code's transcripts, and merges them into one stream of events."""

from __future__ import annotations

import heapq
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.events import CallProposed, ConversationEnded, ResultsSeen
from gatekeeper.folders import home_of
from gatekeeper.host import History, PastCall, ReadStats, TimedEvent
from gatekeeper.hosts.claude import settings
from gatekeeper.hosts.claude.entries import entries
from gatekeeper.hosts.claude.transcript_events import transcript_events
from gatekeeper.hosts.hook_event import agent_of
from gatekeeper.hosts.reading import text_at
from gatekeeper.store.audit import moment

_HEAD = 256 * 1024
_STAMP = re.compile(rb'"timestamp": ?"([0-9T:.Z+-]{10,40})"')
_SESSION = re.compile(rb'"sessionId": ?"([\w-]{1,100})"')
_COPIED = (b'"requestSessionId"', b'"forkedFrom"')
_AGENT = "agent-"


@dataclass
class Transcript:
    """A main transcript with those of its subagents."""

    path: Path  # of the main transcript, which need not be among the files
    files: list[Path] = field(default_factory=list)
    size: int = 0
    changed: float = 0.0


def find_conversations(paths: Iterable[Path]) -> list[Transcript]:
    """Those in the given files and folders."""
    found: dict[Path, Transcript] = {}
    for file in dict.fromkeys(file for path in paths for file in _transcripts(path.resolve())):
        with suppress(FileNotFoundError):  # Claude Code deletes old ones as it starts
            status, main = file.stat(), _main_transcript(file)
            conversation = found.setdefault(main, Transcript(main))
            conversation.files.append(file)
            conversation.size += status.st_size
            conversation.changed = max(conversation.changed, status.st_mtime)
    return [each for each in found.values() if each.size]


def _projects(env: Mapping[str, str]) -> Path:
    return Path(settings.config_folder(env, home_of(env)), "projects")


def read_history(env: Mapping[str, str], paths: Sequence[Path], since: float) -> History:
    paths = paths or [_projects(env)]
    if not (found := find_conversations(paths)):
        places = ", ".join(map(str, paths))
        raise FileNotFoundError(
            f"No transcripts in {places}. Name a .jsonl file or a folder of them."
        )
    recent, stats = [each for each in found if each.changed >= since], ReadStats()
    return History(timed_events(recent, stats), sum(each.size for each in recent), stats)


def find_call(env: Mapping[str, str], session: str, call: str) -> PastCall | None:
    """One call, from the transcript of its conversation or of a subagent."""
    is_plain = re.fullmatch(r"[\w-]{1,200}", session)
    paths = _projects(env).glob(f"*/{session}.jsonl") if is_plain else ()
    found = None
    for conversation in find_conversations(paths):
        for timed in _events(conversation, ReadStats()):
            match event := timed.event:
                case CallProposed() if event.call.id == call:
                    event = replace(event, transcript=str(conversation.path))
                    found = PastCall(event, timed.project, None)
                case ResultsSeen() if found and call in event.endings:
                    return found._replace(ran=event.endings[call] is not Signal.SKIPPED)
    return found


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


def timed_events(conversations: Iterable[Transcript], stats: ReadStats) -> Iterator[TimedEvent]:
    """Every event once, in time order: windows and holds reach across conversations.

    A conversation is opened only when its time has come. Where a fork has copied an event, the
    original comes first and keeps it.
    """
    waiting = sorted(((_opening(each), n, each) for n, each in enumerate(conversations)))[::-1]
    heap: list[tuple[float, object, TimedEvent, Iterator[TimedEvent]]] = []
    seen: set[int] = set()

    def advance(rank: object, stream: Iterator[TimedEvent]) -> None:
        if following := next(stream, None):
            heapq.heappush(heap, (following.at, rank, following, stream))

    while waiting or heap:
        if waiting and (not heap or waiting[-1][0][0] <= heap[0][0]):
            (_, *age), number, conversation = waiting.pop()
            advance((*age, number), _events(conversation, stats))
            continue
        _, rank, timed, stream = heapq.heappop(heap)
        if (mark := hash((type(timed.event), timed.key))) not in seen:
            seen.add(mark)
            yield timed
        advance(rank, stream)


def _opening(conversation: Transcript) -> tuple[float, bool, float, float]:
    """Its earliest time, and then what tells an original from its copies."""
    head = _head(conversation.path) or _head(conversation.files[0])
    times = [at for stamp in _STAMP.findall(head)[:50] if (at := moment(stamp.decode()))] or [0.0]
    return min(times), any(sign in head for sign in _COPIED), times[0], conversation.changed


def _events(conversation: Transcript, stats: ReadStats) -> Iterator[TimedEvent]:
    path = conversation.path
    streams = (_events_in(file, path, stats) for file in conversation.files)
    at, project = 0.0, ""
    for timed in heapq.merge(*streams, key=lambda each: each.at):
        at, project = timed.at, project or timed.event.cwd
        yield timed._replace(project=project)
    yield TimedEvent(at, ConversationEnded(session=path.stem, cwd=project), str(path), project)


def _events_in(file: Path, main: Path, stats: ReadStats) -> Iterator[TimedEvent]:
    origin = {"session": main.stem}
    if file.name.startswith(_AGENT):
        agent_id = file.stem.removeprefix(_AGENT)
        origin |= {"agent_id": agent_id, "agent": agent_of(agent_id, _agent_type(file))}
    return transcript_events(entries(file, stats), origin, str(main))


def _agent_type(file: Path) -> str:
    with suppress(ValueError, RecursionError):
        return text_at(json.loads(_head(file.with_suffix(".meta.json"))), "agentType")
    return ""
