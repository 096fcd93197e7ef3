"""Sorts files that are about to go by who could bring them back: git, a build tool, or nobody."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import translate
from functools import cache
from typing import NamedTuple

from gatekeeper.core.paths import is_within
from gatekeeper.facts.git import NoAnswer, work_tree
from gatekeeper.facts.listing import entries, is_folder
from gatekeeper.facts.repository import Repository, Tracked
from gatekeeper.shell.vocabulary import load

_MOST_PATHSPECS = 50  # past this, it is quicker to list the whole repository
_KINDS = (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR)


class Found(NamedTuple):
    path: str
    status: os.stat_result
    tracked: bool = False
    blob: tuple[str, str] | None = None  # the repository that has it committed, and its id there
    likely_rebuilt: bool = False  # it lies in a folder such as `dist`, yet is not left out

    @property
    def is_irreplaceable(self) -> bool:
        return not self.blob and not stat.S_ISDIR(self.status.st_mode)


@cache
def _data() -> dict[str, list[str]]:
    data = load("rebuilt.yaml", "gatekeeper.facts")
    return {kind: names.split() for kind, names in data.items()}


@cache
def _names(*kinds: str) -> re.Pattern[str]:
    return re.compile("|".join(translate(name) for kind in kinds for name in _data()[kind]))


def is_rebuilt(path: str, *, folder: bool) -> bool:
    if _names("always").match(path.rpartition("/")[2]):
        return True
    return folder and any(os.path.lexists(f"{path}/{name}") for name in _data()["marked_by"])


class FileSurvey:
    """Names count only below `top`. Where git gives no answer, it can restore nothing."""

    def __init__(self, top: str, deadline: float) -> None:
        self.top, self.deadline = top, deadline
        self.root = cache(work_tree)
        self._repository = cache(lambda root: Repository(root, deadline))
        self._is_rebuilt = cache(lambda path: is_rebuilt(path, folder=is_folder(path)))

    def sort(self, paths: Iterable[str], *, trees: bool) -> list[Found]:
        """What exists of `paths`, and with `trees` below them. Raises `NoAnswer` if it is slow."""
        starts = [each for each in paths if not any(map(self._is_rebuilt, self._steps(each)))]
        statuses = dict(self._statuses(starts, trees))
        owners = {
            path: self.root(os.path.dirname(path))
            for path, status in statuses.items()
            if not stat.S_ISDIR(status.st_mode)
        }
        tracked = {root: self._tracked(root, starts) for root in set(owners.values()) if root}
        found = []
        for path, status in statuses.items():
            root = owners.get(path) or ""
            known = tracked.get(root, {}).get(path)
            # A submodule's or a worktree's `.git` is a file: its commits lie elsewhere, and stay.
            stays = f"{root}/.git/HEAD" not in statuses
            is_held = known and stays and not (known.staged or known.edited)
            blob = (root, known.blob) if known and is_held else None
            is_likely = not known and any(self._named(path, "if_ignored", "perhaps"))
            found.append(Found(path, status, known is not None, blob, is_likely))
        return found

    def _statuses(self, starts: list[str], trees: bool) -> Iterator[tuple[str, os.stat_result]]:
        """In rounds, so that git is asked at once about all the folders that it may ignore."""
        while starts:
            ignored = self._ignored({up for p in starts for up in self._named(p, "if_ignored")})
            pending = [path for path in starts if ignored.isdisjoint(self._steps(path))]
            starts = []
            while pending:
                try:
                    status = os.lstat(path := pending.pop())
                except OSError:
                    continue
                if stat.S_IFMT(status.st_mode) in _KINDS:
                    yield path, status
                is_open = trees and stat.S_ISDIR(status.st_mode)
                for each in entries(path, self.deadline) if is_open else ():
                    if not is_rebuilt(each.path, folder=each.is_dir(follow_symlinks=False)):
                        is_doubtful = _names("if_ignored").match(each.name)
                        (starts if is_doubtful else pending).append(each.path)

    def _steps(self, path: str) -> Iterator[str]:
        """`path` and its folders, short of the top."""
        while len(path) > len(self.top):
            yield path
            path = path.rpartition("/")[0]

    def _named(self, path: str, *kinds: str) -> Iterator[str]:
        return (each for each in self._steps(path) if _names(*kinds).match(each.rpartition("/")[2]))

    def _tracked(self, root: str, starts: list[str]) -> dict[str, Tracked]:
        specs = [f":(literal){path}" for path in starts if is_within(path, root)]
        is_whole = len(specs) > _MOST_PATHSPECS or any(is_within(root, path) for path in starts)
        with suppress(NoAnswer):
            return self._repository(root).tracked([] if is_whole else specs)
        return {}

    def _ignored(self, paths: set[str]) -> set[str]:
        by_root: dict[str | None, list[str]] = {}
        for path in paths:
            by_root.setdefault(self.root(os.path.dirname(path)), []).append(path)
        ignored: set[str] = set()
        for root, own in by_root.items():
            with suppress(NoAnswer):
                ignored |= self._repository(root).ignored(own) if root else set()
        return ignored
