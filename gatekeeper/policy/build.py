"""Turns a checked draft into the decision core's types.

A key that only needs copying is not named here: it fills the field that has its name.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import lru_cache
from math import inf
from typing import Any, TypeVar

from gatekeeper import shell
from gatekeeper.core import model
from gatekeeper.core.hosts import normalise_host
from gatekeeper.core.matching import EVERYTHING, Match
from gatekeeper.core.model import ANY, Case, Condition, Contract, Policy, Rule, RuleException
from gatekeeper.core.paths import split_literal
from gatekeeper.core.patterns import Pattern, fold, for_nfkc_text
from gatekeeper.core.reaching import SQL_EFFECTS
from gatekeeper.policy.builtins import TARGETS, is_replaced
from gatekeeper.policy.exceptions import end_of
from gatekeeper.policy.routes import descriptions, routes
from gatekeeper.policy.sources import Draft, Item

Data = Mapping[str, Any]
_T = TypeVar("_T")

_RECORD_ITSELF = "."  # as a vouched field's path
# Cached, so that no statement is parsed under the lock.
_parse_sql = lru_cache(maxsize=64)(lambda text: shell.analyse_sql(text))
# How a key's value becomes a field of each type.
_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "str": str,
    "int": int,
    "float": float,
    "bool": bool,
    "tuple[str, ...]": tuple,
    "frozenset[str]": frozenset,
    "Mapping[str, Any]": dict,
    "Schema": lambda schema: schema,
    "Pattern": Pattern,
    "Match": lambda data: Match(dict(data)) if data else None,
    "Budget": lambda data: model.Budget(**data) if data else None,
    "Status": lambda data: _built(model.Status, data),
}


def _built(kind: Callable[..., _T], data: Data, **worked_out: Any) -> _T:
    """Any other field is filled from the key of its name: `tools` from `tools` or `tool`."""
    copied = {}
    for field in fields(kind):  # type: ignore[arg-type]
        value = data.get(field.name, data.get(field.name.removesuffix("s")))
        if value is not None and field.name not in worked_out:
            copied[field.name] = _CONVERSIONS[str(field.type).removesuffix(" | None")](value)
    return kind(**{name: each for name, each in copied.items() if each is not None}, **worked_out)


def build_policy(draft: Draft, home: str) -> Policy:
    """The policy of a draft that has no errors. Its own rules replace the implied pack's."""
    targets = TARGETS | {
        name: _built(model.Target, each, declared=name not in TARGETS)
        for name, each in _section(draft, "targets").items()
    }
    contracts = dict(draft.builtins)
    for name, each in _section(draft, "tools").items():
        contracts[name] = _contract(name, each, contracts.get(name))
    purposes, programs = _section(draft, "purposes"), _section(draft, "programs")
    implied = (item for item in draft.implied if ("rules", item.value["id"]) not in draft.items)
    return Policy(
        targets=targets,
        grants=tuple(_built(model.Grant, item.value) for item in draft.every("grants")),
        contracts=contracts,
        purposes={name: _purpose(name, each, targets) for name, each in purposes.items()},
        rules=tuple(build_rule(item, home) for item in (*draft.every("rules"), *implied)),
        exceptions=build_exceptions(draft, home),
        budget=model.Budget(**budget) if (budget := draft.setting("budget")) else None,
        team=model.Team(**team) if (team := draft.setting("team")) else None,
        undeclared_tools=draft.setting("undeclared_tools", "pass"),
        secrets=_secrets([item.value for item in draft.every("secrets")], home),
        programs=descriptions(programs),
        routes=routes(programs),
        other_names={
            _server_name(name): tuple(map(_server_name, each["names"]))
            for name, each in sorted(_section(draft, "servers").items())
            if each.get("names")
        },
    )


def _section(draft: Draft, section: str) -> dict[str, Any]:
    return {name: item.value for name, item in draft.section(section).items()}


def _secrets(parts: list[Data], home: str) -> model.Secrets:
    patterns = (each for part in parts for each in part.get("patterns", {}).items())
    return model.Secrets(
        tuple((name, Pattern(source)) for name, source in patterns),
        tuple(path for part in parts for path in _paths(part.get("exempt_paths", ()), home)),
        tuple(tool for part in parts for tool in part.get("exempt_tools", ())),
    )


def _server_name(name: str) -> str:
    """As it stands in a tool's name."""
    return re.sub(r"[^A-Za-z0-9_*?\[\]-]", "_", name)


def _patterns(sources: Iterable[str], *, ignore_case: bool = True) -> tuple[Pattern, ...]:
    return tuple(Pattern(source, ignore_case=ignore_case) for source in sources)


def _prompt_patterns(sources: Iterable[str], *, ignore_case: bool = True) -> tuple[Pattern, ...]:
    return _patterns(map(for_nfkc_text, sources), ignore_case=ignore_case)


def _case(data: Data, otherwise: Case) -> Case:
    return Case(
        args=Match(dict(data.get("args", {}))),
        target=data.get("target", otherwise.target),
        effects=tuple(data.get("effects", otherwise.effects)),
        permissions=frozenset(data.get("permissions", otherwise.permissions)),
        tags=frozenset(data.get("tags", otherwise.tags)),
        sql=None if "effects" in data else otherwise.sql,
    )


def _running_sql(case: Case, names: Iterable[str], *effects: str) -> Case:
    others = (each for each in case.effects if each not in SQL_EFFECTS)
    sql = model.SqlArguments(tuple(names), _parse_sql)
    return replace(case, effects=(*effects, *others), sql=sql)


