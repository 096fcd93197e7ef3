"""The narrowest `when` of an exception that would have spared a question."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from gatekeeper.core.acts import UNRESOLVED, Act, PathRoots
from gatekeeper.core.approvals.things import folder_of
from gatekeeper.core.events import Call
from gatekeeper.core.git_use import ANY_BRANCH
from gatekeeper.core.paths import is_within

Json = dict[str, Any]

_GLOB = re.compile(r"[*?\[\]{}\\]")
_FORCES = ("--delete", "--force-with-lease", "--force")


def conditions_for(
    acts: Sequence[Act], call: Call, roots: PathRoots, *, widely: bool = False
) -> list[Json]:
    """`widely` takes in the folder of a file that is written, as an approval does."""
    found: dict[str, Json] = {}
    for act in acts:
        is_tools_sql = act.subject and not act.command  # its arguments choose the database
        condition = (not is_tools_sql and _of_act(act, roots, widely)) or same_call(call)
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


def _of_act(act: Act, roots: PathRoots, widely: bool) -> Json | None:
    if UNRESOLVED in act.tags:
        return None
    host, effect = {"host": act.host} if act.host else {}, {"effect": act.effect}
    if act.git and act.git.job == "push" and act.branches and ANY_BRANCH not in act.branches:
        if flag := next((each for each in _FORCES if each in act.flags), None):
            command = " ".join((*act.command, *act.operands[:1]))  # with the remote, if it is named
            return {"command": command, "flags": flag, "branch": list(act.branches)}
    elif act.subject:
        return {"statement": act.subject} | host
    elif "container" not in act.tags:
        if act.path:
            return effect | {"path": _pattern(act, roots, widely)} | host
        if host and act.effect in ("fetch", "send") and "publish" not in act.tags:
            return effect | host | ({"command": act.command[0]} if act.command else {})
    if not act.line:
        return None
    inner = {"command": " ".join(act.command)} if act.script and act.command else {}
    return effect | {"line": act.line} | inner


def _pattern(act: Act, roots: PathRoots, widely: bool) -> str:
    path = act.real_path or act.path or ""
    folder = folder_of(path, roots) if widely and act.effect == "write" else ""
    path = folder or path
    if home := next((each for each in roots.home if is_within(path, each) and not act.host), ""):
        path = "~" + path[len(home) :]
    return _GLOB.sub(r"\\\g<0>", path) + "/**" * bool(folder)
