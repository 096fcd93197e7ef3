"""A repository on the disk: its branches, and which of its files git could not restore."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from gatekeeper.facts.git import Git, NoAnswer, work_tree
from gatekeeper.facts.tracking import is_blob

USUAL_DEFAULTS = frozenset({"main", "master", "trunk"})
_MOST_COMMITS = 200
_MOST_HASHED = 8 * 2**20
_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")


class Commit(NamedTuple):
    id: str
    author: str
    subject: str


class Tracked(NamedTuple):
    """A file in the index, or one whose removal from it is staged."""

    blob: str
    mode: str
    staged: bool = False  # the index differs from the last commit
    edited: bool = False  # the working tree differs from the index


class Repository:
    """As seen from `folder`. Paths are given as git takes them there, and returned absolute."""

    def __init__(self, folder: str, deadline: float | None = None) -> None:
        folder = os.path.realpath(folder)
        if (root := work_tree(folder)) is None:
            raise NoAnswer("no repository")
        self.root, self.folder, self.git = root, folder, Git(folder, deadline)

    @cached_property
    def branch(self) -> str | None:
        """None if HEAD is detached."""
        name = self.git.ask("symbolic-ref", "-q", "HEAD", ok=(0, 1)).strip()
        return name.removeprefix("refs/heads/") or None

    @cached_property
    def refs(self) -> dict[str, str]:
        """The local and remote branches by full name, each with the one that it is an alias of."""
        listed = self.git.ask(
            "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes"
        )
        return dict(line.partition(" ")[::2] for line in listed.split("\n") if line)

    @cached_property
    def tags(self) -> list[str]:
        return self.git.ask("for-each-ref", "--format=%(refname)", "refs/tags").split()

    @cached_property
    def defaults(self) -> frozenset[str]:
        """The branch that each remote calls its default, and the usual names for one."""
        named = (
            to[len(ref) - 4 :] for ref, to in self.refs.items() if to and ref.endswith("/HEAD")
        )
        return USUAL_DEFAULTS.union(named, self.git.settings.get("init.defaultbranch", ()))

    @cached_property
    def user(self) -> str:
        """The address that commits are made under here."""
        return (
            self.git.setting("user.email")
            or self.git.ask("log", "-g", "-1", "--no-show-signature", "--format=%ge", "HEAD", "--")
        ).strip()

    def commit(self, revision: str) -> str:
        if revision.startswith("-"):
            raise NoAnswer("not a revision")
        return self.git.ask("rev-parse", "--verify", f"{revision}^{{commit}}").strip()

    def commits(self, *words: str, without: Iterable[str] = (), some: bool = False) -> list[Commit]:
        """What `git rev-list` gives, short of the history of the refs `without`.

        Past a limit there is no answer, unless `some` of them will do.
        """
        listed = self.git.ask(
            *("rev-list", f"--max-count={_MOST_COMMITS + 1}", "--format=%H%x00%ae%x00%s"),
            *("--stdin", *words, "--"),
            stdin="".join(f"^{ref}\n" for ref in without),
        )
        found = _commits(listed)
        if len(found) > _MOST_COMMITS and not some:
            raise NoAnswer("too many commits")
        return found

    def stashes(self) -> list[Commit]:
        listed = self.git.ask(
            *("log", "-g", "--no-show-signature", "--format=%H%x00%ae%x00%gs"),
            *("--ignore-missing", "refs/stash", "--"),
        )
        return _commits(listed)

    def tracked(self, paths: Sequence[str], *, with_removed: bool = False) -> dict[str, Tracked]:
        """The files below `paths` that git knows. A submodule's own files are not looked at."""
        found = {}
        listed = self.git.ask("ls-files", "-z", "--stage", "-v", "--full-name", "--", *paths)
        for entry in listed.split("\0")[:-1]:
            head, _, name = entry.partition("\t")
            flag, mode, blob, _ = head.split(" ")
            path = f"{self.root}/{name}"
            # Status hides the edits of a file marked assume-unchanged or skip-worktree.
            found[path] = Tracked(blob, mode, edited=flag != "H" and _differs(path, blob))
        if not found and not with_removed:
            return found
        if self.git.setting("core.worktree") and os.path.isdir(f"{self.root}/.git"):
            raise NoAnswer("the working tree is elsewhere")
        listed = self.git.compare(*_STATUS, "--ignore-submodules=all", "--", *paths)
        for entry in listed.split("\0")[:-1]:
            path = f"{self.root}/{entry[3:]}"
            old = found.get(path, Tracked("", ""))
            found[path] = old._replace(staged=entry[0] != " ", edited=old.edited or entry[1] != " ")
        return found

    @cached_property
    def has_commit(self) -> bool:
        return bool(self.git.ask("rev-parse", "-q", "--verify", "HEAD", ok=(0, 1)))

    def only_in(self, commit: str, paths: Sequence[str]) -> list[str]:
        """The files below `paths` that `commit` has and the index lacks."""
        words = ("diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=D")
        listed = self.git.compare(*words, "--ignore-submodules=all", commit, "--", *paths)
        return [f"{self.root}/{name}" for name in listed.split("\0")[:-1]]

    def cleaned(self, options: Sequence[str], paths: Sequence[str]) -> list[str]:
        """The files and folders that `git clean` would remove."""
        listed = self.git.compare(
            "-c", "core.quotePath=true", "clean", "-n", *options, "--", *paths
        )
        lead = "Would remove "
        names = (line.removeprefix(lead) for line in listed.split("\n") if line.startswith(lead))
        return [os.path.normpath(os.path.join(self.folder, _unquoted(name))) for name in names]

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of the absolute `paths` that git ignores. A folder with a tracked file is not."""
        listed = "".join(f"{path}\0" for path in paths)
        found = listed and self.git.ask("check-ignore", "-z", "--stdin", stdin=listed, ok=(0, 1))
        return set(found.split("\0")[:-1])


def _commits(listed: str) -> list[Commit]:
    return [Commit(*line.split("\0", 2)) for line in listed.split("\n") if "\0" in line]


def _differs(path: str, blob: str) -> bool:
    with suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) <= _MOST_HASHED:
            with open(path, "rb") as file:
                return not is_blob(file.read(), blob)
    return True


def _unquoted(name: str) -> str:
    """Git writes an unusual name as a C string."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(codecs.decode(name[1:-1], "unicode_escape").encode("latin-1"))
