"""The undo store, format 1.

Each copy is a folder named `TIME-ID-BYTES`. `content` holds the files' bytes end to end, and
`index.jsonl` a line about the call and then a line that lists the entries. `untouched.json` numbers
the entries that had not changed when the call ended. A copy is built under a name that starts with
a dot and then renamed, so one that can be seen is whole.
"""

from __future__ import annotations

import json
import os
import re
import secrets
import shutil
import stat
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from gatekeeper.folders import StateError, make_private, replace_file

FOLDER = "undo"
VERSION = 1
MOST_BYTES = 2 * 2**30
MOST_COPIES = 2000
DAYS = 14

_NAME = re.compile(r"(\d{20})-([0-9a-f]{8})-(\d+)")
_CHUNK = 2**20
_ABANDONED = 3600  # seconds after which a half-built copy is taken to have no builder


class KeptPath(NamedTuple):
    """One path as it was. A `committed` file's bytes are in its repository, not in the copy."""

    path: str
    kind: Literal["file", "link", "folder", "committed", "absent", "stash"]
    mode: int = 0
    stamp: tuple[int, ...] = ()
    text: str = ""  # a link's target, a blob's or a stash's id, or a hard link's first name
    detail: str = ""  # a blob's repository, or a stash's message
    sure: bool = True  # False if the call was not certain to change it
    offset: int = 0
    size: int = 0
    checksum: int = 0


class Origin(NamedTuple):
    """The call that a copy was kept for. As in the audit log, its arguments are not stored."""

    by: str  # the programs or the tool, such as `rm`
    project: str
    session: str = ""
    call: str = ""


def stamp_of(status: os.stat_result) -> tuple[int, ...]:
    return status.st_size, status.st_mtime_ns, status.st_ino


def entry_of(path: str, status: os.stat_result) -> KeptPath:
    entry = KeptPath(path, "file", stat.S_IMODE(status.st_mode), stamp_of(status))
    if stat.S_ISLNK(status.st_mode):
        return entry._replace(kind="link")
    if stat.S_ISDIR(status.st_mode):
        return entry._replace(kind="folder")
    return entry._replace(size=status.st_size)


@dataclass
class Copy:
    folder: Path
    id: str
    at: float
    size: int

    @cached_property
    def origin(self) -> Origin:
        return Origin(*(self._line(0)[name] for name in Origin._fields))

    @cached_property
    def entries(self) -> list[KeptPath]:
        self._line(0)
        rows = map(KeptPath._make, self._line(1)["entries"])
        return [row._replace(stamp=tuple(row.stamp)) for row in rows]

    @property
    def untouched(self) -> frozenset[int]:
        with suppress(OSError, ValueError):
            return frozenset(json.loads((self.folder / "untouched.json").read_bytes()))
        return frozenset()

    def _line(self, number: int) -> dict[str, Any]:
        try:
            with open(self.folder / "index.jsonl", "rb") as index:
                line = dict(json.loads([index.readline() for _ in range(number + 1)][-1]))
        except (OSError, ValueError, TypeError):
            raise StateError(f"The copy {self.id} is damaged, or has just been removed") from None
        if number == 0 and line.get("version") != VERSION:
            raise StateError(f"The copy {self.id} was made by a later gatekeeper. Upgrade")
        return line

    def content(self, entry: KeptPath) -> Iterator[bytes]:
        """A file's bytes. It raises `StateError` after the last if they are not what was kept."""
        checksum, left = 0, entry.size
        with open(self.folder / "content", "rb") as content:
            content.seek(entry.offset)
            while left and (chunk := content.read(min(left, _CHUNK))):
                checksum, left = zlib.crc32(chunk, checksum), left - len(chunk)
                yield chunk
        if left or checksum != entry.checksum:
            raise StateError(f"The copy of {entry.path} is damaged")

    def note_untouched(self) -> None:
        """Call this when the call has ended, so that an undo spares later edits of other files."""
        same = {n for n, entry in enumerate(self.entries) if _is_untouched(entry)}
        if len(same) == len(self.entries):  # the call may still be at work in the background
            same = {n for n in same if not self.entries[n].sure}
        if same:
            replace_file(self.folder / "untouched.json", json.dumps(sorted(same)).encode(), 0o600)

    def is_needless(self) -> bool:
        return all(map(_is_untouched, self.entries))

    def remove(self) -> None:
        """It is renamed first, so that a kill leaves no half of it to be seen."""
        with suppress(OSError):
            shutil.rmtree(self.folder.rename(self.folder.with_name(f".{self.folder.name}")))


