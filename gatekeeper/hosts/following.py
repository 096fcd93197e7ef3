"""What an adapter must remember between a conversation's events: one small file for each.

It holds no argument and no result.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from io import FileIO
from pathlib import Path

from gatekeeper.folders import lock_file
from gatekeeper.store.marker_files import FOLLOWED, marker_name

VERSION = 1
_MOST_CALLS = 500
_MOST_HEARD = 400
_PATIENCE = 2.0  # seconds


@dataclass
class OpenCall:
    """A call that may be running."""

    id: str
    tool: str  # as the policy names it
    agent: str
    agent_id: str
    transcript: str  # where the host records how it ends
    proposed: str = ""  # a digest of the call as the model sent it
    running: str = ""  # and one of it as the tool got it
    after: str = ""  # the batch before its own
    asked: bool = False  # the gate put it to the user


@dataclass
class Followed:
    calls: list[OpenCall] = field(default_factory=list)
    batches: dict[str, list[str]] = field(default_factory=dict)  # each agent's last two
    heard: dict[str, str] = field(default_factory=dict)  # the hook that brought each recent event
    root: str = ""  # of a subagent that has a conversation of its own: the one that it is part of


@contextmanager
def following(state: Path | None, session: str) -> Iterator[Followed]:
    """Locked until it has been saved, so do nothing slow with it.

    If it cannot be kept, the event is still judged, and the gate takes the open calls for lost.
    """
    with ExitStack() as stack:
        file, before = None, b""
        with suppress(OSError):
            if state:
                opened = stack.enter_context(_open(state, session))
                lock_file(opened.fileno(), _PATIENCE)
                file, before = opened, opened.read()
        yield (followed := _read(before))
        followed.calls = followed.calls[-_MOST_CALLS:]
        followed.heard = dict(list(followed.heard.items())[-_MOST_HEARD:])
        saved = vars(followed) | {"calls": list(map(vars, followed.calls)), "version": VERSION}
        if file and (after := json.dumps(saved).encode()) != before:
            with suppress(OSError):
                file.truncate(os.pwrite(file.fileno(), after, 0))


def _open(state: Path, session: str) -> FileIO:
    path = state / FOLLOWED / (marker_name(session) or "_")
    if not path.parent.is_dir():
        state.mkdir(0o700, parents=True, exist_ok=True)
        path.parent.mkdir(0o700, exist_ok=True)
    return FileIO(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+")


def _read(data: bytes) -> Followed:
    """A damaged file is an empty one."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        saved = json.loads(data)
        if saved.pop("version") == VERSION:
            return Followed(**saved | {"calls": [OpenCall(**each) for each in saved["calls"]]})
    return Followed()


def digest_of(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]
