"""Verdicts, the checks behind them, and how several become one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any, NamedTuple

from gatekeeper.core.acts import Act
from gatekeeper.core.model import Rule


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
    return min(objections, key=_precedence) if objections else _NO_OBJECTION


def _precedence(finding: Finding) -> tuple[int, int, str | None, str]:
    return -finding.verdict, finding.stage, finding.code, finding.text


@dataclass
class Decision:
    """The answer to one event. The hook's reply, the audit record and the dry run render this."""

    findings: list[Finding] = field(default_factory=list)
    acts: tuple[Act, ...] = ()
    matched: set[tuple[str, str]] = field(default_factory=set)  # each rule's layer and id
    args: Mapping[str, Any] | None = None  # what the tool must receive, if that differs
    result: list[str] | None = None  # the texts that the model must get in place of the result
    context: list[str] = field(default_factory=list)  # told to the model beside the rest
    notices: list[str] = field(default_factory=list)  # shown to the user
    actions: list[Rule] = field(default_factory=list)  # the rules that offer the call to an action
    facts: dict[str, Any] = field(default_factory=dict)  # for the audit log; never a call's values
    fields: dict[str, Any] = field(default_factory=dict)  # the values that `audit` asks for

    @property
    def deciding(self) -> Finding:
        return strictest([finding for finding in self.findings if not finding.monitored])

    @property
    def verdict(self) -> Verdict:
        return self.deciding.verdict

    @property
    def code(self) -> str | None:
        return self.deciding.code

    @property
    def message(self) -> str:
        deciding, *others = self.told
        also = (f"Also [{each.code}]: {each.text}" for each in others)
        return "\n".join([deciding.message, *also])

    @property
    def told(self) -> list[Finding]:
        """What the message says. One approval answers every `ask`, so each must be shown."""
        if (deciding := self.deciding).verdict is not Verdict.ASK:
            return [deciding]
        first = {deciding.code: deciding}
        for each in sorted(
            self.findings, key=lambda each: (each.stage, each.code or "", each.text)
        ):
            if each.verdict is Verdict.ASK and not each.monitored:
                first.setdefault(each.code, each)
        return list(first.values())

    @property
    def would_be(self) -> Finding:
        """The deciding finding if no layer were in monitor mode."""
        return strictest(self.findings)