def _is_untouched(entry: KeptPath) -> bool:
    with suppress(OSError):
        if entry.kind == "folder":
            return os.path.isdir(entry.path)
        return entry.kind != "stash" and stamp_of(os.lstat(entry.path)) == entry.stamp
    return False


class UndoStore:
    def __init__(self, state: Path) -> None:
        self.folder = state / FOLDER

    def copies(self) -> list[Copy]:
        """The newest first."""
        matches = filter(None, map(_NAME.fullmatch, sorted(self._names(), reverse=True)))
        return [Copy(self.folder / m[0], m[2], int(m[1]) / 1e9, int(m[3])) for m in matches]

    def keep(
        self, origin: Origin, entries: Iterable[KeptPath], deadline: float = float("inf")
    ) -> tuple[Copy | None, list[KeptPath]]:
        """The copy, and the entries that could not be read, or not before the deadline."""
        make_private(self.folder.parent)
        building = Path(tempfile.mkdtemp(dir=make_private(self.folder), prefix="."))
        try:
            with open(building / "content", "wb", opener=_private) as content:
                kept, missed = _read_all(entries, content, deadline)
                size = content.tell()
            if not kept:
                return None, missed
            lines = ({"version": VERSION, **origin._asdict()}, {"entries": kept})
            with open(building / "index.jsonl", "w", encoding="ascii", opener=_private) as index:
                size += index.write("".join(json.dumps(line) + "\n" for line in lines))
            at, name = time.time_ns(), secrets.token_hex(4)
            folder = building.rename(self.folder / f"{at:020}-{name}-{size}")
            return Copy(folder, name, at / 1e9, size), missed
        finally:
            shutil.rmtree(building, ignore_errors=True)

    def prune(self) -> None:
        """Remove the oldest copies beyond the limits, and what a killed process left."""
        now, total, count = time.time(), 0, 0
        for name in sorted(self._names(), reverse=True):
            if match := _NAME.fullmatch(name):
                at, total, count = int(match[1]) / 1e9, total + int(match[3]), count + 1
                is_over = count > 1 and (total > MOST_BYTES or count > MOST_COPIES)
                if is_over or now - at > DAYS * 86400:
                    Copy(self.folder / name, match[2], at, 0).remove()
            elif name.startswith("."):
                with suppress(OSError):
                    if now - (self.folder / name).stat().st_mtime > _ABANDONED:
                        shutil.rmtree(self.folder / name)

    def _names(self) -> Sequence[str]:
        with suppress(FileNotFoundError, NotADirectoryError):
            return os.listdir(self.folder)
        return ()


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _read_all(
    entries: Iterable[KeptPath], content: BinaryIO, deadline: float
) -> tuple[list[KeptPath], list[KeptPath]]:
    kept, missed = [], []
    first_names: dict[tuple[int, ...], KeptPath] = {}
    for entry in entries:
        try:
            if entry.kind == "link":
                entry = entry._replace(text=os.readlink(entry.path))
            elif entry.kind == "file" and (first := first_names.get(entry.stamp)):
                entry = first._replace(path=entry.path, text=first.path, sure=entry.sure)
            elif entry.kind == "file":
                entry = first_names[entry.stamp] = _read(entry, content, deadline)
            kept.append(entry)
        except FileNotFoundError:
            continue
        except (PermissionError, TimeoutError):
            missed.append(entry)
    return kept, missed


def _read(entry: KeptPath, content: BinaryIO, deadline: float) -> KeptPath:
    """No more than the size that was planned for, as a log may still be growing."""
    offset, checksum, left = content.tell(), 0, entry.size
    with open(os.open(entry.path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb", 0) as file:
        while left and (chunk := file.read(min(left, _CHUNK))):
            if time.monotonic() > deadline:
                raise TimeoutError
            checksum, left = zlib.crc32(chunk, checksum), left - content.write(chunk)
    return entry._replace(offset=offset, size=entry.size - left, checksum=checksum)
