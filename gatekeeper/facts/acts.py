"""Breaks a tool call into acts, in each layer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import bracex

from gatekeeper import shell
from gatekeeper.core import names
from gatekeeper.core.acts import GUESSED, INDIRECT, LOCAL, NAMES_ONLY, WEB, Act, PathRoots
from gatekeeper.core.events import BadEvent, Call
from gatekeeper.core.hosts import url_host
from gatekeeper.core.matching import values_at
from gatekeeper.core.model import PROJECT, Builtin, Case, Contract, Layer, Policy
from gatekeeper.core.policies import Policies
from gatekeeper.core.reaching import SQL_EFFECTS, with_routes
from gatekeeper.facts import guessing
from gatekeeper.facts.guessing import local_path

_OUTWARD = ("fetch", "send")
_IGNORED_IN_URLS = re.compile(r"(?i)\A[\0- ]*(?:view-source:)?|[\t\r\n]")  # by a browser
_NO_ACT = Act(None, None)


class Situation(NamedTuple):
    """Where a call is made."""

    cwd: str
    roots: PathRoots
    files: Sequence[tuple[str, str]] = ()  # effects on paths that only the host can tell
    scripts: shell.ReadScript | None = None


def find_acts(policies: Policies, call: Call, situation: Situation) -> dict[Layer, list[Act]]:
    """No list is empty: a call that has no target has one blank act.

    A layer with no contract for the tool sees the paths and hosts that the others' contracts
    name. Unless the user or an admin wrote one of those, it also sees what the gate can guess.
    """
    tools = {layer: names.resolve(layer.policy, call) for layer in policies.layers}
    contracts = {layer: tool.contract for layer, tool in tools.items()}
    acts: dict[Layer, list[Act]] = {}
    shared: dict[tuple[int, int], list[Act]] = {}  # one shell analysis serves many layers
    for layer, contract in contracts.items():
        if contract:
            programs = _catalog(layer.policy) if layer.policy.programs else shell.catalog({})
            key = id(contract.builtin or contract), id(programs)
            if key not in shared:
                shared[key] = acts_of(contract, call.args, situation, programs)
            routes = layer.policy.routes if contract.shell else ()
            acts[layer] = with_routes(shared[key], routes) if routes else shared[key]
    unreviewed = {
        layer
        for layer, each in contracts.items()
        if each and (each.is_stand_in or tools[layer].like_server)
    }
    if len(acts) == len(contracts) and not unreviewed:
        return acts
    named = [
        _borrowed(act)
        for each in acts.values()
        for act in each
        if (act.path or act.host or act.command) and INDIRECT not in act.tags
    ]
    reviewed = (layer for layer in acts if layer.name != PROJECT and layer not in unreviewed)
    reviewed = (layer for layer in reviewed if not layer.monitor)  # a trial changes no verdict
    trusted = [act.effect for layer in reviewed for act in acts[layer]]
    guess = guessing.guess(call, situation.cwd, situation.roots, trusted, situation.scripts)
    for layer in (contracts.keys() - acts.keys()) | unreviewed:
        guessed = guess.changes if layer.protects_gate else () if trusted else guess.likely
        borrowed = dict.fromkeys([*named, *map(_borrowed, guessed)])
        acts[layer] = [*acts.get(layer, [_NO_ACT]), *borrowed]
    return acts


def _borrowed(act: Act) -> Act:
    target = act.target if act.target in (LOCAL, WEB) else WEB if act.host else LOCAL
    return act._replace(target=target, tags=act.tags | {GUESSED})


@lru_cache(maxsize=32)
def _catalog(policy: Policy) -> shell.Catalog:
    return shell.catalog(policy.programs)


def acts_of(
    contract: Contract, args: Mapping[str, Any], situation: Situation, programs: shell.Catalog
) -> list[Act]:
    cwd, roots, files, scripts = situation
    case, own = contract.case_for(args), contract.builtin
    for name in own.needs if own else ():
        if not isinstance(args.get(name), str):
            raise BadEvent(f"the `{name}` of {contract.name} is missing, or is not text")
    language = own.language if own else "bash"
    acts = [
        act
        for line in _texts(args, contract.shell)
        for act in shell.analyse(line, cwd, roots, programs, scripts, language)
    ]
    acts += [shell.path_act(effect, local_path(path), cwd, roots) for effect, path in files]
    if own:
        acts += _of_builtin(contract, own, case, args, situation)
    elif not acts or case.target not in (LOCAL, WEB) or contract.paths or contract.urls:
        acts += _of_declared(contract, case, args, situation)
    return (
        acts or [Act(effect, case.target, tags=case.tags) for effect in case.effects] or [_NO_ACT]
    )


def _of_declared(
    contract: Contract, case: Case, args: Mapping[str, Any], situation: Situation
) -> Iterator[Act]:
    """Hosts go with the outward effects and paths with the others; with none such, with all."""
    cwd, roots = situation.cwd, situation.roots
    paths = [local_path(text) for text in _texts(args, contract.paths)]
    urls = [
        _IGNORED_IN_URLS.sub("", text).replace("\\", "/") for text in _texts(args, contract.urls)
    ]
    for file in (local_path(url) for url in urls if local_path(url) != url):
        yield shell.path_act("read", file, cwd, roots)._replace(target=case.target)
    hosts = [url_host(text) for text in _texts(args, contract.urls)]
    statements = case.sql.acts(args, case.target) if case.sql else []
    yield from statements
    outward = [effect for effect in case.effects if effect in _OUTWARD]
    inward = [effect for effect in case.effects if effect not in _OUTWARD]
    for effect in case.effects:
        found = []
        if effect in outward or not outward:
            found += [Act(effect, host=host) for host in hosts]
        if effect in inward or not inward:
            tree = effect in ("delete", "destroy")
            found += [shell.path_act(effect, path, cwd, roots, tree=tree) for path in paths]
        if not found and not (statements and effect in SQL_EFFECTS):
            found = [Act(effect)]
        yield from (act._replace(target=case.target, tags=act.tags | case.tags) for act in found)


def _of_builtin(
    contract: Contract, own: Builtin, case: Case, args: Mapping[str, Any], situation: Situation
) -> Iterator[Act]:
    """Its files are local whatever its target. One that works elsewhere only reads them."""
    cwd, roots = situation.cwd, situation.roots
    yield from (Act("fetch", WEB, host=url_host(url)) for url in _texts(args, contract.urls))
    effect = case.effects[0] if case.target == LOCAL else "read"
    tags, tree = frozenset([NAMES_ONLY] * (own.searches == "names")), own.searches == "contents"
    for path in _leaves(args, contract.paths) or [cwd] * bool(own.searches):
        yield shell.path_act(effect, path, cwd, roots, tree=tree, tags=tags)
        for globs in _texts(args, [own.globs] if own.globs else ()):
            # A search that is narrowed to `.env` is a read of `.env`.
            yield from (shell.path_act(effect, f"{path}/{e}", cwd, roots) for e in _globs(globs))
    for path in _texts(args, own.writes):
        yield shell.path_act("write", path, cwd, roots)
    if case.target == WEB and not contract.urls:
        yield from (Act(each, WEB, tags=case.tags) for each in case.effects)


def _globs(listed: str) -> list[str]:
    """A list of globs is split at spaces, and at commas outside braces."""
    try:
        words = [each for word in listed.split() for each in bracex.expand(word, limit=1000)]
    except bracex.ExpansionLimitException:
        raise BadEvent("the braces of the search's glob stand for over 1,000 names") from None
    return [each for word in words for each in word.split(",") if each and each[0] != "!"]


def _leaves(args: Mapping[str, Any], fields: Sequence[str]) -> list[str]:
    """Also the texts in a mapping, such as one of names to the files that are uploaded as them."""
    found = [value for name in fields for value in values_at(args, name)]
    for value in found:  # the list grows on the way
        found += value.values() if isinstance(value, dict) else ()
    return [value for value in found if isinstance(value, str) and value]


def _texts(args: Mapping[str, Any], fields: Sequence[str]) -> list[str]:
    found = (value for name in fields for value in values_at(args, name))
    return [value for value in found if isinstance(value, str) and value]
