"""Verdicts, the checks behind them, and how several become one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from gatekeeper.core.acts import Act


class Verdict(IntEnum):
    """In order of precedence. NOTE and WITHHOLD come only after a call."""

    PASS = 0
    ALLOW = 1
    NOTE = 2
    ACTION = 3  # a reroute through an action
    ASK = 4
    REROUTE = 5  # a reroute to another tool
    WITHHOLD = 6
    DENY = 7

    @property
    def word(self) -> str:
        return "reroute" if self is Verdict.ACTION else self.name.lower()

    @property
    def refuses(self) -> bool:
        return self in _REFUSALS


_REFUSALS = frozenset({Verdict.REROUTE, Verdict.DENY})


class Stage(IntEnum):
    """The checks, in their order. A pack's rules come after more particular ones."""

    POLICY = auto()
    DENY_RULES = auto()
    PACK_DENY_RULES = auto()
    CONTRACT = auto()
    HOLDS = auto()
    RESELECTIONS = auto()
    PURPOSE = auto()
    TARGET = auto()
    EFFECTS = auto()
    PERMISSION = auto()
    ARGUMENTS = auto()
    REASON = auto()
    BUDGET = auto()
    ASK_RULES = auto()
    PROTECT_GATE = auto()
    PACK_ASK_RULES = auto()
    CONFIRMATION = auto()
    DESTINATIONS = auto()
    PROPOSAL = auto()
    OTHER_RULES = auto()
    RESULT = auto()

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


class Finding(NamedTuple):
    """What one check found. A check that had something to look at and found no fault is PASS."""

    stage: Stage
    verdict: Verdict = Verdict.PASS
    code: str | None = None
    text: str = ""
    rule: str | None = None  # the id of the rule that matched
    layer: str = ""
    monitored: bool = False
    advice: str = ""  # for the model, beside a question
    brief: str = ""  # for the person, in a notice: what was refused, withheld or done
    # Of a rule's question:
    acts: tuple[Act, ...] = ()
    gravity: int = 0  # of the worst of them
    grants: tuple[str, ...] = ()  # the approvals that a yes gives
    covers: tuple[str, ...] = ()  # what those reach beyond a repeat, in words
    is_users: bool = False  # as in Layer

    @property
    def message(self) -> str:
        return headline(self.verdict.word, self.code, self.text) if self.code else ""


_NO_OBJECTION = Finding(Stage.POLICY)


def headline(verdict: str, code: str | None, text: str) -> str:
    return f"gatekeeper {verdict} [{code}]: {text}"


def printable(text: str, most: int = 300) -> str:
    """Text from a call, made safe to quote: on one line, with no control character, and short."""
    text = text if len(text) <= most else text[: most - 1] + "…"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def strictest(findings: Iterable[Finding]) -> Finding:
    """The strictest verdict, from the first check to give it. The order given does not matter."""
    objections = [finding for finding in findings if finding.verdict]
    return min(objections, key=precedence) if objections else _NO_OBJECTION


def precedence(finding: Finding) -> tuple[int, int, int, str, str, bool]:
    rank = -finding.verdict, finding.stage, -finding.gravity
    return *rank, finding.code or "", finding.text, finding.monitored


def listing(items: Sequence[str], most: int, separator: str = ", ") -> str:
    more = f"{separator}and {len(items) - most} more" if len(items) > most else ""
    return separator.join(items[:most]) + more