def _contract(name: str, data: Data, own: Contract | None) -> Contract:
    own = None if own is None or is_replaced(own, data) else own
    worst = _case(data, own.worst if own else Case(EVERYTHING, None, (), frozenset()))
    if sql := data.get("sql"):
        worst = _running_sql(worst, sql, "read", "write", "delete", "destroy")
    cases = [_case(case, worst) for case in data.get("cases", ())]
    if sql:  # these two show that the tool fits a permit that only reads, or only writes
        cases += (_running_sql(worst, sql, effect) for effect in ("read", "write"))
    if own:
        cases = [replace(case, permissions=worst.permissions) for case in own.cases]
    returns, failures = data.get("returns", {}), data.get("failures", {})
    destinations, vouched = data.get("destinations", {}), returns.get("vouched", {})
    contract = _built(
        Contract,
        {**data, **returns},
        name=name,
        worst=worst,
        cases=tuple(cases),
        description=data.get("description", "").strip(),
        not_for=data.get("not_for", "").strip(),
        needs_reason=data.get("reason") == "required",
        needs_purpose=data.get("purpose") == "required",
        empty=_patterns(returns.get("empty", ())),
        returns=returns.get("schema"),
        failed_when=Match(dict(when)) if (when := failures.get("when")) else None,
        permission_errors=_patterns(failures.get("permission", ())),
        unknown_errors=_patterns(failures.get("unknown", ())),
        certain_errors=_patterns(failures.get("certain", ())),
        destinations=tuple(_destination(path, _holder(e)) for path, e in destinations.items()),
        vouched=tuple(
            _built(model.DestinationField, _holder(each), path=path * (path != _RECORD_ITSELF))
            for path, each in vouched.items()
        ),
    )
    if own is None:
        return contract
    return replace(contract, builtin=own.builtin, paths=own.paths, urls=own.urls, shell=own.shell)


def _holder(data: Data | str) -> Data:
    return {"kind": data} if isinstance(data, str) else data


def _destination(path: str, data: Data) -> model.Destination:
    sources, denies = tuple(data.get("from", model.SOURCES)), data.get("otherwise") == "deny"
    return _built(model.Destination, data, path=path, sources=sources, denies=denies)


def _purpose(name: str, data: Data, targets: Mapping[str, model.Target]) -> model.Purpose:
    governs = data.get("governs", [each for each, target in targets.items() if target.declared])
    return _built(
        model.Purpose,
        data,
        name=name,
        governed=frozenset(targets if ANY in governs else governs),
        permits=tuple(_built(model.Permit, each) for each in data["permits"]),
        description=data.get("description", "").strip(),
        prompt=_prompt_patterns(data.get("prompt", ())),
        unless_prompt=_prompt_patterns(data.get("unless_prompt", ())),
        slots={slot: _slot(each) for slot, each in data.get("slots", {}).items()},
        trusts=tuple(_built(model.Trust, each) for each in data.get("trusts", ())),
        asks_otherwise=data.get("otherwise") == "ask",
    )


def _slot(data: Data | list[str]) -> model.Slot:
    data = {"patterns": data} if isinstance(data, list) else data
    return model.Slot(
        patterns=_prompt_patterns(data.get("patterns", ()), ignore_case=False),
        aliases={fold(word): value for word, value in data.get("aliases", {}).items()},
        many=data.get("many", False),
    )


def build_rule(item: Item, home: str) -> Rule:
    data = item.value
    return _built(
        Rule,
        data,
        when=tuple(_condition(each, home) for each in data["when"]),
        unless=tuple(_condition(each, home) for each in data.get("unless", ()) if each),
        options=dict(data.get("with", {})),
        from_pack=item.from_pack,
        remember="thing" if data.get("remember") is True else data.get("remember") or "",
    )


def build_exceptions(draft: Draft, home: str) -> tuple[RuleException, ...]:
    return tuple(_exception(item.value, home) for item in draft.every("exceptions"))


def _exception(data: Data, home: str) -> RuleException:
    folder = data.get("project", "")
    folder = home + folder[1:] if folder.startswith("~") else folder
    return RuleException(
        rule=data["rule"],
        when=tuple(_condition(each, home) for each in data.get("when", [{}])),
        project=os.path.realpath(folder).rstrip("/") if folder else None,
        until=end_of(data["until"]) if "until" in data else inf,
    )


def _condition(data: Data, home: str) -> Condition:
    return _built(
        Condition,
        data,
        paths=_paths(data.get("path", ()), home),
        hosts=tuple(map(normalise_host, data.get("host", ()))),
        commands=tuple(tuple(command.split()) for command in data.get("command", ())),
        branches=tuple(data.get("branch", ())),
        reasons=_prompt_patterns(data.get("reason", ())),
    )


def _paths(patterns: Sequence[str], home: str) -> tuple[str, ...]:
    real_home = os.path.realpath(home) if patterns else home
    return tuple(each for pattern in patterns for each in _spellings(pattern, real_home))


def _spellings(pattern: str, real_home: str) -> list[str]:
    """A pattern, and also where it really lies if its leading folders hold a symlink."""
    if not pattern.startswith(("/", "~/")) or pattern.startswith(("/proc/", "/dev/")):
        return [pattern]
    folder, rest = split_literal(pattern)
    spelt = real_home + folder[1:] if folder.startswith("~") else folder
    if not spelt or (real := os.path.realpath(spelt)) == spelt:
        return [pattern]
    return [pattern, f"{real}/{rest}" if rest or pattern.endswith("/") else real]
