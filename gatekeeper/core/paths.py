"""Path patterns, bound to a place and held against the paths of acts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from gatekeeper.core.acts import Act, Place

ROOTS = {
    "~": "home",
    "{project}": "project",
    "{tmp}": "tmp",
    "{claude}": "claude",
    "{gate}": "gate",
}
_MAGIC = re.compile(r"[*?\[{\\]")


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. The root folder may be written as ""."""
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/")


def ancestors(path: str) -> Iterator[str]:
    """`path` and each folder above it, ending with "" for the root."""
    while path := path.rstrip("/"):
        yield path
        path = path.rpartition("/")[0]
    yield ""


def split_literal(pattern: str) -> tuple[str, str]:
    """An absolute pattern's leading folders that hold no wildcard, and the rest."""
    if (magic := _MAGIC.search(pattern)) is None:
        return pattern.rstrip("/"), ""
    cut = pattern.rfind("/", 0, magic.start())
    return pattern[:cut], pattern[cut + 1 :]


class PathGlob:
    """A pattern below one folder. `outside` lists folders in there that it leaves out."""

    def __init__(
        self, folder: str, rest: str, ignore_case: bool, outside: tuple[str, ...] = ()
    ) -> None:
        self.ignore_case = ignore_case
        self.folder, self.rest = self._cased(folder), self._cased(rest)
        self.outside = tuple(map(self._cased, outside))

    def _cased(self, text: str) -> str:
        return text.lower() if self.ignore_case else text

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX
        patterns = [self.rest, self.rest.removesuffix("/**")]
        return re.compile("|".join(glob.translate(patterns, flags=flags)[0]))

    def matches(self, path: str) -> bool:
        path = self._cased(path)
        if not is_within(path, self.folder):
            return False
        if self.outside and any(is_within(path, folder) for folder in self.outside):
            return False
        below = path[len(self.folder) + 1 :]
        if self.rest in ("", "**"):
            return self.rest == "**" or not below
        return self._regex.match(below) is not None

    def touches(self, act: Act) -> bool:
        """Whether the act reaches a matching path by either spelling, or as part of a tree."""
        return any(
            self.matches(path) or (act.tree and self._lies_below(path))
            for path in (act.path, act.real_path)
            if path
        )

    def covers(self, act: Act) -> bool:
        """Whether the place where the effect really lands matches."""
        path = act.real_path or act.path
        return path is not None and self.matches(path)

    def _lies_below(self, path: str) -> bool:
        return bool(self.folder) and is_within(self.folder, self._cased(path).rstrip("/"))


def bind(pattern: str, place: Place) -> list[PathGlob]:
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
        globs.append(PathGlob(root.rstrip("/") + folder, rest, place.ignore_case, outside))
    return globs
