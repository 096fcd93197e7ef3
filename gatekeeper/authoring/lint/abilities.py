"""The kinds of act that each tool can give rise to, for telling what a condition can match."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from gatekeeper.core.acts import EFFECTS, LOCAL, WEB
from gatekeeper.core.model import Contract, Policy, is_glob

_OUTWARD = ("fetch", "send")
_WILDCARDS = re.compile(r"[*?]|\[.*\]")


class Ability(NamedTuple):
    tool: str  # a name or a glob
    contract: Contract | None
    target: str | None = None
    effect: str | None = None
    path: bool = False
    host: bool = False
    command: bool = False


def overlap(one: str, other: str) -> bool:
    """Whether some tool could answer to both names. For two globs this errs towards yes."""
    if not is_glob(one) or not is_glob(other):
        return fnmatchcase(one, other) or fnmatchcase(other, one)
    a, b = _WILDCARDS.split(one), _WILDCARDS.split(other)
    starts = a[0].startswith(b[0]) or b[0].startswith(a[0])
    return starts and (a[-1].endswith(b[-1]) or b[-1].endswith(a[-1]))


def abilities(policy: Policy, tools: tuple[str, ...]) -> Iterator[Ability]:
    """Those of the tools that `tools` names; none means any tool."""
    for name in tools or ("*",):
        if is_glob(name):
            contracts = [c for c in policy.contracts.values() if overlap(name, c.name)]
            yield from (ability for contract in contracts for ability in _of(contract, policy))
            if not any(is_glob(c.name) and fnmatchcase(name, c.name) for c in contracts):
                yield Ability(name, None)
        elif contract := policy.contract(name):
            yield from _of(contract, policy)
        else:
            yield Ability(name, None)


def _of(contract: Contract, policy: Policy) -> Iterator[Ability]:
    name, paths, urls = contract.name, contract.paths, contract.urls
    if contract.shell:
        for target in (LOCAL, WEB, *(route.target for route in policy.routes)):
            yield from (Ability(name, contract, target, e, True, True, True) for e in EFFECTS)
    elif (
        contract.builtin and contract.worst.target != LOCAL and (paths or not contract.worst.target)
    ):
        yield Ability(name, contract, LOCAL, "read", path=True)
    for case in (contract.worst, *contract.cases):
        if not case.effects:
            yield Ability(name, contract)
        for effect in (*case.effects, *["unknown"] * bool(case.sql)):
            outward = effect in _OUTWARD
            has_path, has_host = bool(paths) and not outward, bool(urls) and outward
            yield Ability(name, contract, case.target, effect, has_path, has_host)
        if urls and contract.declared:  # a file: address
            yield Ability(name, contract, case.target, "read", path=True)
