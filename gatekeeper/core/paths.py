"""Path patterns, bound to a place and held against the paths of acts."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import bracex

from gatekeeper.core.acts import Act, PathRoots
from gatekeeper.core.lazy import lazy

ROOTS = {
    "~": "home",
    "{project}": "project",
    "{tmp}": "tmp",
    "{claude}": "claude",
    "{gate}": "gate",
    "{undo}": "undo",
}
MOST_ALTERNATIVES = 1000  # that one pattern's braces may stand for
_MAGIC = re.compile(r"[*?\[{\\]")
_WILDCARD = re.compile(r"[*?/]")
_CLASS_ONWARDS = re.compile(r"[\[\\].*", re.DOTALL)
_MOST_PATTERNS = 8192
_LONGEST_PATH = 4096


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. The root folder may be written as ""."""
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/")


def is_within_any(path: str, folders: Iterable[str]) -> bool:
    return any(is_within(path, folder) for folder in folders)


@lru_cache(maxsize=16)
def ancestors(path: str) -> tuple[str, ...]:
    """`path` and each folder above it, ending with "" for the root.

    No folder has a name longer than the system's limit, so a longer path is cut there.
    """
    found, path = [], path[:_LONGEST_PATH]
    while path := path.rstrip("/"):
        found.append(path)
        path = path.rpartition("/")[0]
    return (*found, "")


def split_literal(pattern: str) -> tuple[str, str]:
    """An absolute pattern's leading folders that hold no wildcard, and the rest."""
    if (magic := _MAGIC.search(pattern)) is None:
        return pattern.rstrip("/"), ""
    cut = pattern.rfind("/", 0, magic.start())
    return pattern[:cut], pattern[cut + 1 :]


class PathGlob(NamedTuple):
    """A pattern below one folder. `outside` lists folders in there that it leaves out."""

    folder: str
    rest: str
    outside: tuple[str, ...] = ()

    def matches_below(self, path: str) -> bool:
        """For a path that is known to lie in the folder."""
        if self.outside and is_within_any(path, self.outside):
            return False
        below = path[len(self.folder) + 1 :]
        if self.rest in ("", "**"):
            return self.rest == "**" or not below
        for literal, pattern in _alternatives(self.rest):
            if literal in below and _regex(pattern).match(below):
                return True
        return False


class _Shelf(list[PathGlob]):
    """The globs of one folder."""

    @lazy
    def sign(self) -> re.Pattern[str]:
        """Finds a text that any match must hold, so one search rules out most paths."""
        texts = {literal for glob in self for literal, _ in _alternatives(glob.rest or "*")}
        return re.compile("|".join(map(re.escape, sorted(texts))))


@lru_cache(maxsize=_MOST_PATTERNS)
def _alternatives(rest: str) -> list[tuple[str, str]]:
    """Each pattern that the braces stand for, with a text that any match must hold.

    Looking for that text first means that most patterns are never even compiled.
    """
    patterns = bracex.expand(rest, keep_escapes=True, limit=MOST_ALTERNATIVES)
    fixed = (_WILDCARD.split(_CLASS_ONWARDS.sub("", each)) for each in patterns)
    return [(max(runs, key=len), each) for runs, each in zip(fixed, patterns, strict=True)]


@lru_cache(maxsize=_MOST_PATTERNS)
def _regex(pattern: str) -> re.Pattern[str]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    both = [pattern, pattern.removesuffix("/**")]
    return re.compile("|".join(glob.translate(both, flags=flags)[0]))


class PathSet:
    """Some patterns, bound to a place and filed by their folders."""

    def __init__(self, patterns: Iterable[str], place: PathRoots) -> None:
        self.cased = str.lower if place.ignore_case else str
        self.by_folder: dict[str, _Shelf] = {}
        for folder, rest, outside in (glob for each in patterns for glob in bind(each, place)):
            glob = PathGlob(self.cased(folder), self.cased(rest), tuple(map(self.cased, outside)))
            self.by_folder.setdefault(glob.folder, _Shelf()).append(glob)
        self.above = {up for folder in self.by_folder if folder for up in ancestors(folder)}

    def matches(self, path: str) -> bool:
        path = self.cased(path)
        for folder in filter(self.by_folder.__contains__, ancestors(path)):
            shelf = self.by_folder[folder]
            if shelf.sign.search(path, len(folder)) and any(g.matches_below(path) for g in shelf):
                return True
        return False

    def touches(self, act: Act) -> bool:
        """Whether the act reaches a matching path by either spelling, or as part of a tree."""
        return self._reached(act.path, act.tree) or self._reached(act.real_path, act.tree)

    def _reached(self, path: str | None, as_tree: bool) -> bool:
        if not path:
            return False
        return self.matches(path) or (as_tree and self.cased(path).rstrip("/") in self.above)

    def covers(self, act: Act) -> bool:
        """Whether the place where the effect really lands matches."""
        return bool(act.landing) and self.matches(act.landing)


def bind(pattern: str, place: PathRoots) -> list[PathGlob]:
    """The globs that `pattern` stands for in `place`.

    As in .gitignore, a bare name matches at any depth, another relative pattern starts at the
    project, and a final slash takes in all that is below.
    """
    if pattern.endswith("/"):
        anywhere = "/" not in pattern[:-1] and pattern[:-1] not in (*ROOTS, "", ".")
        pattern = "**/" * anywhere + pattern + "**"
    head, slash, tail = pattern.partition("/")
    outside: tuple[str, ...] = ()
    if head in ROOTS:
        roots: tuple[str, ...] = getattr(place, ROOTS[head])
    elif not head:
        roots = ("",)
    elif head == "**" or not slash:
        roots, tail = ("",), pattern if head == "**" else f"**/{pattern}"
    else:
        roots, tail = place.project, pattern.removeprefix("./")
    folder, rest = split_literal(f"/{tail}")
    globs = []
    for root in roots:
        if head == "{tmp}":  # a home folder inside a temporary one is still a home folder
            outside = tuple(home for home in place.home if is_within(home, root))
        globs.append(PathGlob(root.rstrip("/") + folder, rest, outside))
    return globs
