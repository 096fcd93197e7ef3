"""The file by which a layer's folder extends a pulled policy, and what it says of its origin."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

POINTER = "pulled.yaml"
_HEADER = (
    b"# Written by `gatekeeper pull` (format 1), which replaces it. Delete it to go without.\n"
)


class Revision(NamedTuple):
    url: str  # with no password or token
    commit: str
    committed: float


def pointer(revision: Revision, policy: str, *, monitors: bool) -> bytes:
    """`policy` is relative to the folder. JSON is YAML too."""
    said = {"version": 1, "extends": [policy], "define": revision._asdict()}
    said |= {"mode": "monitor"} if monitors else {}
    return _HEADER + json.dumps(said, ensure_ascii=False, indent=2).encode() + b"\n"


def revision_in(data: bytes) -> Revision | None:
    """None if `pull` did not write this."""
    with suppress(ValueError, TypeError, KeyError):
        if data.startswith(_HEADER):
            url, commit, committed = Revision(**json.loads(data.removeprefix(_HEADER))["define"])
            return Revision(str(url), str(commit), float(committed))
    return None


class Pulled(NamedTuple):
    revision: Revision
    checked: float  # when a pull last succeeded

    def __str__(self) -> str:
        url, commit, committed = self.revision
        return (
            f"revision {commit[:12]} of {url}, committed {age(committed)} ago, "
            f"last pulled {age(self.checked)} ago"
        )


def pulled_into(folder: str, contents: Mapping[str, bytes]) -> Pulled | None:
    """`contents` are the files of the layer that was read from `folder`."""
    path = f"{folder}/{POINTER}"
    with suppress(OSError):
        if revision := revision_in(contents.get(path, b"")):
            return Pulled(revision, os.path.getmtime(path))
    return None


def age(moment: float) -> str:
    minutes = max(int(time.time() - moment) // 60, 0)
    for unit, length in (("days", 1440), ("hours", 60)):
        if minutes >= 2 * length:
            return f"{minutes // length} {unit}"
    return f"{minutes} minute{'s' * (minutes != 1)}"
