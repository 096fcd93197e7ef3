"""Turns a checked draft into the decision core's types."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import Any

from gatekeeper.core.hosts import normalise_host
from gatekeeper.core.matching import EVERYTHING, Match
from gatekeeper.core.model import (
    ANY,
    Budget,
    Case,
    Condition,
    Contract,
    Grant,
    Permit,
    Policy,
    Purpose,
    Rule,
    RuleException,
    Secrets,
    Slot,
    SqlArguments,
    Status,
    Target,
    Team,
)
from gatekeeper.core.paths import split_literal
from gatekeeper.core.patterns import Pattern, fold, for_nfkc_text
from gatekeeper.core.reaching import SQL_EFFECTS
from gatekeeper.policy.builtins import TARGETS, is_replaced
from gatekeeper.policy.destination_grammar import build_destinations, build_trust, build_vouched
from gatekeeper.policy.exceptions import end_of
from gatekeeper.policy.routes import descriptions, routes
from gatekeeper.policy.sources import Draft, Item
from gatekeeper.shell import analyse_sql

Data = Mapping[str, Any]
_parse_sql = lru_cache(maxsize=64)(analyse_sql)  # so that no statement is parsed under the lock


def build_policy(draft: Draft, home: str) -> Policy:
    """The policy of a draft that has no errors, without its implied pack."""
    targets = TARGETS | {
        name: Target(each.get("description", ""), tuple(each.get("words", ())), name not in TARGETS)
        for name, each in _section(draft, "targets").items()
    }
    contracts = dict(draft.builtins)
    for name, each in _section(draft, "tools").items():
        contracts[name] = _contract(name, each, contracts.get(name))
    purposes, programs = _section(draft, "purposes"), _section(draft, "programs")
    return Policy(
        targets=targets,
        grants=tuple(_grant(item.value) for item in draft.every("grants")),
        contracts=contracts,
        purposes={name: _purpose(name, each, targets) for name, each in purposes.items()},
        rules=tuple(build_rule(item, home) for item in draft.every("rules")),
        exceptions=build_exceptions(draft, home),
        budget=_budget(draft.setting("budget")),
        team=Team(**team) if (team := draft.setting("team")) else None,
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


def _secrets(parts: list[Data], home: str) -> Secrets:
    patterns = (each for part in parts for each in part.get("patterns", {}).items())
    paths = (path for part in parts for path in part.get("exempt_paths", ()))
    return Secrets(
        tuple((name, Pattern(source)) for name, source in patterns),
        tuple(each for path in paths for each in _spellings(path, home)),
        tuple(tool for part in parts for tool in part.get("exempt_tools", ())),
    )


def _server_name(name: str) -> str:
    """As it stands in a tool's name."""
    return re.sub(r"[^A-Za-z0-9_*?\[\]-]", "_", name)


def _budget(data: Data | None) -> Budget | None:
    return Budget(**data) if data else None


def _match(data: Data | None) -> Match | None:
    return Match(dict(data)) if data else None


def _patterns(sources: Iterable[str], *, ignore_case: bool = True) -> tuple[Pattern, ...]:
    return tuple(Pattern(source, ignore_case=ignore_case) for source in sources)


def _prompt_patterns(sources: Iterable[str], *, ignore_case: bool = True) -> tuple[Pattern, ...]:
    return _patterns(map(for_nfkc_text, sources), ignore_case=ignore_case)


def _grant(data: Data) -> Grant:
    return Grant(**{key: frozenset(names) for key, names in data.items()})


def _case(data: Data, otherwise: Case) -> Case:
    return Case(
        args=_match(data.get("args")) or EVERYTHING,
        target=data.get("target", otherwise.target),
        effects=tuple(data.get("effects", otherwise.effects)),
        permissions=frozenset(data.get("permissions", otherwise.permissions)),
        tags=frozenset(data.get("tags", otherwise.tags)),
        sql=None if "effects" in data else otherwise.sql,
    )


def _running_sql(case: Case, names: Iterable[str], *effects: str) -> Case:
    others = (each for each in case.effects if each not in SQL_EFFECTS)
    return replace(case, effects=(*effects, *others), sql=SqlArguments(tuple(names), _parse_sql))


