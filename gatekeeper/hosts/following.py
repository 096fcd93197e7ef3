"""What an adapter must remember between a conversation's events: one small file for each.

It holds no argument and no result.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from hashlib import sha256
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
    """Locked until it has been saved, so do nothing slow with it."""
    if state is None:
        yield Followed()
        return
    path = state / FOLLOWED / (marker_name(session) or "_")
    if not path.parent.is_dir():
        state.mkdir(0o700, parents=True, exist_ok=True)
        path.parent.mkdir(0o700, exist_ok=True)
    with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+b") as file:
        lock_file(file.fileno(), _PATIENCE)
        followed = _read(before := file.read())
        yield followed
        followed.calls = followed.calls[-_MOST_CALLS:]
        followed.heard = dict(list(followed.heard.items())[-_MOST_HEARD:])
        saved = vars(followed) | {"calls": list(map(asdict, followed.calls)), "version": VERSION}
        if (after := json.dumps(saved).encode()) != before:
            file.seek(0)
            file.write(after)
            file.truncate()


def _read(data: bytes) -> Followed:
    """A damaged file is an empty one: the gate then takes the open calls for lost."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        saved = json.loads(data)
        if saved.pop("version") == VERSION:
            return Followed(**saved | {"calls": [OpenCall(**each) for each in saved["calls"]]})
    return Followed()


def digest_of(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]
