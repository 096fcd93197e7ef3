"""What an approval is of. Two acts are on the same thing if the first grants what the second needs.

Where the thing cannot be told for certain there is none, and the question is put again.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from gatekeeper.core.acts import NAMES_ONLY, SECRET_VALUE, UNRESOLVED, Act, PathRoots
from gatekeeper.core.approvals import wording
from gatekeeper.core.context import CallContext
from gatekeeper.core.git_use import ANY_BRANCH, GitUse
from gatekeeper.core.paths import ancestors, is_within, is_within_any
from gatekeeper.core.verdicts import printable

Key = tuple[object, ...]

_DISCARDS = frozenset({"uncommitted", "history"})
# Which account, cluster or device these reach is chosen outside the command, and can change.
_AMBIENT = frozenset({"cloud", "disk"})
# Each file in these has a job of its own, so one approved write says nothing of the next.
_SYSTEM = (
    *("/etc", "/private/etc", "/usr", "/bin", "/sbin", "/lib", "/boot", "/dev", "/proc", "/sys"),
    *("/var/spool", "/var/lib", "/System", "/Library", "/opt/homebrew"),
)
_RUN_FROM = frozenset({"bin", "autostart", "systemd", "hooks", "LaunchAgents", "conf.d"})


class Thing(NamedTuple):
    needs: tuple[Key, ...]  # any one of them will do
    grants: tuple[Key, ...]
    words: str = ""  # what is granted, if that is more than a repeat


def _only(*key: object) -> Thing:
    return Thing((key,), (key,))


def thing_of(act: Act, remember: str, context: CallContext) -> Thing | None:
    """`remember` is the rule's: `thing`, `folder` or `command`."""
    if not remember or UNRESOLVED in act.tags or act.effect == "unknown":
        return None
    if not _DISCARDS.isdisjoint(act.tags):
        return _discard(act, act.git) if act.git else None
    if SECRET_VALUE in act.tags:  # these very secrets, to this very place
        place = act.host, act.real_path or act.path
        return _only("secret", act.stake, place if any(place) else context.digest)
    if act.effect in ("write", "delete") and "/.git/" in f"{act.path}/":
        return None
    if act.effect == "destroy" and not _AMBIENT.isdisjoint(act.tags):
        return None
    if remember != "command" and act.subject:
        return _only("statement", act.host, act.subject, _database_arguments(act, context))
    if remember != "command" and "container" not in act.tags:  # a path names no container
        if act.path:
            return _file(act, context, widely=remember == "folder")
        if act.host and act.effect in ("fetch", "send") and "publish" not in act.tags:
            if any(e.effect == "read" and UNRESOLVED in e.tags for e in _taken_in(context)):
                return None
            words = f"{'sending to' if act.effect == 'send' else 'all of'} {printable(act.host)}"
            return _only("host", act.effect, act.host, _private(act, context))._replace(words=words)
    if act.line:
        what = act.effect, act.command, act.operands, act.path, act.host, act.note
        return _only("command", act.line, *what)
    return None if act.command else _only("call", context.digest)


def _discard(act: Act, use: GitUse) -> Thing | None:
    """The very work that is lost; for a push, the branch and the other people's commits on it."""
    if use.job != "push":
        return _only("work", use.folder, act.stake) if act.stake else None
    if not use.folder or not act.branches or any(ANY_BRANCH in each for each in act.branches):
        return None
    key = "branch", use.folder, use.remote or "origin", act.branches, use.deletes, act.note
    leased = (*key, "with a lease")
    return Thing((key, leased), (leased,)) if "--force-with-lease" in use.flags else _only(*key)


def _database_arguments(act: Act, context: CallContext) -> object:
    """A tool's SQL names no database: its server and its other arguments choose that."""
    sql = context.case.sql if context.case else None
    if act.command or sql is None:
        return None
    others = {name: each for name, each in context.call.args.items() if name not in sql.names}
    return context.call.tool, sorted(others.items())


