"""Adds up a replay: how often a policy would interrupt, and where two policies differ."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from gatekeeper.core.events import CallEvent, CallProposed
from gatekeeper.core.verdicts import Finding, Verdict
from gatekeeper.reports.quotation import Quotation
from gatekeeper.reports.replay import RECORDED, Judged
from gatekeeper.reports.summary import rate
from gatekeeper.store.audit import word_for
from gatekeeper.store.log_lines import Json

KINDS = {
    Verdict.ASK: "asked",
    Verdict.DENY: "refused",
    Verdict.REROUTE: "refused",
    Verdict.WITHHOLD: "withheld",
    Verdict.ACTION: "served",
    Verdict.ALLOW: "allowed",
}
_LONGEST_INPUT = 500


@dataclass
class Group:
    """The calls on which each policy gave the same ruling."""

    count: int = 0
    examples: dict[str, Json] = field(default_factory=dict)  # by their input, so no two are alike


def is_notable(judged: Judged) -> bool:
    """With one policy, anything but a pass. With two, another verdict; a code alone may differ."""
    first, *others = (finding.verdict for finding in judged.findings)
    return first != others[0] if others else bool(first)


class Forecast:
    def __init__(self, policies: int, examples: int) -> None:
        self.most_examples = examples
        self.calls = self.recorded = 0
        self.sessions: set[str] = set()
        self.first = self.last = 0.0
        self.totals: list[Counter[str]] = [Counter() for _ in range(policies)]
        self.groups: dict[tuple[tuple[Verdict, str | None], ...], Group] = {}

    def add(self, judged: Judged) -> None:
        at, event = judged.timed.at, judged.timed.event
        self.calls += isinstance(event, CallProposed)
        self.sessions.add(event.session)
        self.first, self.last = min(self.first or at, at or self.first), max(self.last, at)
        self.recorded += any(finding.layer == RECORDED for finding in judged.findings)
        for total, finding in zip(self.totals, judged.findings, strict=True):
            if kind := KINDS.get(finding.verdict):
                total[kind] += 1
        if is_notable(judged):
            rulings = tuple((each.verdict, each.code) for each in judged.findings)
            group = self.groups.setdefault(rulings, Group())
            group.count += 1
            if len(group.examples) < self.most_examples:
                example = described(judged)
                group.examples.setdefault(f"{example['tool']} {example['input']}", example)

    def report(self) -> Json:
        """What `--json` prints, and the text is made from."""
        report: Json = {
            "conversations": len(self.sessions),
            "calls": self.calls,
            "from": stamp(self.first),
            "to": stamp(self.last),
            "withheld_at_the_time": self.recorded,
            "totals": self._totals(self.totals[0]),
        }
        groups = sorted(self.groups.items(), key=lambda item: -item[1].count)
        rows = [
            _rulings([{"verdict": verdict.word, "code": code} for verdict, code in rulings])
            | rate(group.count, self.calls)
            | {"examples": list(group.examples.values())}
            for rulings, group in groups
        ]
        if len(self.totals) == 1:
            return report | {"rules": rows}
        return report | {"against_totals": self._totals(self.totals[1]), "differences": rows}

    def _totals(self, total: Counter[str]) -> Json:
        return {kind: rate(total[kind], self.calls) for kind in KINDS.values()}


def described(judged: Judged) -> Json:
    event = judged.timed.event
    assert isinstance(event, CallEvent)
    quotation = Quotation(event, judged.workspaces)
    return {
        "time": stamp(judged.timed.at),
        "event": word_for(event),
        "session": event.session,
        "call": event.call.id,
        "agent": event.agent,
        "cwd": event.cwd,
        "tool": event.call.tool,
        "input": quotation.gist(_LONGEST_INPUT),
    } | _rulings([_ruling(finding, quotation) for finding in judged.findings])


def _ruling(finding: Finding, quotation: Quotation) -> Json:
    message = quotation.masked(finding.text)
    return {"verdict": finding.verdict.word, "code": finding.code, "message": message}


def _rulings(each: list[Json]) -> Json:
    return each[0] | ({"against": each[1]} if each[1:] else {})


def stamp(at: float) -> str | None:
    time = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
    return time.replace("+00:00", "Z") if at else None
