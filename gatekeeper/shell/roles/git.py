"""Puts on a git command's acts which branches, commits and paths it names. See `GitUse`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gatekeeper.core.acts import CHANGES, Act
from gatekeeper.core.git_use import ANY_BRANCH, CHECKED_OUT, COMMITS, FILES, REMOTES, GitUse
from gatekeeper.core.paths import is_within
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.options import Arguments
from gatekeeper.shell.specs import Spec
from gatekeeper.shell.values import HOLE, Scope, Value, Values
from gatekeeper.shell.vocabulary import Vocabulary

IN_PLACE = "in-place"  # of a wrapper that runs its command at once, in the same folder
NAMES = Vocabulary("git")
_CLUSTER = re.compile(r"-\w\w+")
_FORCES_COPY = re.compile(r"-[a-z]*C[a-z]*")
_EVERYTHING = frozenset({FILES, COMMITS, REMOTES})


class _Words(NamedTuple):
    operands: list[str]
    after_dashes: int | None  # how many of them follow `--`
    options: list[tuple[frozenset[str], str]]
    discards: bool
    spelt: list[str]  # those after the subcommand, where `-C` is not git's own

    def values(self, *spellings: str) -> list[str]:
        return [text for names, text in self.options if not names.isdisjoint(spellings)]


# A job's reader fills in the use. In its answer, `current` is what is checked out afterwards.
def _other(use: GitUse, words: _Words) -> GitUse:
    return use


def _forcing(use: GitUse, ref: str, source: str | None = None) -> GitUse:
    """It puts `ref` at `source`, whatever it held. That is HEAD if None, and nothing if empty."""
    if source is None:
        source = use.current[0] if len(use.current) == 1 else ANY_BRANCH
    return use._replace(job="ref", refspecs=(f"{source}:{ref}",))


def _commit(use: GitUse, words: _Words) -> GitUse:
    return use._replace(branches=use.current)


def _rebase(use: GitUse, words: _Words) -> GitUse:
    named = tuple(words.operands[0 if "--root" in use.flags else 1 :][-1:])
    return use._replace(branches=named or use.current, current=named or use.current)


def _reset(use: GitUse, words: _Words) -> GitUse:
    revision = next(iter(words.operands), None)
    only_index = words.after_dashes or len(words.operands) > 1 or revision in (None, "HEAD")
    return use._replace(
        branches=use.current if words.discards or not only_index else (),
        revision=revision,
        understood=use.understood and len(words.operands) < 2,
    )


def _switch(use: GitUse, words: _Words) -> GitUse:
    made = tuple(words.values("-b", "-B", "--create", "--force-create", "--orphan"))
    named = next(iter(words.operands), None)
    use = use._replace(job="switch", branches=made, revision=named)
    for name in words.values("-B", "--force-create")[-1:]:
        if words.discards:
            use = use._replace(understood=False)  # files and commits are not weighed together
        else:
            use = _forcing(use, f"refs/heads/{name}", named)
    if made or not use.flags.isdisjoint({"-d", "--detach"}):
        return use._replace(current=made)
    if named and not use.flags.isdisjoint({"-t", "--track"}):
        named = named.partition("/")[2]
    if named in (None, "HEAD", "@"):
        return use
    return use._replace(current=(ANY_BRANCH if named == "-" or named.startswith("@{") else named,))


def _checkout(use: GitUse, words: _Words) -> GitUse:
    operands, count = words.operands, words.after_dashes
    if count is None:
        is_forced = "-f" in use.flags and len(operands) < 2 and operands != ["."]
        takes_paths = (words.discards and not is_forced) or bool({"--ours", "--theirs"} & use.flags)
        count = len(operands) if takes_paths else 0
    if not count and "-p" not in use.flags:
        return _switch(use, words)
    # Without `--`, only the repository can say whether the first word is a path.
    job = "checkout" if words.after_dashes is None else "restore"
    revision = operands[0] if len(operands) > count else None
    return use._replace(job=job, revision=revision, paths=tuple(operands[-count:]))


def _restore(use: GitUse, words: _Words) -> GitUse:
    sources = ["HEAD"] * ("--staged" in use.flags) + words.values("--source")
    return use._replace(revision=sources[-1] if sources else None, paths=tuple(words.operands))


def _paths(use: GitUse, words: _Words) -> GitUse:
    excluded = tuple(words.values("--exclude"))
    return use._replace(paths=tuple(words.operands), excluded=excluded)


def _stash(use: GitUse, words: _Words) -> GitUse:
    name = next(iter(words.operands), "0")
    return use._replace(revision=f"stash@{{{name}}}" if name.isdecimal() else name)


def _branch(use: GitUse, words: _Words) -> GitUse:
    names = tuple(words.operands)
    if not use.flags.isdisjoint({"-d", "-D"}):
        return use._replace(job="delete-branch", branches=names * ("-r" not in use.flags))
    if not use.flags.isdisjoint({"-u", "--unset-upstream", "--edit-description"}) or not names:
        return use
    forces_copy = any(_FORCES_COPY.fullmatch(word) for word in words.spelt)
    moves = not use.flags.isdisjoint({"-m", "-M"})
    if moves or forces_copy or "--copy" in use.flags:
        sources, name = names[:-1], names[-1]
    else:
        name, sources = names[0], names[1:]
    if forces_copy or not use.flags.isdisjoint({"-f", "-M"}):
        use = _forcing(use, f"refs/heads/{name}", *sources[:1])
    if moves:
        current = use.current if sources else names
        return use._replace(branches=(*(sources or use.current), name), current=current)
    return use._replace(branches=(name,))


def _tag(use: GitUse, words: _Words) -> GitUse:
    if "-d" in use.flags:
        return use._replace(
            job="ref", refspecs=tuple(f":refs/tags/{tag}" for tag in words.operands)
        )
    if "-f" in use.flags and words.operands:
        return _forcing(use, f"refs/tags/{words.operands[0]}", *words.operands[1:2])
    return use


def _add_worktree(use: GitUse, words: _Words) -> GitUse:
    if forced := words.values("-B")[-1:]:
        use = _forcing(use, f"refs/heads/{forced[0]}", *words.operands[1:2])
        return use._replace(branches=tuple(forced))
    return use._replace(job="other")


def _ref(use: GitUse, words: _Words) -> GitUse:
    name = next(iter(words.operands), ANY_BRANCH)
    if name == "HEAD":
        return _commit(use, words)
    if name.startswith(("refs/heads/", "refs/tags/")):
        use = _forcing(use, name, "" if "-d" in use.flags else "".join(words.operands[1:2]))
    is_branch = name == ANY_BRANCH or name.startswith("refs/heads/")
    return use._replace(branches=(name.removeprefix("refs/heads/"),) * is_branch)


def _fetch(use: GitUse, words: _Words) -> GitUse:
    ends = (spec.partition(":")[2].removeprefix("refs/heads/") for spec in words.operands[1:])
    return use._replace(branches=tuple(e for e in ends if e and not e.startswith("refs/")))


def _pull(use: GitUse, words: _Words) -> GitUse:
    return use._replace(branches=use.current + _fetch(use, words).branches)


def _push(use: GitUse, words: _Words) -> GitUse:
    remote, *refspecs = words.operands or words.values("--repo") or [""]
    leases = words.values("--force-with-lease")
    return use._replace(
        remote=remote or None,
        refspecs=tuple(refspecs),
        revision=next(iter(leases), None),
        understood=use.understood and len(leases) < 2,
    )


class GitJob(NamedTuple):
    read: Callable[[GitUse, _Words], GitUse]
    changes: frozenset[str] = _EVERYTHING


_IN_FILES, _IN_COMMITS = frozenset({FILES}), frozenset({FILES, COMMITS})
JOBS = {
    "other": GitJob(_other),
    "index": GitJob(_other, _IN_FILES),
    "commit": GitJob(_commit, _IN_COMMITS),
    "rebase": GitJob(_rebase, _IN_COMMITS),
    "reset": GitJob(_reset, _IN_COMMITS),
    "checkout": GitJob(_checkout, _IN_FILES),
    "switch": GitJob(_switch, _IN_FILES),
    "restore": GitJob(_restore, _IN_FILES),
    "clean": GitJob(_paths, _IN_FILES),
    "drop-stash": GitJob(_stash, _IN_FILES),
    "clear-stash": GitJob(_other, _IN_FILES),
    "remove-worktree": GitJob(_paths, _IN_FILES),
    "branch": GitJob(_branch, _IN_COMMITS),
    "tag": GitJob(_tag, _IN_FILES),
    "add-worktree": GitJob(_add_worktree),
    "ref": GitJob(_ref),
    "fetch": GitJob(_fetch),
    "pull": GitJob(_pull),
    "push": GitJob(_push, _IN_FILES),
}


@contextmanager
def wrapping(call: ProgramCall, spec: Spec | None) -> Iterator[None]:
    """A program may run a git command later, again or elsewhere, as `submodule foreach` does."""
    call.findings.wrappers.append(spec.behaviour.repository if spec else None)
    yield
    call.findings.wrappers.pop()


def describe(
    call: ProgramCall, arguments: Arguments, words: Sequence[Value], scope: Scope, start: int
) -> None:
    """`start` is the first act of the command, and `scope` the shell in which it runs."""
    acts, name = call.findings.acts, call.behaviour.repository or "other"
    own = [
        at
        for at in range(start, len(acts))
        if acts[at].command is call.by.command and acts[at].effect in CHANGES
    ]
    if not own or scope.site:
        return
    job, folder, texts = JOBS[name], _folder(call), [word.text for word in words]
    read = _Words(
        [_text(value) for value in arguments.operands],
        len(texts) - texts.index("--") - 1 if "--" in texts else None,
        [(option.spellings, _text(value)) for option, value in arguments.values],
        any("uncommitted" in acts[at].tags for at in own),
        texts[texts.index(call.by.command[-1]) + 1 :],
    )
    options = NAMES.data["understood"]
    known = f"{options['always']} {options.get(name, '')}".split()
    understood = not any(HOLE in word.text for word in words) and all(
        flag in known or _CLUSTER.fullmatch(flag) for flag in call.by.flags
    )
    understood = understood and set(call.findings.wrappers) <= {IN_PLACE}
    earlier = _earlier(call, start, folder)
    use = GitUse(name, folder, _current(call, scope), earlier, call.by.flags, understood)
    after = job.read(use, read)
    for at in own:
        acts[at] = acts[at]._replace(git=after._replace(current=use.current))
    if after.current != use.current:
        call.findings.switches.append((folder, after.current))
        scope.switched = len(call.findings.switches)


def current_branch(call: ProgramCall) -> Values:
    """What `git branch --show-current` prints."""
    names = _current(call, call.scope)
    return tuple(Value(HOLE if name == ANY_BRANCH else name) for name in names)


def _text(value: Value) -> str:
    """A word that only running would show, such as `$(git describe)`, may name any branch."""
    return ANY_BRANCH if HOLE in value.text else value.text


def _folder(call: ProgramCall) -> str | None:
    folders = call.scope.folders
    is_led_away = not NAMES["elsewhere"].isdisjoint([*call.by.flags, *call.scope.variables])
    is_led_away |= not set(call.findings.wrappers) <= {None, IN_PLACE}  # git itself runs it
    return None if is_led_away or len(folders) != 1 or HOLE in folders[0] else folders[0]


def _current(call: ProgramCall, scope: Scope) -> tuple[str, ...]:
    """Where the last switch that is sure to have run leads, and where later ones may."""
    folder, found = _folder(call), [CHECKED_OUT]
    call.findings.allowance.spend(text=len(call.findings.switches) * 10)
    for number, (where, names) in enumerate(call.findings.switches, start=1):
        if where == folder and number == scope.switched:
            found = []
        if not (where and folder) or is_within(where, folder) or is_within(folder, where):
            found += names
    return tuple(dict.fromkeys(found))


def _earlier(call: ProgramCall, start: int, folder: str | None) -> frozenset[str]:
    findings = call.findings
    project = findings.place.project
    is_in_project = folder is not None and any(is_within(folder, root) for root in project)
    for act in findings.acts[findings.git_seen : start]:
        path = act.real_path or act.path
        is_aside = path and not act.tree and not any(is_within(path, root) for root in project)
        is_aside = is_aside and any(is_within(path or "", tmp) for tmp in findings.place.tmp)
        if act.effect in CHANGES and not (is_aside and is_in_project and act.effect == "write"):
            findings.git_changed |= _changes(act)
    findings.git_seen = max(start, findings.git_seen)
    return findings.git_changed


def _changes(act: Act) -> frozenset[str]:
    if act.effect in ("execute", "unknown"):
        return _EVERYTHING
    if use := act.git:
        is_discard = "uncommitted" in act.tags or use.job in ("restore", "checkout")
        may_name_commit = use.job == "checkout" and use.paths != (".",)
        takes_commit = use.revision not in (None, "HEAD") or may_name_commit
        if is_discard and not takes_commit and "--staged" not in use.flags:
            return frozenset()  # it changes nothing, unless it is a question itself
        if use.job == "delete-branch":
            return _IN_FILES
        if use.job == "ref" and use.refspecs:
            return _IN_COMMITS if use.branches else _IN_FILES
        return _IN_COMMITS if "history" in act.tags and use.branches else JOBS[use.job].changes
    return _IN_FILES if act.path and ".git" not in act.path else _EVERYTHING