def _taken_in(context: CallContext) -> list[Act]:
    return [e for e in context.acts if e.effect in ("read", "fetch") and NAMES_ONLY not in e.tags]


def _private(using: Act, context: CallContext) -> list[str]:
    """What a call takes in from beyond the project: leave to use a host does not cover that."""
    roots, found = context.index.place, set()
    for act in (each for each in context.acts if each.effect == "read" and not each.host):
        if path := act.landing:
            is_temporary = is_within_any(path, roots.tmp) and not is_within_any(path, roots.home)
            is_ordinary = is_temporary or is_within_any(path, roots.project)
            found |= set() if is_ordinary or NAMES_ONLY in act.tags else {path}
        elif not act.operands and not act.tags.isdisjoint({NAMES_ONLY, "secret"}):  # as `env` is
            found.add(" ".join(act.command))
    if using.effect == "send" and not any(each.path for each in _taken_in(context)):
        # With no file to send, it is what another program fetched, such as a database's dump.
        fetches = (e for e in _taken_in(context) if e.effect == "fetch" and e.host != using.host)
        found |= {ascii((each.command, each.operands, each.host)) for each in fetches}
    return sorted(found)


def _file(act: Act, context: CallContext, *, widely: bool) -> Thing:
    path = act.landing
    if act.effect in ("read", "execute"):  # leave to show a file is no leave to send it away
        sent = sorted({str(each.host) for each in context.acts if each.effect == "send"})
        return _only("read", act.host, path, act.tree, sent)
    if act.effect != "write" or act.tree or "*" in path:
        return _only(act.effect, act.host, path, act.tree)
    is_new = wording.is_new(act, context)
    adds = is_new or "keeps-content" in act.tags
    levels = ("add", "change")[not adds :]  # leave to change what is there is leave to add to it
    roots = context.index.place
    folders = list(_covering(path, roots)) if widely else []
    needs = [(level, act.host, each) for level in levels for each in (path, *folders)]
    grants: list[Key] = [("change" if is_new else levels[0], act.host, path)]
    if folder := widely and folder_of(path, roots, context.facts.repositories):
        adds = adds and not _is_project(folder, roots, context.facts.repositories)
        grants.append(("add" if adds else "change", act.host, f"{folder}/"))
        words = f"{'new' if adds else 'the'} files in {wording.short_path(folder, roots)}"
        return Thing(tuple(needs), tuple(grants), words)
    return Thing(tuple(needs), tuple(grants))


def _covering(path: str, roots: PathRoots) -> Iterator[str]:
    """The folders whose approval reaches `path`. None reaches a hidden file or folder in it."""
    for below in ancestors(path)[:-1]:
        folder, _, name = below.rpartition("/")
        if name.startswith(".") or not _is_ordinary(folder, roots):
            return
        yield f"{folder}/"


def folder_of(path: str, roots: PathRoots, repositories: Collection[str] = ()) -> str:
    """The repository or neighbouring project that holds the file, or else its folder, or ""."""
    folders = [each[:-1] for each in _covering(path, roots)]
    whole = (each for each in folders if _is_project(each, roots, repositories))
    return next(whole, folders[0] if folders else "")


def _is_project(folder: str, roots: PathRoots, repositories: Collection[str]) -> bool:
    beside = {each.rpartition("/")[0] for each in roots.project[:1]} - set(roots.home)
    return folder in repositories or folder.rpartition("/")[0] in beside


def _is_ordinary(folder: str, roots: PathRoots) -> bool:
    """Whether the files in it belong together, as those of a project do."""
    if folder.count("/") < 2 or is_within_any(folder, _SYSTEM):
        return False
    above, _, name = folder.rpartition("/")
    return not (
        any(is_within(home, folder) for home in roots.home)
        or any(f"{home}/Library" in (folder, above) for home in roots.home)
        or above in ("/home", "/Users")
        or name in _RUN_FROM
        or name.startswith(".")
    )
