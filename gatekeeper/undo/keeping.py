"""Chooses what to keep of a call's losses, keeps it, and words what the person is told."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Sequence
from typing import NamedTuple

from gatekeeper.core.acts import NOT_KEPT, Act
from gatekeeper.facts.losses import Losses
from gatekeeper.facts.situation import list_names
from gatekeeper.facts.survey import Found
from gatekeeper.folders import StateError
from gatekeeper.store.copies import Copy, KeptPath, Origin, UndoStore, entry_of

SECONDS = 10.0


class Room(NamedTuple):
    size: int
    files: int


ROOM = Room(256 * 2**20, 20_000)  # for one call
ROOM_FOR_DOUBTS = Room(32 * 2**20, 2_000)  # for what the call only may change, or only moves


class Plan(NamedTuple):
    entries: list[KeptPath]
    saved: list[Found]  # of what surely goes and git cannot restore
    left_out: list[tuple[str, str]]  # a path, and why
    deleted: set[str]

    def acts(self) -> list[Act]:
        """One for each of the first paths that no copy covers, so that a rule can ask."""
        count, tags = len(self.left_out), frozenset({NOT_KEPT})
        more = f", like {count - 1:,} more" * (count > 1)
        return [
            Act(
                "delete" if path in self.deleted else "write", path=path, tags=tags, note=why + more
            )
            for path, why in self.left_out[:3]
        ]


def plan(losses: Losses) -> Plan:
    left_out = [(path, "it holds too many files to keep") for path in losses.unlisted]
    saved, over = _fitting([each for each in losses.going if each.is_irreplaceable], ROOM)
    left_out += [(each.path, _too_large(each)) for each in over]
    doubts, _ = _fitting(
        [each for each in losses.perhaps if each.is_irreplaceable], ROOM_FOR_DOUBTS
    )
    entries = [_entry(each, sure=True) for each in saved]
    entries += [_entry(each, sure=False) for each in doubts]
    entries += [KeptPath(at, "stash", text=s.id, detail=s.subject) for at, s in losses.stashes]
    if entries:  # an undo also puts back what git has, and empty folders
        for found, sure in ((losses.going, True), (losses.perhaps, False)):
            entries += [_entry(each, sure=sure) for each in found if not each.is_irreplaceable]
    return Plan(entries, saved, left_out, losses.deleted)


def _fitting(files: list[Found], room: Room) -> tuple[list[Found], list[Found]]:
    """The smallest that fit, and the others from the largest down."""
    files, total, count = sorted(files, key=lambda each: (each.status.st_size, each.path)), 0, 0
    while count < min(len(files), room.files):
        if (total := total + files[count].status.st_size) > room.size:
            break
        count += 1
    return files[:count], files[count:][::-1]


def _too_large(found: Found) -> str:
    if found.status.st_size > ROOM.size:
        return f"at {size_in_words(found.status.st_size)} it is too large to keep"
    return f"it is past the {size_in_words(ROOM.size)} or {ROOM.files:,} files kept for one call"


def _entry(found: Found, *, sure: bool) -> KeptPath:
    entry = entry_of(found.path, found.status)._replace(sure=sure)
    if found.blob and stat.S_ISREG(found.status.st_mode):
        return entry._replace(kind="committed", detail=found.blob[0], text=found.blob[1], size=0)
    return entry


def keep(store: UndoStore, origin: Origin, planned: Plan) -> tuple[Copy | None, Plan]:
    """The copy, and the plan as it turned out."""
    if not planned.entries:
        return None, planned
    try:
        copy, missed = store.keep(origin, planned.entries, time.monotonic() + SECONDS)
        why = {
            entry.path: "there was no time to keep it"
            if os.access(entry.path, os.R_OK)
            else "it cannot be read, so it cannot be kept"
            for entry in missed
        }
    except (OSError, StateError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        copy, why = None, {each.path: f"it cannot be kept: {cause}" for each in planned.saved}
    left_out = [(each.path, why[each.path]) for each in planned.saved if each.path in why]
    saved = [each for each in planned.saved if each.path not in why]
    return copy, planned._replace(saved=saved, left_out=planned.left_out + left_out)


def notice(copy: Copy, kept: Plan, began: float, folder: str) -> str:
    """One line, if a file from before the conversation goes."""
    old = [each.path for each in kept.saved if _is_older(each, began, each.path in kept.deleted)]
    if not old:
        return ""
    return f"gatekeeper kept a copy of {in_words(old, folder)}."


def _is_older(found: Found, began: float, is_deleted: bool) -> bool:
    """For an overwrite it is the content's age that counts, and for a deletion the file's."""
    born = getattr(found.status, "st_birthtime", began)
    return found.status.st_mtime < began or (is_deleted and (found.tracked or born < began))


def in_words(paths: Sequence[str], folder: str) -> str:
    first = [path.removeprefix(folder.rstrip("/") + "/") for path in sorted(paths)[:3]]
    return list_names(first, len(paths))


def size_in_words(size: float) -> str:
    for unit in ("bytes", "KB", "MB"):
        if size < 1024:
            return f"{size:.0f} {unit}"
        size /= 1024
    return f"{size:.1f} GB"
