"""What a git command that discards something would lose, in the repository as it is now."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from gatekeeper.core.git_use import COMMITS, REMOTES, GitUse
from gatekeeper.core.paths import ancestors
from gatekeeper.facts import listing
from gatekeeper.facts.git import NoAnswer
from gatekeeper.facts.pushes import Update, is_guarded, updates
from gatekeeper.facts.repository import Commit, Repository
from gatekeeper.facts.survey import FileSurvey

_SUBMODULE = "160000"


class Stake(NamedTuple):
    files: tuple[str, ...] = ()  # whose content is lost
    commits: tuple[Commit, ...] = ()
    whole: bool = True  # nothing else can be lost
    removed: tuple[str, ...] = ()  # the paths to keep a copy of, if they differ from `files`


def at_stake(repository: Repository, use: GitUse) -> Stake:
    """Raises `NoAnswer` where it cannot be told. `use.current` must hold real names."""
    if use.job not in _JOBS or not (use.job == "ref" or repository.has_commit):
        raise NoAnswer("not a discard that can be looked into")
    return _JOBS[use.job](repository, use)


def _reset(repository: Repository, use: GitUse) -> Stake:
    stake = _overwritten(repository, use, use.revision or "HEAD", (":/",))
    if use.revision in (None, "HEAD"):
        return stake
    return stake._replace(commits=_left_behind(repository, use.revision, repository.branch))


def _switch(repository: Repository, use: GitUse) -> Stake:
    name = use.revision or "HEAD"
    if (revision := _branch_or_commit(repository, name)) is None:
        return _restore(repository, use._replace(revision=None, paths=(name,)))
    stake = _overwritten(repository, use, revision, (":/",))
    commits = () if repository.branch else _left_behind(repository, revision, None)
    return stake._replace(commits=commits)


def _checkout(repository: Repository, use: GitUse) -> Stake:
    if use.paths and (revision := _branch_or_commit(repository, use.paths[0])):
        if len(use.paths) == 1:
            return _switch(repository, use._replace(revision=revision))
        use = use._replace(revision=revision, paths=use.paths[1:])
    return _restore(repository, use)


def _restore(repository: Repository, use: GitUse) -> Stake:
    return _overwritten(repository, use, use.revision, use.paths or (":/",))


def _branch_or_commit(repository: Repository, name: str) -> str | None:
    """As `git switch` does, a branch that only one remote has is found by its name."""
    try:
        return repository.commit("@{-1}" if name == "-" else name)
    except NoAnswer:
        remote = [ref for ref in repository.refs if ref.split("/", 3)[3:] == [name]]
        return remote[0] if len(remote) == 1 and remote[0].startswith("refs/remotes/") else None


def _overwritten(
    repository: Repository, use: GitUse, revision: str | None, paths: tuple[str, ...]
) -> Stake:
    """What is lost when `paths` are taken from a commit or, with none, from the index."""
    commit = revision and repository.commit(revision)
    tracked = repository.tracked(paths, with_removed=True)
    arriving = repository.only_in(commit, paths) if commit else []
    if not tracked and not arriving:
        raise NoAnswer("no such path")
    changed = {p: each for p, each in tracked.items() if each.edited or (commit and each.staged)}
    lost = {path for path, each in changed.items() if commit and each.staged and each.blob}
    lost.update(_in_the_way([*changed, *arriving], repository.root, lambda path: path in tracked))
    recurses = repository.git.is_on("submodule.recurse") and any(
        each.mode == _SUBMODULE for each in tracked.values()
    )
    return Stake(tuple(sorted(lost)), whole=not use.earlier and not recurses)


def _in_the_way(paths: Iterable[str], root: str, is_known: Callable[[str], bool]) -> Iterator[str]:
    """What git would remove to write `paths`: each itself, or a file where a folder must be."""
    for path in paths:
        if os.path.lexists(path):
            yield path
        for above in ancestors(os.path.dirname(path)):
            if len(above) <= len(root):
                break
            if os.path.lexists(above) and not listing.is_folder(above) and not is_known(above):
                yield above


def _left_behind(repository: Repository, target: str, moved: str | None) -> tuple[Commit, ...]:
    """The commits of HEAD that no branch, tag or remote has once `moved` is at `target`."""
    others = _holders(repository, but=[f"refs/heads/{moved}"])
    return tuple(repository.commits("HEAD", without=[repository.commit(target), *others]))


def _holders(repository: Repository, but: Container[str] = ()) -> list[str]:
    """The branches and tags that keep commits."""
    branches = (ref for ref, alias in repository.refs.items() if not alias)
    return [ref for ref in (*branches, *repository.tags) if ref not in but]


def _force_refs(repository: Repository, use: GitUse) -> Stake:
    """The commits that only the branches or tags that are overwritten have."""
    sources = {ref: source for source, _, ref in (each.rpartition(":") for each in use.refspecs)}
    tips = [ref for ref in _holders(repository) if ref in sources]
    kept = [_branch_or_commit(repository, source) for source in sources.values() if source]
    others = [*filter(None, kept), *_holders(repository, but=tips)]
    commits = repository.commits(*tips, without=others, some=True) if tips else ()
    # An earlier command may have removed the branch or tag that keeps them now.
    return Stake(commits=tuple(commits), whole=bool(sources) and all(kept) and not use.earlier)


def _clean(repository: Repository, use: GitUse) -> Stake:
    # `-ff` also removes repositories, and the flags do not say how often `-f` was given.
    options = ["-ff", *use.flags & {"-d", "-x", "-X"}, *(f"--exclude={x}" for x in use.excluded)]
    exist = (
        listing.matching(os.path.join(repository.folder, each), repository.git.deadline)
        for each in use.paths
    )
    removed = repository.cleaned(options, use.paths)
    return _removal(repository, removed, whole=not use.earlier and all(exist))


def _remove_worktree(repository: Repository, use: GitUse) -> Stake:
    folder = os.path.realpath(os.path.join(repository.folder, *use.paths[:1]))
    if len(use.paths) != 1 or not os.path.isfile(f"{folder}/.git"):
        raise NoAnswer("no such worktree")
    other = Repository(folder, repository.git.deadline)
    inside = [
        each.path for each in listing.entries(folder, other.git.deadline) if each.name != ".git"
    ]
    stake = _removal(other, inside, whole=not use.earlier)
    detached = () if other.branch else other.commits("HEAD", without=other.refs)
    return stake._replace(commits=tuple(detached))


def _removal(repository: Repository, paths: list[str], *, whole: bool) -> Stake:
    found = FileSurvey(repository.root, repository.git.deadline).sort(paths, trees=True)
    lost = sorted(each.path for each in found if each.is_irreplaceable)
    return Stake(tuple(lost), whole=whole, removed=tuple(paths))


def _stashes(repository: Repository, use: GitUse) -> Stake:
    stashes = repository.stashes()
    if use.revision:
        dropped = repository.commit(use.revision)
        stashes = [each for each in stashes if each.id == dropped][:1]
        if not stashes:
            raise NoAnswer("no such stash")
    return Stake(commits=tuple(stashes), whole=not use.earlier)


def _delete_branch(repository: Repository, use: GitUse) -> Stake:
    """A branch is merged if the default branch has its commits, or another that is sure to stay."""
    tips = [f"refs/heads/{name}" for name in use.branches]
    if not tips or not set(tips) <= repository.refs.keys():
        raise NoAnswer("no such branch")
    staying = [
        ref
        for ref, alias in repository.refs.items()
        if not alias
        and (name := _name(ref)) not in use.branches
        and (name in repository.defaults or not use.earlier)
    ]
    is_sure = use.earlier.isdisjoint({COMMITS, REMOTES})
    return Stake(
        commits=tuple(repository.commits(*tips, without=staying)),
        whole=is_sure and repository.defaults.isdisjoint(use.branches),
    )


def _push(repository: Repository, use: GitUse) -> Stake:
    changes = list(updates(use, repository.git.settings))
    commits = [commit for each in changes for commit in _dropped(repository, use, each)]
    return Stake(commits=tuple(commits), whole=is_guarded(use, changes, repository.defaults))


def _dropped(repository: Repository, use: GitUse, update: Update) -> list[Commit]:
    """For a deletion, the commits that are not merged. Else other people's that it drops."""
    below = f"refs/remotes/{update.remote}/"
    fetched = repository.git.settings.get(f"remote.{update.remote}.fetch", ())
    if "*" in update.branch or not any(f":{below}" in spec for spec in fetched):
        raise NoAnswer("the remote's branches are not followed")
    theirs: str | None = below + update.branch if below + update.branch in repository.refs else None
    if use.revision and ":" in use.revision:  # the lease names the commit that it replaces
        expected = use.revision.partition(":")[2]
        theirs = repository.commit(expected) if expected else theirs
    defaults = {below + name for name in repository.defaults - {update.branch}}
    merged = defaults & repository.refs.keys()
    if not update.source:
        if theirs is None:
            raise NoAnswer("no such branch")
        return repository.commits(theirs, without=merged)
    if theirs is None:  # the lease then holds only if the remote has no such branch
        return []
    if COMMITS in use.earlier or (
        use.earlier and f"refs/heads/{update.source}" not in repository.refs
    ):
        dropped = repository.commits(theirs, without=merged)  # any of them may be gone by then
    else:
        span = f"{repository.commit(update.source)}...{theirs}"
        dropped = repository.commits("--cherry-pick", "--right-only", span, without=merged)
    return [each for each in dropped if each.author.lower() != repository.user.lower()]


def _name(ref: str) -> str:
    return ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]


_JOBS: dict[str, Callable[[Repository, GitUse], Stake]] = {
    "reset": _reset,
    "switch": _switch,
    "checkout": _checkout,
    "restore": _restore,
    "clean": _clean,
    "remove-worktree": _remove_worktree,
    "drop-stash": _stashes,
    "clear-stash": _stashes,
    "delete-branch": _delete_branch,
    "ref": _force_refs,
    "push": _push,
}
