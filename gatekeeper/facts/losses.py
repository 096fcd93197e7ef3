"""Which files of the project a call is about to delete or overwrite."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from gatekeeper.core.acts import UNRESOLVED, Act
from gatekeeper.core.paths import is_within
from gatekeeper.facts.git import NoAnswer
from gatekeeper.facts.listing import entries, fits, is_folder, matching
from gatekeeper.facts.repository import Commit
from gatekeeper.facts.situation import Repositories, is_discard, stake_of
from gatekeeper.facts.survey import FileSurvey, Found, is_rebuilt
from gatekeeper.shell.paths import has_wildcard, landing
from gatekeeper.shell.vocabulary import COMMANDS

SECONDS = 4.0
_ARCHIVE_SECONDS = 1.0
_NO_LOSS = frozenset({"keeps-content", "creates", "container", "remote", "loses-nothing"})


class Losses(NamedTuple):
    going: list[Found]
    perhaps: list[Found]  # they may go, or they only move
    deleted: set[str]  # of `going`, the paths that are deleted and not overwritten
    stashes: list[tuple[str, Commit]]  # each with a folder of its repository
    unlisted: list[str]  # folders with more in them than could be listed in time


class _Target(NamedTuple):
    path: str
    tree: bool
    deletes: bool
    sure: bool


def may_lose(act: Act) -> bool:
    """False for nearly every act, and quick."""
    if act.path is None:
        # Even unforced, `git worktree remove` takes ignored files with it.
        removes = is_discard(act) or (act.git is not None and act.git.job == "remove-worktree")
        return removes and "loses-nothing" not in act.tags
    return act.effect in ("write", "delete", "destroy") and _NO_LOSS.isdisjoint(act.tags)


def needs_look(act: Act) -> bool:
    """As `may_lose`, and also False for a plain path at which there is nothing to lose."""
    if not may_lose(act):
        return False
    is_plain = act.path and not has_wildcard(act.path) and "any-depth" not in act.tags
    return not is_plain or any(map(os.path.lexists, filter(None, (act.path, act.real_path))))


def find_losses(acts: Sequence[Act], tops: Sequence[str], repositories: Repositories) -> Losses:
    """`tops` are the project's folders."""
    finder = _Finder(tops, repositories)
    for act, following in zip_longest(acts, acts[1:]):
        if may_lose(act) and not _stands_for_glob(act, following):
            finder.add(act)
    return finder.losses()


def _stands_for_glob(act: Act, following: Act | None) -> bool:
    """For rules, `rm dir/*` also counts as deleting `dir`. The glob's own act comes next."""
    if not (act.tree and following and following.path and following.command is act.command):
        return False
    folder, name = os.path.split(following.path)
    return folder == act.path and ("*" in name or "?" in name)


