"""Reads the audit log's files while the gate appends to them and rotates them."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from gatekeeper.store.audit import NAMES, VERSION
from gatekeeper.store.log_lines import LogLine, parse

Key = TypeVar("Key")
_PAUSE = 0.2  # seconds between two looks


class LogReader:
    """The files are opened together, so a rotation later on neither hides nor repeats one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.damaged = 0  # lines that hold no record
        self.newer = 0  # records of a later format
        self._files = _open_all(folder)

    def __enter__(self) -> LogReader:
        return self

    def __exit__(self, *_: object) -> None:
        for file in self._files:
            file.close()

    def oldest_first(self) -> Iterator[LogLine]:
        for file in self._files:
            yield from self._records(_new_lines(file))

    def newest_first(self) -> Iterator[LogLine]:
        for file in reversed(self._files):
            yield from self._records(reversed(_new_lines(file)))

    def follow(self) -> Iterator[LogLine]:
        """What comes after the records already read. It never ends."""
        while True:
            later = self._later_files()  # first: a file that has a successor is complete
            for file in [*self._files[-1:], *later]:
                yield from self._records(_new_lines(file))
            if later:
                self._files += later
                while len(self._files) > 1:
                    self._files.pop(0).close()
            time.sleep(_PAUSE)

    def _later_files(self) -> list[BinaryIO]:
        files, known = _open_all(self.folder), set(map(_identity, self._files))
        start = max((n + 1 for n, file in enumerate(files) if _identity(file) in known), default=0)
        for file in files[:start]:
            file.close()
        return files[start:]

    def _records(self, lines: Iterable[bytes]) -> Iterator[LogLine]:
        for line in filter(bytes.strip, lines):
            if record := parse(line):
                self.newer += record.number("version") > VERSION
                yield record
            else:
                self.damaged += 1


def open_together(
    newest_first: Iterable[Path], identity: Callable[[BinaryIO], Key | None]
) -> dict[Key, BinaryIO]:
    """Each file once, oldest first. They are opened in the order in which a rotation moves them."""
    files: dict[Key, BinaryIO] = {}
    for path in newest_first:
        with suppress(FileNotFoundError, NotADirectoryError):
            file = path.open("rb")
            if (key := identity(file)) is None or files.setdefault(key, file) is not file:
                file.close()
    return dict(reversed(files.items()))


def _open_all(folder: Path) -> list[BinaryIO]:
    return list(open_together((folder / name for name in NAMES), _identity).values())


def _identity(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_ino


def _new_lines(file: BinaryIO) -> list[bytes]:
    """Whole lines only. One that is still being written is left for the next look."""
    if os.fstat(file.fileno()).st_size < file.tell():  # somebody emptied it
        file.seek(0)
    *lines, rest = file.read().split(b"\n")
    file.seek(-len(rest), os.SEEK_CUR)
    return lines
