"""Cmdlets by any of their names, and their parameters bound as PowerShell binds them."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from gatekeeper.shell.specs import Spec, families, split_names
from gatekeeper.shell.values import HOLE, Value, Values, split_lines
from gatekeeper.shell.vocabulary import Vocabulary

NAMES = Vocabulary("powershell")
FALSE = (Value("False"),)
PATH_ROLES = frozenset(
    {"read", "list", "write", "create", "delete", "source", "moved", "destination", "upload"}
    | {"packed", "archive", "into"}
)
_FROM_THE_PIPE = ("delete", "read", "source", "moved", "packed", "process")
_DRIVE = re.compile(r"[A-Za-z]:/Users/[^/]+|([A-Za-z]|HK[A-Z]{2}):(?=/|$)", re.IGNORECASE)


class Passed(NamedTuple):
    """One argument, which may be a list."""

    values: Values
    parameter: str = ""  # such as -Path, if it is a parameter's name


@cache
def by_name() -> dict[str, str]:
    """The cmdlets, by each name and alias in lower case."""
    aliases = NAMES.data["aliases"]
    described = [name for key in families()["powershell.yaml"] for name in split_names(key)]
    names = {name.lower(): name for name in (*described, *aliases)}
    return names | {alias: name for name, each in aliases.items() for alias in each.split()}


@cache
def by_method() -> dict[str, list[str]]:
    """For each of .NET's methods in lower case, a cmdlet and the parameters that it fills."""
    methods = NAMES.data["methods"].items()
    return {method: like.split() for like, each in methods for method in each.lower().split()}


def is_among(kind: str, name: str) -> bool:
    return NAMES.pattern(f"(?i){{{kind}}}").fullmatch(name) is not None


def parameter(spec: Spec, typed: str) -> str | None:
    """The parameter that `typed` names, in any case and cut short or not."""
    typed = typed.lower()
    known = (*spec.options, *NAMES.data["common"].split())
    names = [name for name in known if name.lower().startswith(typed)]
    return next((name for name in names if name.lower() == typed), names[0] if names else None)


def bind(spec: Spec, arguments: list[Passed], stdin: Values) -> list[tuple[str, Values]]:
    """Each parameter with its values. What is given by position or by pipe gets its name too."""
    bound: list[tuple[str, Values]] = []
    positional, pending = [], arguments[::-1]
    while pending:
        argument = pending.pop()
        if not argument.parameter:
            positional.append(argument.values)
        elif name := parameter(spec, argument.parameter):
            is_switch = name in spec.options and spec.options[name].role == "flag"
            values = argument.values or (pending.pop().values if pending and not is_switch else ())
            is_off = is_switch and values == FALSE
            bound += [(name, () if is_switch else values)] * (name in spec.options and not is_off)
    filled = {spec.options[name].role for name, _ in bound}
    for role in (role.removesuffix("...") for role in spec.behaviour.operands):
        name = next((name for name, option in spec.options.items() if option.role == role), None)
        if role in filled:
            continue
        if role in _FROM_THE_PIPE and stdin and not (positional and role in ("read", "delete")):
            is_text = role == "read" and spec.behaviour.prints == "lines"  # it searches its input
            paths = tuple(v for v in split_lines(stdin) if not (is_text and v.text[0] == HOLE))
            bound += [(name, paths)] * bool(paths) if name else []
        elif positional and name:
            bound.append((name, positional.pop(0)))
    return bound + [
        ("", values)
        for values in positional
        if not spec.options or "text..." in spec.behaviour.operands
    ]


def as_path(value: Value, home: str) -> Value:
    """A Windows path in the form that rules are written in."""
    text = value.text.replace("\\", "/")
    if drive := _DRIVE.match(text):
        text = (f"/{drive[0]}" if drive[1] else home) + text[drive.end() :]
    return Value(text, value.origins, "*" in text or "?" in text)
