"""From a path as it was spelt to the file that it names."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from fnmatch import fnmatchcase

from gatekeeper.core.acts import Act, PathRoots
from gatekeeper.shell.limits import Allowance

_PATH_MAX = 4096
_WILDCARD = re.compile(r"[*?\[]")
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
    """`path` with symlinks resolved; the last one only if `follow`, as `rm` spares its target."""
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
    """The files that an absolute glob matches, as far as the allowance reaches."""
    found = ["/"] if len(pattern) <= _PATH_MAX else []
    for part in filter(None, pattern.split("/")):
        if has_wildcard(part):
            found = [path for folder in found for path in _entries(folder, part, allowance)]
        else:
            found = [os.path.join(folder, part) for folder in found]
    found = [path for path in found if os.path.lexists(path)][: allowance.matches]
    allowance.matches -= len(found)
    return [path + "/" for path in found] if pattern.endswith("/") else found


def _entries(folder: str, pattern: str, allowance: Allowance) -> list[str]:
    found = []
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in entries:
            allowance.entries -= 1
            if allowance.entries < 0:
                break
            visible = pattern.startswith(".") or not entry.name.startswith(".")
            if visible and fnmatchcase(entry.name, pattern):
                found.append(entry.path)
    return sorted(found)
