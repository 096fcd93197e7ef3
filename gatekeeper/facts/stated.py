"""A repository as a policy test, an example or a transcript states it. The disk is not read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from gatekeeper.core.acts import NOT_KEPT, Act
from gatekeeper.core.git_use import COMMITS, REMOTES, GitUse
from gatekeeper.core.paths import ancestors, is_within
from gatekeeper.facts import pushes
from gatekeeper.facts.discards import Stake
from gatekeeper.facts.git import NoAnswer
from gatekeeper.facts.losses import may_lose
from gatekeeper.facts.project import Worktrees
from gatekeeper.facts.repository import USUAL_DEFAULTS, Commit
from gatekeeper.shell import ScriptText


@dataclass(frozen=True)
class StatedRepository:
    """`facts` has the keys of a test's `repository`; with None, nothing is known.

    Unless it is `whole`, it tells only the branch. Paths in it start at `root`.
    """

    root: str = ""
    facts: Mapping[str, Any] | None = None
    whole: bool = True
    new_files: tuple[str, ...] = ()  # any other file that is written counts as there already

    def paths(self, key: str) -> list[str]:
        names = (self.facts or {}).get(key, ())
        return [os.path.normpath(os.path.join(self.root, name)) for name in names]

    @property
    def worktrees(self) -> Worktrees | None:
        others = tuple(self.paths("other_worktrees"))
        return Worktrees((self.root,), others) if others else None

    def not_kept(self, acts: Iterable[Act]) -> tuple[Act, ...]:
        """The acts' changes to the files that are stated to be too large."""
        return tuple(
            Act(act.effect, path=path, tags=frozenset({NOT_KEPT}), note="it is too large to keep")
            for act in acts
            for path in self.paths("too_large")
            if act.path and may_lose(act) and "moved" not in act.tags
            if any(fnmatchcase(up, act.path) for up in (ancestors(path) if act.tree else [path]))
        )

    def script(self, path: str) -> ScriptText | None:
        for name, text in (self.facts or {}).get("scripts", {}).items():
            if os.path.normpath(os.path.join(self.root, name)) == path:
                return ScriptText(text)
        return None

    def _stated(self, folder: str) -> Mapping[str, Any]:
        if self.facts is None or not is_within(folder, self.root):
            raise NoAnswer("nothing is stated of this folder")
        return self.facts

    def branch(self, folder: str) -> str | None:
        return str(self._stated(folder).get("branch", "main"))

    def local_branches(self, folder: str) -> Sequence[str]:
        raise NoAnswer("the branches are not stated")

    def settings(self, folder: str) -> pushes.Settings:
        return {}

    def untracked(self, folder: str) -> Sequence[str]:
        return [path for path in self.paths("untracked") if is_within(path, folder)]

    def version(self, path: str) -> object:
        return None

    def at_stake(self, folder: str, use: GitUse) -> Stake:
        facts, is_settled = self._stated(folder), not use.earlier
        defaults = USUAL_DEFAULTS | {facts.get("default_branch", "main")}

        def commits(subjects: Iterable[str]) -> tuple[Commit, ...]:
            return tuple(Commit("", "", subject) for subject in subjects)

        def below(start: str, *keys: str) -> tuple[str, ...]:
            specs = [os.path.normpath(os.path.join(folder, each)) for each in use.paths] or [start]
            stated = (path for key in keys for path in self.paths(key))
            return tuple(
                path
                for path in stated
                if any(fnmatchcase(up, spec) for up in ancestors(path) for spec in specs)
            )

        def are_merged(names: Iterable[str]) -> bool:
            return all(name in facts.get("merged", ()) and name not in defaults for name in names)

        match use.job if self.whole else None:
            case "reset" | "switch" | "checkout" | "restore":
                moves = use.job == "reset" and use.revision not in (None, "HEAD")
                lost = commits(facts.get("unpushed", ()) if moves else ())
                return Stake(below(self.root, "edited"), lost, is_settled)
            case "clean":
                keys = ["untracked"] * ("-X" not in use.flags)
                keys += ["ignored"] * bool(use.flags & {"-x", "-X"})
                return Stake(below(folder, *keys), whole=is_settled)
            case "drop-stash" | "clear-stash":
                return Stake(commits=commits(facts.get("stashes", ())), whole=is_settled)
            case "delete-branch":
                is_sure = use.earlier.isdisjoint({COMMITS, REMOTES})
                return Stake(whole=is_sure and bool(use.branches) and are_merged(use.branches))
            case "push":
                changes = list(pushes.updates(use, {}))
                is_safe = pushes.is_guarded(use, changes, defaults)
                is_safe = is_safe and are_merged(each.branch for each in changes if not each.source)
                lost = commits(facts.get("others_commits", ()))
                return Stake(commits=lost * any(each.source for each in changes), whole=is_safe)
        raise NoAnswer("not a discard that can be stated")
