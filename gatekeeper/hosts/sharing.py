"""Whether files that every user's hook depends on are open to all, and safe from all."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path


def obstacles(needed: Iterable[tuple[str, str | Path]]) -> list[str]:
    """A sentence for each named path that other users cannot read, or that one can change."""
    found: dict[tuple[str, Path], str] = {}
    for what, path in needed:
        for part, status in _way_to(Path(path)):
            if not status.st_mode & (stat.S_IXOTH if part.is_dir() else stat.S_IROTH):
                text = f"Other users cannot read {what}, because of the mode of {part}."
                found.setdefault(("closed", part), f"{text} Their calls will be refused.")
                break
            is_open = status.st_mode & stat.S_IWOTH and not status.st_mode & stat.S_ISVTX
            if is_open or status.st_uid not in (0, os.geteuid()):
                text = f"A user other than root can change {what} for everyone, through {part}."
                found.setdefault(("changeable", part), text)
                break
    return list(found.values())


def _way_to(path: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """The folders down to it and itself, as spelt and with links resolved."""
    for spelling in dict.fromkeys((path, path.resolve())):
        for part in (*reversed(spelling.parents), spelling):
            with suppress(FileNotFoundError):
                yield part, part.stat()
