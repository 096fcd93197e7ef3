"""From a path as it was spelt to the file that it names."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from fnmatch import translate

from gatekeeper.core.acts import Act, PathRoots
from gatekeeper.shell.limits import Allowance

_PATH_MAX = 4096
_WILDCARD = re.compile(r"[*?\[]")
_CLASS = re.compile(r"\[[!^]?\[:\w+:\]\]")
_IDLE_STEPS = re.compile(r"/(?:\.?/)+")
_INSTALLED = frozenset({".git", "node_modules", "site-packages", "__pycache__"})
_USER = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


def path_act(
    effect: str,
    path: str,
    cwd: str,
    place: PathRoots,
    *,
    tree: bool = False,
    tags: frozenset[str] = frozenset(),
) -> Act:
    """An act on `path`, which may be relative, start with `~`, or pass through symlinks."""
    spelt = os.path.join(cwd, expand_home(path, place))
    normal = normalise(spelt)
    real = landing(spelt, follow=effect != "delete")
    return Act(
        effect, path=normal, real_path=None if real == normal else real, tree=tree, tags=tags
    )


def expand_home(path: str, place: PathRoots) -> str:
    """Replace a leading `~` or `~user`."""
    if not path.startswith("~"):
        return path
    user, slash, rest = path[1:].partition("/")
    home = place.home[0]
    if user and user != os.path.basename(home):
        if not _USER.fullmatch(user):
            return path
        known = os.path.expanduser("~" + user)
        home = known if known.startswith("/") else os.path.join(os.path.dirname(home), user)
    return home + slash + rest


def normalise(path: str) -> str:
    path = os.path.normpath(path)
    return path[1:] if path.startswith("//") else path


def landing(path: str, *, follow: bool) -> str:
    """`path` with symlinks resolved; the last one only if `follow`, as a deletion stops at it."""
    path = path if len(path) <= _PATH_MAX else _IDLE_STEPS.sub("/", path)
    if len(path) <= _PATH_MAX:
        folder, name = os.path.split(path)
        with suppress(OSError, ValueError):
            if follow or name in ("", ".", ".."):
                return os.path.realpath(path)
            return os.path.join(os.path.realpath(folder), name)
    return normalise(path)


def has_wildcard(text: str) -> bool:
    return _WILDCARD.search(text) is not None


def matches(pattern: str, allowance: Allowance) -> list[str]:
    """The files that an absolute glob matches in bash or zsh."""
    found = ["/"] if len(pattern := _IDLE_STEPS.sub("/", pattern)) <= _PATH_MAX else []
    *folders, last = [part for part in pattern.split("/") if part] or [""]
    for number, part in enumerate([*folders, last]):
        if part == "**" and number < len(folders):
            for folder in found:  # grows as it is read
                entries = _entries(folder, "*", allowance)
                found += (each.path for each in entries if each.is_dir(follow_symlinks=False))
        elif has_wildcard(part):
            found = [each.path for folder in found for each in _entries(folder, part, allowance)]
        elif found and part != ".":
            allowance.search(entries=len(found))
            found = list(filter(os.path.lexists, (os.path.join(each, part) for each in found)))
    allowance.search(matches=len(found))
    return [path + "/" for path in found] if pattern.endswith("/") else found


def below(folder: str, allowance: Allowance) -> list[str]:
    """The files at any depth in a folder, but for those that tools have installed."""
    found: list[str] = []
    for parent, folders, names in os.walk(folder):
        allowance.search(entries=len(folders), matches=len(names))
        folders[:] = sorted(set(folders) - _INSTALLED)
        found += (os.path.join(parent, name) for name in sorted(names))
    return found


def _entries(folder: str, pattern: str, allowance: Allowance) -> list[os.DirEntry[str]]:
    """Brackets may be a class of characters or, as in a folder named `[id]`, part of the name."""
    globs = {_CLASS.sub("?", pattern).replace("[^", "[!"), pattern.replace("[", "[[]")}
    fits = re.compile("|".join(map(translate, sorted(globs)))).match
    found = []
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in entries:
            allowance.search(entries=1)
            if (pattern.startswith(".") or not entry.name.startswith(".")) and fits(entry.name):
                found.append(entry)
    return sorted(found, key=lambda entry: entry.name)
