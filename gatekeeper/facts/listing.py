"""Lists folders and expands globs in full, or raises `NoAnswer` at a deadline."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from fnmatch import fnmatchcase

from gatekeeper.facts.git import NoAnswer
from gatekeeper.shell.limits import Allowance
from gatekeeper.shell.paths import has_wildcard, matches


class _Until(Allowance):
    """Time is the only limit."""

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline

    def search(self, *, entries: int = 0, matches: int = 0) -> None:
        if time.monotonic() > self.deadline:
            raise NoAnswer("there are too many files")


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def entries(folder: str, deadline: float) -> list[os.DirEntry[str]]:
    _Until(deadline).search(entries=1)
    with suppress(OSError), os.scandir(folder) as found:
        return list(found)
    return []


def fits(name: str, pattern: str) -> bool:
    """A name such as `[id].tsx` also stands for itself."""
    return name == pattern or fnmatchcase(name, pattern.replace("[^", "[!"))


def matching(pattern: str, deadline: float) -> list[str]:
    """What exists of an absolute path or glob."""
    if not has_wildcard(pattern):
        return [pattern] if os.path.lexists(pattern) else []
    return matches(pattern, _Until(deadline))
