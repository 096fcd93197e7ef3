"""Variables that the gate can know, and those whose names tell what they are: variables.yaml."""

from __future__ import annotations

import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from gatekeeper.core.acts import PathRoots
from gatekeeper.shell.values import HOLE, SECRET, UNKNOWN, Scope, Value, Values

_NUMBERS = frozenset({"$", "!", "?", "#", "RANDOM", "PPID", "UID", "SECONDS", "LINENO", "BASHPID"})

NUMBER = Value("0" + HOLE)  # unknown, but neither an option nor an absolute path


@cache
def _known() -> Any:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), loader)


@cache
def _names(kind: str) -> re.Pattern[str]:
    return re.compile("|".join(_known()["kinds"][kind].split()))


def _is(kind: str, name: str) -> bool:
    return _names(kind).fullmatch(name) is not None


def is_secret(name: str) -> bool:
    return _is("secret", name)


def steers_gate(name: str) -> bool:
    return _is("steering_gate", name)


def holds_command(name: str) -> bool:
    return _is("command", name)


def steers(name: str, values: Values, *, exported: bool) -> bool:
    """Whether giving `name` these values may change what later commands do."""
    if not _is("steering", name):
        return steers_gate(name) or (exported and not _is("cosmetic", name))
    is_inert = all(each.text in _known()["inert"] for each in values)
    return not (is_inert and name.endswith(("PAGER", "EDITOR")))


def look_up(name: str, scope: Scope, place: PathRoots) -> Values | None:
    """The values that a variable may have, or None if the line does not tell."""
    if name in scope.variables:
        return scope.variables[name]
    if name == "PWD":
        return tuple(Value(folder) for folder in scope.folders)
    if name in _NUMBERS:
        return (NUMBER,)
    if scope.arguments is not None and name in ("@", "*"):
        return scope.arguments
    if scope.arguments is not None and name.isascii() and name.isdigit() and len(name) < 4:
        return scope.arguments[int(name) - 1 : int(name)] or (Value(""),)
    if name in _known()["paths"]:
        root, rest = _known()["paths"][name]
        return tuple(Value(each + rest) for each in getattr(place, root)[:1]) or None
    known = {"USER": os.path.basename(place.home[0]), "IFS": " "}
    return (Value(known[name]),) if name in known else None


def inherited(name: str) -> Values:
    """The value of a variable that comes from the environment."""
    return (Value(HOLE, frozenset({SECRET})),) if is_secret(name) else UNKNOWN
