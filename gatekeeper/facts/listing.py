"""Lists folders and expands globs in full, or raises `NoAnswer` at a deadline."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from fnmatch import fnmatchcase

from gatekeeper.facts.git import NoAnswer
from gatekeeper.shell.paths import has_wildcard


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def entries(folder: str, deadline: float) -> list[os.DirEntry[str]]:
    if time.monotonic() > deadline:
        raise NoAnswer("there are too many files")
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
    found = ["/"]
    for part in filter(None, pattern.split("/")):
        if has_wildcard(part):
            inside = (each for folder in found for each in entries(folder, deadline))
            shown = (each for each in inside if part[0] == "." or each.name[0] != ".")
            found = [each.path for each in shown if fits(each.name, part)]
        else:
            found = [os.path.join(folder, part) for folder in found]
    return list(filter(os.path.lexists, found))
