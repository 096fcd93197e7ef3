"""Breaks a tool call into acts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from gatekeeper import shell
from gatekeeper.core.acts import CHANGES, NAMES_ONLY, WEB, Act, PathRoots
from gatekeeper.core.hosts import url_host
from gatekeeper.core.matching import values_at
from gatekeeper.core.model import Contract
from gatekeeper.hosts.claude.events import BadEvent
from gatekeeper.hosts.claude.tools import OwnTool, own_tools

_OUTWARD = ("fetch", "send")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_READING_NAME = re.compile(
    r"(?:^|[_-])(?:read|get|list|search|find|view|show|stat|tree|grep|glob)(?![a-z])"
)
_CHANGING_NAME = re.compile(r"write|edit|replace|delete|remove|move|update|create|patch")
_PATH_KEY = re.compile(r"path|file|dir|folder|dest|source|src|target|uri|^(?:to|from)$", re.I)
_COMMAND_KEY = re.compile(r"command|cmd", re.I)
_MOST_GUESSES = 256
_LONGEST_PATH = 4096


def acts_of(
    tool: str,
    args: Mapping[str, Any],
    contract: Contract | None,
    cwd: str,
    place: PathRoots,
    programs: shell.Catalog,
) -> list[Act]:
    """What a call does under `contract`. Never empty: a call with no target has one blank act."""
    if contract is None or (case := contract.case_for(args)).target is None:
        return [Act(None, None)]
    if not contract.declared:
        return _own(own_tools()[tool], args, case.effects, cwd, place, programs)
    paths = [_file(text) for name in contract.paths for text in _texts(args, name)]
    hosts = [url_host(text) for name in contract.urls for text in _texts(args, name)]
    # Hosts go with the outward effects and paths with the others; with none such, with all.
    outward = [effect for effect in case.effects if effect in _OUTWARD]
    inward = [effect for effect in case.effects if effect not in _OUTWARD]
    acts: list[Act] = []
    for effect in case.effects:
        found = []
        if effect in outward or not outward:
            found += [Act(effect, host=host) for host in hosts]
        if effect in inward or not inward:
            tree = effect in ("delete", "destroy")
            found += [shell.path_act(effect, path, cwd, place, tree=tree) for path in paths]
        acts += [act._replace(target=case.target) for act in found or [Act(effect)]]
    return acts


def _own(
    tool: OwnTool,
    args: Mapping[str, Any],
    effects: tuple[str, ...],
    cwd: str,
    place: PathRoots,
    programs: shell.Catalog,
) -> list[Act]:
    acts = []
    if tool.url:
        acts += [Act("fetch", WEB, host=url_host(url)) for url in _texts(args, tool.url)]
    if tool.shell and (tool.shell in args or not acts):
        acts += shell.analyse(_text(tool, args, tool.shell), cwd, place, programs)
    if tool.path:
        is_search = tool.tree or tool.names_only
        path = cwd if is_search and not args.get(tool.path) else _text(tool, args, tool.path)
        tags = frozenset([NAMES_ONLY] * tool.names_only)
        acts.append(shell.path_act(effects[0], path, cwd, place, tree=tool.tree, tags=tags))
        for pattern in _texts(args, tool.pattern) if tool.pattern else ():
            if not pattern.startswith("!"):  # a search narrowed to `.env` is a read of `.env`
                acts.append(shell.path_act(effects[0], f"{path}/{pattern}", cwd, place))
    return acts or [Act(effect, tool.target, tags=tool.tags(args)) for effect in effects]


def guessed_acts(
    tool: str, args: Mapping[str, Any], known: list[Act], cwd: str, place: PathRoots
) -> list[Act]:
    """What another tool may do to local files, going by its arguments' names.

    Only `protect_gate` looks at these. `known` are the call's acts under the contracts that the
    user or an admin wrote; with none, the tool's name says whether it only reads.
    """
    name = _HUMP.sub("_", tool.rpartition("__")[2]).lower()
    if effects := {act.effect for act in known if act.effect}:
        changes = not CHANGES.isdisjoint(effects)
    else:
        changes = not _READING_NAME.search(name) or bool(_CHANGING_NAME.search(name))
    acts: list[Act] = []
    for key, text in islice(_named_texts("", args), _MOST_GUESSES) if changes else ():
        if _COMMAND_KEY.fullmatch(key):
            acts += shell.analyse(text, cwd, place, shell.catalog({}))
        else:
            tree = bool(re.search("delete|remove|move", name)) and key != "destination"
            acts.append(shell.path_act("write", _file(text), cwd, place, tree=tree))
    return acts


def _named_texts(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _named_texts(name, each)
    elif isinstance(value, list):
        for each in value:
            yield from _named_texts(key, each)
    elif isinstance(value, str) and value and "\0" not in value:
        is_path = _PATH_KEY.search(key) or value.startswith(("/", "~/", "file://"))
        if _COMMAND_KEY.fullmatch(key) or (is_path and len(value) <= _LONGEST_PATH):
            yield key, value


def _file(text: str) -> str:
    return text.removeprefix("file://")


def _texts(args: Mapping[str, Any], name: str) -> list[str]:
    return [value for value in values_at(args, name) if isinstance(value, str) and value]


def _text(tool: OwnTool, args: Mapping[str, Any], name: str) -> str:
    if not isinstance(value := args.get(name), str):
        raise BadEvent(f"the `{name}` of {tool.name} is missing, or is not text")
    return value