class _Finder:
    def __init__(self, tops: Sequence[str], repositories: Repositories) -> None:
        self.tops, self.repositories = tops, repositories
        self.deadline = time.monotonic() + SECONDS
        self.targets: dict[_Target, None] = {}
        self.found = Losses([], [], set(), [], [])

    def add(self, act: Act) -> None:
        if act.git and act.git.job in ("restore", "checkout") and act.path:
            return  # its discard says which files
        if act.path is None:
            self._add_discard(act)
            return
        sure = "moved" not in act.tags
        # A write to a path with an unknown part most often makes a new file.
        sure = sure and not (act.effect == "write" and UNRESOLVED in act.tags)
        pattern = act.real_path or act.path
        if not any(is_within(pattern, top) or is_within(top, pattern) for top in self.tops):
            if act.effect == "write" and os.path.islink(act.path):
                self._target(act.path, act, sure)
            return
        try:
            self._add_paths(act, pattern, sure)
        except NoAnswer:
            self.found.unlisted.extend([pattern] * sure)

    def _add_discard(self, act: Act) -> None:
        use = act.git
        if use and use.folder and (stake := stake_of(use, self.repositories)):
            for path in stake.removed or stake.files:
                self.targets[_Target(path, True, bool(stake.removed), True)] = None
            if use.job.endswith("-stash"):
                self.found.stashes.extend((use.folder, each) for each in stake.commits)

    def _add_paths(self, act: Act, pattern: str, sure: bool) -> None:
        if act.source is not None and act.effect == "write":
            for path, is_known in self._arrivals(act, pattern):
                self._target(path, act._replace(tree=not is_known), sure and is_known)
            return
        if act.source and is_folder(act.source) and is_folder(pattern):  # a mirror
            paths = [path for path in self._below(pattern) if not _is_in(path, pattern, act.source)]
        elif "any-depth" in act.tags:
            folder, name = os.path.split(pattern)
            below = (path for each in matching(folder, self.deadline) for path in self._below(each))
            paths = [each for each in below if fits(os.path.basename(each).lower(), name.lower())]
        else:
            paths = matching(pattern, self.deadline)
        if act.path and act.effect == "write" and act.real_path and os.path.islink(act.path):
            paths.append(act.path)  # `sed -i` and `ln -f` replace the link itself
        for path in paths:
            self._target(path, act, sure)

    def _arrivals(self, act: Act, pattern: str) -> Iterator[tuple[str, bool]]:
        """What a copy or an archive lands on. Where that cannot be told: the folder, and False."""
        source = act.source or ""
        if act.path and os.path.islink(act.path):
            yield act.path, True
        if "unpacks" in act.tags:
            is_plain = COMMANDS["renames_members"].isdisjoint((*act.flags, *act.operands[:1]))
            is_plain = is_plain and is_folder(pattern)
            if (names := _members(source) if is_plain else None) is None:
                yield pattern, False
            for name in names or ():
                yield os.path.normpath(f"{pattern}/{name}"), True
            return
        sources = matching(source, self.deadline) if source else []
        if not sources:  # they are remote, or the line has yet to make them
            found = matching(pattern, self.deadline)
            yield from ((each, each == pattern and not is_folder(each)) for each in found)
        folder, name = os.path.split(pattern)
        for each in sources:
            keeps_name = name == os.path.basename(source)
            arrival = f"{folder}/{os.path.basename(each)}" if keeps_name else pattern
            if not (os.path.isdir(each) and os.path.isdir(arrival)):
                yield arrival, True
                continue
            for path in self._below(each):
                if not _is_in(path, each, arrival):
                    yield arrival + path[len(each) :], True

    def _below(self, folder: str) -> Iterator[str]:
        pending = [folder]
        while pending:
            for each in entries(pending.pop(), self.deadline):
                has_entries = each.is_dir(follow_symlinks=False)
                if each.name != ".git" and not is_rebuilt(each.path, folder=has_entries):
                    yield each.path
                    pending += [each.path] * has_entries

    def _target(self, path: str, act: Act, sure: bool) -> None:
        if os.path.lexists(path) and (act.tree or not is_folder(path)):
            path = landing(path, follow=False)
            if act.effect == "write" and os.path.islink(path):
                self.targets[_Target(os.path.realpath(path), False, False, sure)] = None
            self.targets[_Target(path, act.tree, act.effect != "write", sure)] = None

    def losses(self) -> Losses:
        groups: dict[_Target, list[str]] = {}
        for target in self.targets:
            top = max((t for t in self.tops if is_within(target.path, t)), key=len, default=None)
            inside = [top for top in self.tops if target.tree and is_within(top, target.path)]
            for path, own in [(target.path, top)] if top else zip(inside, inside, strict=True):
                groups.setdefault(target._replace(path=own), []).append(path)
        found, seen = self.found, set()
        for (top, tree, deletes, sure), paths in sorted(
            groups.items(), key=lambda g: not g[0].sure
        ):
            try:
                files = FileSurvey(top, self.deadline).sort(paths, trees=tree)
            except NoAnswer:
                found.unlisted.extend(paths * sure)
                continue
            for each in (each for each in files if each.path not in seen):
                seen.add(each.path)
                (found.going if sure and not each.likely_rebuilt else found.perhaps).append(each)
                found.deleted.update([each.path] * deletes)
        return found


def _is_in(path: str, folder: str, other: str) -> bool:
    """Whether `other` has the same file at the same place, going by its size and time."""
    with suppress(OSError):
        one, two = os.lstat(path), os.lstat(other + path[len(folder) :])
        are_folders = stat.S_ISDIR(one.st_mode) and stat.S_ISDIR(two.st_mode)
        return are_folders or (one.st_size, one.st_mtime_ns) == (two.st_size, two.st_mtime_ns)
    return False


def _members(archive: str) -> list[str] | None:
    """None if the archive cannot be listed at once."""
    import tarfile
    import zipfile

    deadline, names = time.monotonic() + _ARCHIVE_SECONDS, []
    if not os.path.isfile(archive):
        return None
    with suppress(Exception):  # each decompressor has errors of its own
        if zipfile.is_zipfile(archive) and not tarfile.is_tarfile(archive):
            with zipfile.ZipFile(archive) as packed:
                return packed.namelist()
        with tarfile.open(archive) as members:
            for member in members:
                if time.monotonic() > deadline or member.size > 2**28:
                    return None
                names.append(member.name)
        return names
    return None
