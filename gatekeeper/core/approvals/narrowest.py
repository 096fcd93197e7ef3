"""The narrowest `when` of an exception that would have spared a question."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from gatekeeper.core.acts import UNRESOLVED, Act, PathRoots
from gatekeeper.core.approvals.things import folder_of
from gatekeeper.core.events import Call
from gatekeeper.core.git_use import ANY_BRANCH, GitUse
from gatekeeper.core.paths import is_within
from gatekeeper.core.rules.index import files_sent

Json = dict[str, Any]

_GLOB = re.compile(r"[*?\[\]{}\\]")
_FORCE = re.compile(r"(?<=git push )(?:-f|--force)(?!\S)")
_FORCES = ("--delete", "--force-with-lease", "--force")


def conditions_for(
    asked: Sequence[Act], acts: Sequence[Act], call: Call, roots: PathRoots, *, widely: bool = False
) -> list[Json]:
    """For those of a call's `acts` that were `asked` about.

    `widely` takes in the folder of a file that is written or sent.
    """
    found: dict[str, Json] = {}
    for act in asked:
        is_tools_sql = act.subject and not act.command  # its arguments choose the database
        condition = (not is_tools_sql and _of_act(act, acts, roots, widely)) or same_call(call)
        found.setdefault(repr(condition), condition)
    return list(found.values())


def same_call(call: Call) -> Json:
    """With its arguments, reason aside."""
    fields: dict[str, list[Any]] = {}
    for name, value in call.args.items():
        for path, plain in _flattened(name, value) if name != call.reason_field else ():
            fields.setdefault(path, []).append(plain)
    args = {path: values if values[1:] else values[0] for path, values in fields.items()}
    return {"tool": call.tool} | ({"args": args} if args else {})


def _flattened(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _flattened(f"{path}.{name}", each)
    elif isinstance(value, list):
        for each in value:
            yield from _flattened(path, each)
    elif value is not None:  # in a match, `$` starts a slot
        yield path, f"${value}" if isinstance(value, str) and value.startswith("$") else value


def _of_act(act: Act, acts: Sequence[Act], roots: PathRoots, widely: bool) -> Json | None:
    if UNRESOLVED in act.tags:
        return None
    host, effect = {"host": act.host} if act.host else {}, {"effect": act.effect}
    if act.git and act.git.job == "push" and act.branches and ANY_BRANCH not in act.branches:
        return _of_push(act, act.git)
    if act.subject:
        return {"statement": act.subject} | host
    if act.path and "container" not in act.tags:
        pattern = _pattern(act.landing, roots, widely and act.effect == "write", is_local=not host)
        return effect | {"path": pattern} | host
    if host and act.effect in ("fetch", "send") and act.tags.isdisjoint({"container", "publish"}):
        contact = effect | host | ({"command": act.command[0]} if act.command else {})
        if files := files_sent(act, acts):
            paths = list(dict.fromkeys(_pattern(each, roots, widely) for each in files))
            return contact | {"path": paths if paths[1:] else paths[0]}
        if "local-data" not in act.tags:
            return contact
    if not act.line:
        return None
    inner = {"command": " ".join(act.command)} if act.script and act.command else {}
    return effect | {"line": act.line} | inner


def _of_push(act: Act, use: GitUse) -> Json | None:
    """`command` also fits a longer one, so a push that names no remote is known by its line."""
    branch = {"branch": list(act.branches)}
    flag = next((each for each in _FORCES if each in act.flags), None)
    is_plain = use.deletes == (flag == "--delete") and not use.pushes_tags
    if flag and is_plain and act.operands[:1] == (use.remote,):
        return {"command": " ".join((*act.command, act.operands[0])), "flags": flag} | branch
    if not act.line:
        return None
    lines = list(dict.fromkeys(_FORCE.sub(each, act.line) for each in ("-f", "--force")))
    return {"line": lines if lines[1:] else act.line} | branch


def _pattern(path: str, roots: PathRoots, widely: bool, *, is_local: bool = True) -> str:
    folder = folder_of(path, roots) if widely else ""
    path = folder or path
    if home := next((each for each in roots.home if is_within(path, each) and is_local), ""):
        path = "~" + path[len(home) :]
    return _GLOB.sub(r"\\\g<0>", path) + "/**" * bool(folder)
