"""What is wrong with a policy, where, and how to repair it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple
from unicodedata import normalize


class Position(NamedTuple):
    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, order=True)
class Problem:
    at: Position
    text: str
    hint: str = ""
    warning: bool = False
    code: str = "invalid"  # the kind of finding; the loader's own errors share this one

    def __str__(self) -> str:
        return f"{self.at}: {self.text}" + (f" ({self.hint})" if self.hint else "")


def warning(code: str, at: Position, text: str, hint: str) -> Problem:
    return Problem(at, text, hint, True, code)


class PolicyError(Exception):
    """A policy or test file cannot be used. Holds every problem that was found."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems: Sequence[Problem] = sorted(set(problems))
        super().__init__("\n".join(map(str, self.problems)))


def is_near(name: str, known: Iterable[str]) -> bool:
    """Whether `name` is most likely one of `known`, mistyped."""
    return bool(get_close_matches(name, list(known), 1, 0.8))


def nearest(name: str, known: Iterable[str]) -> str:
    """A hint for a name that is not among `known`."""
    names = sorted(known)
    by_lower = {each.lower(): each for each in names}
    if whole := [each for each in names if each.endswith(f"__{name}")]:  # a tool without its server
        return f"did you mean `{whole[0]}`?"
    if close := get_close_matches(normalize("NFKC", name).lower(), by_lower, n=1):
        return f"did you mean `{by_lower[close[0]]}`?"
    if not names:
        return "none is declared"
    return "known: " + ", ".join(names[:16]) + (", …" if len(names) > 16 else "")