def _contract(name: str, data: Data, own: Contract | None) -> Contract:
    own = None if own is None or is_replaced(own, data) else own
    worst = _case(data, own.worst if own else Case(EVERYTHING, None, (), frozenset()))
    if own:
        cases = tuple(replace(case, permissions=worst.permissions) for case in own.cases)
    elif sql := data.get("sql"):
        worst = _running_sql(worst, sql, "read", "write", "delete", "destroy")
        # The last two show that the tool fits a permit that only reads, or only writes.
        milder = (_running_sql(worst, sql, effect) for effect in ("read", "write"))
        cases = (*(_case(case, worst) for case in data.get("cases", ())), *milder)
    else:
        cases = tuple(_case(case, worst) for case in data.get("cases", ()))
    returns, failures = data.get("returns", {}), data.get("failures", {})
    return Contract(
        name=name,
        worst=worst,
        builtin=own.builtin if own else None,
        description=data.get("description", "").strip(),
        not_for=data.get("not_for", "").strip(),
        cases=cases,
        arguments=data.get("arguments"),
        paths=own.paths if own else tuple(data.get("paths", ())),
        urls=own.urls if own else tuple(data.get("urls", ())),
        shell=own.shell if own else tuple(data.get("shell", ())),
        needs_reason=data.get("reason") == "required",
        needs_purpose=data.get("purpose") == "required",
        items=returns.get("items"),
        pattern=Pattern(returns["pattern"]) if "pattern" in returns else None,
        empty=_patterns(returns.get("empty", ())),
        returns=returns.get("schema"),
        failed_when=_match(failures.get("when")),
        permission_errors=_patterns(failures.get("permission", ())),
        unknown_errors=_patterns(failures.get("unknown", ())),
        certain_errors=_patterns(failures.get("certain", ())),
        idempotent=data.get("idempotent", False),
        scope=tuple(data.get("scope", ())),
        status=_status(data["status"]) if "status" in data else None,
        audit=tuple(data.get("audit", ())),
        destinations=build_destinations(data.get("destinations", {})),
        vouched=build_vouched(returns.get("vouched", {})),
        budget=_budget(data.get("budget")),
    )


def _status(data: Data) -> Status:
    return Status(
        tool=data["tool"],
        arguments=_match(data.get("arguments")) or EVERYTHING,
        applied=_match(data.get("applied")),
        not_applied=_match(data.get("not_applied")),
        checks=data.get("checks"),
        within=data.get("within"),
    )


def _purpose(name: str, data: Data, targets: Mapping[str, Target]) -> Purpose:
    governs = data.get("governs", [each for each, target in targets.items() if target.declared])
    return Purpose(
        name=name,
        governed=frozenset(targets if ANY in governs else governs),
        permits=tuple(map(_permit, data["permits"])),
        description=data.get("description", "").strip(),
        prompt=_prompt_patterns(data.get("prompt", ())),
        unless_prompt=_prompt_patterns(data.get("unless_prompt", ())),
        exclusive=data.get("exclusive", False),
        slots={slot: _slot(each) for slot, each in data.get("slots", {}).items()},
        trusts=tuple(map(build_trust, data.get("trusts", ()))),
        confirm=data.get("confirm", "doubtful"),
        asks_otherwise=data.get("otherwise") == "ask",
        budget=_budget(data.get("budget")),
    )


def _slot(data: Data | list[str]) -> Slot:
    data = {"patterns": data} if isinstance(data, list) else data
    return Slot(
        patterns=_prompt_patterns(data.get("patterns", ()), ignore_case=False),
        aliases={fold(word): value for word, value in data.get("aliases", {}).items()},
        many=data.get("many", False),
    )


def _permit(data: Data) -> Permit:
    return Permit(
        targets=tuple(data["target"]),
        effects=frozenset(data["effects"]),
        tools=tuple(data["tools"]) if "tools" in data else None,
        arguments=_match(data.get("arguments")) or EVERYTHING,
        results=_match(data.get("results")) or EVERYTHING,
    )


def build_rule(item: Item, home: str) -> Rule:
    data = item.value
    return Rule(
        id=data["id"],
        when=tuple(_condition(each, home) for each in data["when"]),
        unless=tuple(_condition(each, home) for each in data.get("unless", ()) if each),
        then=data["then"],
        message=data.get("message", ""),
        to=data.get("to"),
        set=data.get("set"),
        action=data.get("action"),
        options=dict(data.get("with", {})),
        from_pack=item.from_pack,
        advice=data.get("advice", ""),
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
    return Condition(
        tools=tuple(data.get("tool", ())),
        targets=frozenset(data.get("target", ())),
        effects=frozenset(data.get("effect", ())),
        paths=tuple(each for path in data.get("path", ()) for each in _spellings(path, home)),
        hosts=tuple(map(normalise_host, data.get("host", ()))),
        commands=tuple(tuple(command.split()) for command in data.get("command", ())),
        flags=frozenset(data.get("flags", ())),
        branches=tuple(data.get("branch", ())),
        tags=frozenset(data.get("tag", ())),
        lines=frozenset(data.get("line", ())),
        statements=frozenset(data.get("statement", ())),
        args=_match(data.get("args")),
        reasons=_prompt_patterns(data.get("reason", ())),
        agents=frozenset(data.get("agent", ())),
        users=frozenset(data.get("users", ())),
        groups=frozenset(data.get("groups", ())),
        purposes=frozenset(data.get("purpose", ())),
        declared=data.get("declared"),
        contract=data.get("contract"),
    )


def _spellings(pattern: str, home: str) -> list[str]:
    """A pattern, and also where it really lies if its leading folders hold a symlink."""
    if not pattern.startswith(("/", "~/")) or pattern.startswith(("/proc/", "/dev/")):
        return [pattern]
    folder, rest = split_literal(pattern)
    spelt = os.path.realpath(home) + folder[1:] if folder.startswith("~") else folder
    if not spelt or (real := os.path.realpath(spelt)) == spelt:
        return [pattern]
    return [pattern, f"{real}/{rest}" if rest or pattern.endswith("/") else real]
