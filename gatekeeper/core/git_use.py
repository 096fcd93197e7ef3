"""What a git command does to a repository, as far as its command line shows."""

from __future__ import annotations

from typing import NamedTuple

# In place of a branch's name. Git allows neither text in one.
ANY_BRANCH = "*"  # it cannot be told which
CHECKED_OUT = "^checked-out"  # the one that is checked out before the line runs

# What earlier commands of the line may have changed.
FILES = "files"  # the working tree, the index, or which branch is checked out
COMMITS = "commits"  # where local branches point
REMOTES = "remotes"  # the settings, and what is known of the remotes


class GitUse(NamedTuple):
    job: str  # a key of `gatekeeper.shell.roles.git.JOBS`
    folder: str | None  # where it runs; None if that is not known
    current: tuple[str, ...]  # the branches that may be checked out by then
    earlier: frozenset[str]
    flags: frozenset[str]
    understood: bool  # every word and option is accounted for
    branches: tuple[str, ...] = ()  # the local branches that it moves, makes or deletes
    revision: str | None = None  # the commit or stash that it takes; for a push, the lease
    paths: tuple[str, ...] = ()  # as git takes them: relative to `folder`, and maybe patterns
    remote: str | None = None
    refspecs: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()  # the patterns of `git clean -e`

    @property
    def deletes(self) -> bool:
        """Whether a push removes something from its remote."""
        return "--delete" in self.flags or any(e.lstrip("+").startswith(":") for e in self.refspecs)

    @property
    def pushes_tags(self) -> bool:
        return "--tags" in self.flags or any(e == "tag" or "tags/" in e for e in self.refspecs)
