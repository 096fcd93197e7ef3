"""Variables that the gate can know, and those whose names tell what they are."""

from __future__ import annotations

import os

from gatekeeper.core.acts import PathRoots
from gatekeeper.shell.values import HOLE, SECRET, UNKNOWN, Scope, Value, Values
from gatekeeper.shell.vocabulary import Vocabulary

_NAMES = Vocabulary("variables")
_NUMBERS = frozenset({"$", "!", "?", "#", "RANDOM", "PPID", "UID", "SECONDS", "LINENO", "BASHPID"})

NUMBER = Value("0" + HOLE)  # unknown, but neither an option nor an absolute path


def is_secret(name: str) -> bool:
    return _NAMES.has("secret", name)


def steers_gate(name: str) -> bool:
    return _NAMES.has("steering_gate", name)


def holds_command(name: str) -> bool:
    return _NAMES.has("command", name)


def steers(name: str, values: Values, *, exported: bool) -> bool:
    """Whether giving `name` these values may change what later commands do."""
    if not _NAMES.has("steering", name):
        return steers_gate(name) or (exported and not _NAMES.has("cosmetic", name))
    is_inert = all(each.text in _NAMES.data["inert"] for each in values)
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
    if name in _NAMES.data["paths"]:
        root, rest = _NAMES.data["paths"][name]
        return tuple(Value(each + rest) for each in getattr(place, root)[:1]) or None
    known = {"USER": os.path.basename(place.home[0]), "IFS": " "}
    return (Value(known[name]),) if name in known else None


def inherited(name: str) -> Values:
    """The value of a variable that comes from the environment."""
    return (Value(HOLE, frozenset({SECRET})),) if is_secret(name) else UNKNOWN
