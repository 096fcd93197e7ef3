"""Adds to a call's acts what the repository's state shows: branches, and what a discard loses."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from hashlib import sha256
from typing import Protocol

from gatekeeper.core.acts import Act
from gatekeeper.core.git_use import ANY_BRANCH, CHECKED_OUT, GitUse
from gatekeeper.core.paths import is_within
from gatekeeper.facts import discards, git, pushes
from gatekeeper.facts.discards import Stake
from gatekeeper.facts.git import NoAnswer
from gatekeeper.facts.project import Worktrees
from gatekeeper.facts.repository import Repository

_MOST_NAMED = 5


class Repositories(Protocol):
    """Where the answers come from. Each method may raise `NoAnswer`."""

    def branch(self, folder: str) -> str | None: ...
    def local_branches(self, folder: str) -> Sequence[str]: ...
    def settings(self, folder: str) -> pushes.Settings: ...
    def at_stake(self, folder: str, use: GitUse) -> Stake: ...
    def untracked(self, folder: str) -> Sequence[str]:
        """The files below `folder` that git neither has nor ignores."""

    def version(self, path: str) -> object:
        """Something that changes whenever the file does."""


class OnDisk:
    """For one call: nothing is asked twice, and all questions share a deadline."""

    def __init__(self) -> None:
        self._deadline = 0.0
        self._opened: dict[str, Repository] = {}
        self._stakes: dict[GitUse, Stake] = {}

    def _open(self, folder: str) -> Repository:
        self._deadline = self._deadline or time.monotonic() + git.SECONDS
        if folder not in self._opened:
            self._opened[folder] = Repository(folder, self._deadline)
        return self._opened[folder]

    def branch(self, folder: str) -> str | None:
        return self._open(folder).branch

    def local_branches(self, folder: str) -> Sequence[str]:
        refs = self._open(folder).refs
        return [ref.removeprefix("refs/heads/") for ref in refs if ref.startswith("refs/heads/")]

    def settings(self, folder: str) -> pushes.Settings:
        return self._open(folder).git.settings

    def at_stake(self, folder: str, use: GitUse) -> Stake:
        if use not in self._stakes:
            self._stakes[use] = discards.at_stake(self._open(folder), use)
        return self._stakes[use]

    def untracked(self, folder: str) -> Sequence[str]:
        words = "ls-files", "-z", "--others", "--exclude-standard"
        if git.work_tree(os.path.realpath(folder)):
            listed = self._open(folder).git.ask(*words)
        else:  # the line may make the repository first
            listed = git.Git(folder, self._deadline).ask_as_if_new(*words)
        return [os.path.join(folder, name) for name in listed.split("\0")[:-1]]

    def version(self, path: str) -> object:
        with suppress(OSError):
            status = os.lstat(path)
            return status.st_size, status.st_mtime_ns
        return None


def is_discard(act: Act) -> bool:
    return act.git is not None and not act.tags.isdisjoint({"uncommitted", "history"})


def situate(
    acts: list[Act], repositories: Repositories, worktrees: Worktrees | None, *, branches: bool
) -> list[Act]:
    """`branches` says whether a rule asks about them; if not, only a force-push has them."""
    found = []
    for act in acts:
        if act.git and (branches or (act.git.job == "push" and is_discard(act))):
            act = act._replace(branches=_branches(act.git, repositories))
        if _loses_commits(act, repositories):
            found.append(act)
            act = act._replace(effect="destroy", path=None, tags=frozenset({"history"}))
        if is_discard(act):
            act = _weighed(act, repositories)
        if worktrees and _changes_another(act, worktrees):
            act = act._replace(tags=act.tags | {"other-worktree"})
        if not (act.path and _is_excluded(act.path, act.excluded)):
            found.append(act)
        if "staged" in act.tags and act.tree and act.path:
            with suppress(NoAnswer):
                new = (
                    e for e in repositories.untracked(act.path) if not _is_excluded(e, act.excluded)
                )
                found += (act._replace(path=path, real_path=None, tree=False) for path in new)
    return found


def _loses_commits(act: Act, repositories: Repositories) -> bool:
    """An everyday write, such as `git branch -M main`, is a discard only where that shows."""
    if act.effect != "write" or act.git is None or act.git.job != "ref":
        return False
    stake = stake_of(act.git, repositories)
    return bool(stake and stake.commits)


def _is_excluded(path: str, patterns: Sequence[str]) -> bool:
    """As in an ignore file, the last pattern that fits decides, and `!` takes a file back in."""
    for each in reversed(patterns):
        if fnmatchcase(f"{path}/", f"{each.removeprefix('!')}/*"):
            return not each.startswith("!")
    return False


def stake_of(use: GitUse, repositories: Repositories) -> Stake | None:
    with suppress(NoAnswer):
        if use.folder:
            return repositories.at_stake(use.folder, _named(use, repositories))
    return None


def _named(use: GitUse, repositories: Repositories) -> GitUse:
    """With the name of the branch that is checked out, wherever that is needed."""
    texts = (*use.branches, *use.refspecs, use.revision or "")
    if use.job != "push" and not any(CHECKED_OUT in text for text in texts):
        return use
    name: str | None = ANY_BRANCH
    with suppress(NoAnswer):
        name = repositories.branch(use.folder) if use.folder else name

    def named(texts: tuple[str, ...]) -> tuple[str, ...]:
        kept = (text for text in texts if name or text != CHECKED_OUT)
        return tuple(text.replace(CHECKED_OUT, name or "HEAD") for text in kept)

    return use._replace(
        current=named(use.current),
        branches=named(use.branches),
        refspecs=named(use.refspecs),
        revision=use.revision and use.revision.replace(CHECKED_OUT, name or "HEAD"),
    )


def _branches(use: GitUse, repositories: Repositories) -> tuple[str, ...]:
    use = _named(use, repositories)
    if use.job != "push":
        return use.branches
    settings: pushes.Settings = {}
    with suppress(NoAnswer):
        settings = repositories.settings(use.folder) if use.folder else {}
    names = [each.branch for each in pushes.updates(use, settings)]
    with suppress(NoAnswer):
        if use.folder and not use.earlier and use.flags & {"--all", "--branches"}:
            names = list(repositories.local_branches(use.folder))
    return tuple(dict.fromkeys(names))


def _weighed(act: Act, repositories: Repositories) -> Act:
    use = act.git
    if use is None or (stake := stake_of(use, repositories)) is None:
        return act
    # A setting given on the line, such as `-c gc.pruneExpire=now`, makes it not understood.
    is_whole = stake.whole and use.understood
    if not stake.files and not stake.commits:
        return act._replace(tags=act.tags | {"loses-nothing"}) if is_whole else act
    lost = [(path, repositories.version(path)) for path in stake.files], stake.commits
    digest = sha256(ascii(lost).encode()).hexdigest()[:16]
    files = [os.path.relpath(path, use.folder) for path in stake.files[:_MOST_NAMED]]
    commits = [f'{each.id[:7]} "{each.subject[:50]}"'.strip() for each in stake.commits[:3]]
    parts = ((files, len(stake.files)), (commits, len(stake.commits)))
    listed = ", and ".join(list_names(names, count) for names, count in parts if count)
    return act._replace(note=f"it loses {listed}", stake=digest if is_whole else "")


def list_names(names: Sequence[str], count: int) -> str:
    """`a, b and 3 more`. `names` are the first of `count`."""
    shown = [name if name.isprintable() else ascii(name) for name in names[:_MOST_NAMED]]
    shown += [f"{count - len(shown):,} more"] * (count > len(shown))
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))


def _changes_another(act: Act, worktrees: Worktrees) -> bool:
    if act.effect not in ("write", "delete", "destroy"):
        return False
    path = act.real_path or act.path
    if use := act.git:
        if use.job == "remove-worktree" and use.folder:
            path = os.path.normpath(os.path.join(use.folder, *use.paths[:1]))
        elif use.job not in ("other", "fetch", "push", "branch", "delete-branch"):
            path = path or use.folder
    if path is None:
        return False
    holders = (each for each in (*worktrees.own, *worktrees.others) if is_within(path, each))
    holder = max(holders, key=len, default=None)  # a worktree often lies inside the main one
    return holder in worktrees.others
