"""Contracts that cannot work as written, or that leave the model to guess."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import combinations
from typing import Any

from gatekeeper.authoring.drafts import is_unreviewed
from gatekeeper.authoring.lint.subject import Subject
from gatekeeper.core.acts import CHANGES
from gatekeeper.core.model import Contract, is_glob
from gatekeeper.policy.problems import Position, Problem, is_near, nearest, warning
from gatekeeper.policy.values import LISTED

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_SEARCHING = {"search", "find", "query", "lookup"}


def lint(subject: Subject) -> Iterator[Problem]:
    for check in (_unheld_permissions, _named_arguments, _look_alikes, _unreviewed):
        yield from check(subject)


def unknown_arguments(
    contracts: Sequence[Contract | None], paths: Iterable[str], at: Position
) -> Iterator[Problem]:
    """Arguments that none of these tools takes. A schema that is open needs a near miss."""
    schemas = [c.arguments.source if c and c.declared and c.arguments else {} for c in contracts]
    is_listed = all(LISTED in schema for schema in schemas)
    for path in paths:
        if missing := _missing(schemas, path, is_listed=is_listed):
            name, known = missing
            text = f"the tool's `arguments` list no `{name}`, so this finds nothing"
            yield warning("unknown_argument", at, text, nearest(name, known))


def _missing(schemas: list[Any], path: str, *, is_listed: bool) -> tuple[str, set[str]] | None:
    """The first step of `path` that none of the schemas has, and those that they have there."""
    name, _, rest = path.partition(".")
    schemas = [_element(schema) for schema in schemas]
    if not schemas or not all("properties" in schema for schema in schemas):
        return None
    if name.isdecimal():
        return _missing(schemas, rest, is_listed=is_listed) if rest else None
    known = {name for schema in schemas for name in schema["properties"]}
    if path in known:
        return None
    if name in known:
        inner = [each["properties"][name] for each in schemas if name in each["properties"]]
        return _missing(inner, rest, is_listed=False) if rest else None
    is_closed = is_listed or all(each.get("additionalProperties") is False for each in schemas)
    return (name, known) if is_closed or is_near(name, known) else None


def _element(schema: Any) -> Mapping[str, Any]:
    """A dotted path passes through lists."""
    while isinstance(schema, Mapping) and "items" in schema:
        schema = schema["items"]
    return schema if isinstance(schema, Mapping) else {}


def _named_arguments(subject: Subject) -> Iterator[Problem]:
    for name, item in subject.named("tools").items():
        entry, contracts = item.value, [subject.policy.contracts[name]]
        for key in ("paths", "urls", "sql", "shell", "scope", "destinations"):
            yield from unknown_arguments(contracts, entry.get(key, ()), entry.where(key))
        audited = [each[5:] for each in entry.get("audit", ()) if each.startswith("args.")]
        yield from unknown_arguments(contracts, audited, entry.where("audit"))
        for case in entry.get("cases", ()):
            yield from unknown_arguments(contracts, case["args"], case.where("args"))
        if status := subject.policy.contracts[name].status:
            asked, written = [subject.policy.contract(status.tool)], entry["status"]
            yield from unknown_arguments(asked, status.arguments.fields, written.where("arguments"))
            yield from unknown_arguments(contracts, status.needs, entry.where("status"))


def _unheld_permissions(subject: Subject) -> Iterator[Problem]:
    if subject.unsure("grants"):
        return
    held = {permission for grant in subject.policy.grants for permission in grant.permissions}
    for item in subject.own("tools"):
        for entry in (item.value, *item.value.get("cases", ())):
            for name in set(entry.get("permissions", ())) - held:
                close = get_close_matches(name, held, 1, 0.8)
                hint = nearest(name, close) if close else "give it to someone under `grants`"
                text = f"nobody holds the permission `{name}`, so these calls are always refused"
                yield warning("unheld_permission", entry.where("permissions"), text, hint)


def _look_alikes(subject: Subject) -> Iterator[Problem]:
    items = subject.named("tools")
    bare = [
        contract
        for contract in subject.policy.declared
        if contract.name in items and not (contract.not_for or is_glob(contract.name))
        if not is_unreviewed(contract)
    ]
    words = {contract.name: _words(contract.name) for contract in bare}
    reported = set()
    for one, other in combinations(bare, 2):
        if other.name not in reported and _are_alike(one, other, words):
            reported.add(other.name)
            text = f"{other.name} looks like {one.name}, and neither has `not_for`"
            hint = "say in `not_for` when the other one is the right tool"
            yield warning("look_alike_tools", items[other.name].at, text, hint)


def _words(tool: str) -> list[str]:
    return [word.lower().removesuffix("s") for word in _WORD.findall(tool.split("__", 2)[-1])]


def _are_alike(one: Contract, other: Contract, words: dict[str, list[str]]) -> bool:
    """Nearly the same name or description; or a kindred name, where a mix-up would matter."""
    a, b = words[one.name], words[other.name]
    if one.description and one.description.casefold() == other.description.casefold():
        return True
    if a and len(a) == len(b) and all(map(_is_same_word, a, b)):
        return True
    short, long = sorted((f" {' '.join(each)} " for each in (a, b)), key=len)
    kindred = short in long or bool(_SEARCHING & set(a) & set(b))
    return kindred and _stakes(one) != _stakes(other)


def _is_same_word(one: str, other: str) -> bool:
    """Or its abbreviation, as `doc` is of `document`."""
    short, long = sorted((one, other), key=len)
    return one == other or (len(short) >= 3 and short.isalpha() and long.startswith(short))


def _stakes(contract: Contract) -> tuple[str | None, bool]:
    return contract.worst.target, CHANGES.isdisjoint(contract.worst.effects)


def _unreviewed(subject: Subject) -> Iterator[Problem]:
    files: dict[str, list[Position]] = {}
    for name, item in subject.named("tools").items():
        if not is_glob(name) and is_unreviewed(subject.policy.contracts[name]):
            files.setdefault(item.at.file, []).append(item.at)
    for places in files.values():
        more = f" and {len(places) - 1} more in this file" if places[1:] else ""
        hint = "cut the effects down to what each tool really does"
        text = f"not reviewed yet, so with every effect: this tool{more}"
        yield warning("unreviewed", min(places), text, hint)
