"""How far the audit log has been sent, kept across runs and rotations."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gatekeeper.folders import StateError, lock_file, make_private, replace_file
from gatekeeper.store import audit
from gatekeeper.store.log_reader import open_together

_VERSION = 1
_BATCH_BYTES = 256 * 1024


class Place(NamedTuple):
    """A file is known by its first line: rotation changes its name, and inodes are used again."""

    file: str = ""
    offset: int = 0


class Backlog:
    """The lines that have not been sent. It takes no lock that the gate waits for."""

    def __init__(self, state: Path) -> None:
        self.state, self.folder = state, state / audit.EXPORT
        self._file = self.folder / "place.json"
        self.place = Place()
        self.has_gap = False  # the file that it had reached is gone

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        make_private(self.state)
        with (make_private(self.folder) / "lock").open("w") as lock:
            try:
                lock_file(lock.fileno(), 0)
            except OSError:
                raise StateError(
                    "another `gatekeeper export` is running. Leave it to that"
                ) from None
            self.place = self._saved()
            yield

    def batches(self) -> Iterator[list[tuple[bytes, Place]]]:
        """Whole lines, oldest first, each with the place after it. Call `reach` to go on."""
        with ExitStack() as stack:
            files = open_together(self._newest_first(), _name_of)
            for file in files.values():
                stack.enter_context(file)
            names = list(files)
            is_known = self.place.file in files
            self.has_gap |= bool(self.place.file and files and not is_known)
            for name in names[names.index(self.place.file) if is_known else 0 :]:
                file = files[name]
                file.seek(self.place.offset if name == self.place.file else 0)
                while batch := list(_whole_lines(file, name)):
                    yield batch
            for name, file in files.items():
                if name != self.place.file and Path(file.name).parent == self.folder:
                    Path(file.name).unlink(missing_ok=True)

    def reach(self, place: Place) -> None:
        self.place = place
        replace_file(
            self._file, json.dumps({"version": _VERSION, **place._asdict()}).encode(), 0o600
        )

    def _saved(self) -> Place:
        try:
            saved = json.loads(self._file.read_bytes())
            if saved["version"] <= _VERSION:
                return Place(str(saved["file"]), max(int(saved["offset"]), 0))
        except FileNotFoundError:
            return Place()
        except (ValueError, TypeError, KeyError):
            pass
        raise StateError(f"{self._file} cannot be read. Delete it to send the whole log again")

    def _newest_first(self) -> Iterator[Path]:
        yield from (self.state / name for name in audit.NAMES)
        yield from reversed(audit.set_aside_files(self.state))


def _name_of(file: BinaryIO) -> str | None:
    return sha256(first).hexdigest() if (first := file.readline()).endswith(b"\n") else None


def _whole_lines(file: BinaryIO, name: str) -> Iterator[tuple[bytes, Place]]:
    offset = file.tell()
    for line in file.readlines(_BATCH_BYTES):
        if line.endswith(b"\n"):
            offset += len(line)
            yield line, Place(name, offset)
    file.seek(offset)
