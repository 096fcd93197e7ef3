"""One record of the audit log, read leniently, and the filters that choose among records."""

from __future__ import annotations

import json
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from gatekeeper.store.audit import CALLS, moment

Json = dict[str, Any]

PROBE_SESSION = "gatekeeper-doctor"  # of the calls that `doctor` sends
_OPENING = b'{"version":'


class Ruling(NamedTuple):
    verdict: str
    code: str

    @property
    def is_loud(self) -> bool:
        return self.verdict in ("ask", "deny", "reroute", "withhold")


@dataclass(frozen=True)
class LogLine:
    """A key that is missing, or of another type than this release writes, reads as empty."""

    data: Json

    def text(self, key: str) -> str:
        return value if isinstance(value := self.data.get(key), str) else ""

    def number(self, key: str) -> int:
        return value if isinstance(value := self.data.get(key), int) else 0

    def items(self, key: str) -> list[Any]:
        return value if isinstance(value := self.data.get(key), list) else []

    def part(self, key: str) -> LogLine:
        return LogLine(value if isinstance(value := self.data.get(key), dict) else {})

    @property
    def at(self) -> float:
        return moment(self.text("time"))

    @property
    def is_call(self) -> bool:
        return self.text("event") in CALLS

    @property
    def is_probe(self) -> bool:
        return self.text("session") == PROBE_SESSION

    @property
    def checks(self) -> list[LogLine]:
        return [LogLine(each) for each in self.items("checks") if isinstance(each, dict)]

    @property
    def ruling(self) -> Ruling:
        """What the gate answered."""
        return Ruling(self.text("verdict"), self.text("code"))

    @property
    def monitored(self) -> Ruling | None:
        """What a policy in monitor mode would have answered, if that is stricter."""
        would = self.part("monitor").ruling
        return would if would.verdict and would != self.ruling else None

    @property
    def trials(self) -> list[Ruling]:
        """All that monitor mode held back, also where something stricter stood beside it."""
        checks = (each.ruling for each in self.checks if each.data.get("monitored"))
        found = dict.fromkeys((self.monitored, *checks))
        return [each for each in found if each and each.code and each != self.ruling]


def parse(line: bytes) -> LogLine | None:
    """A line that a crash cut short has the next record right behind it, which is still whole."""
    for text in (line, line[max(line.rfind(_OPENING), 0) :]):
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            continue
        if isinstance(data, dict) and "version" in data:
            return LogLine(data)
    return None


@dataclass(frozen=True)
class Filter:
    """Keys are ANDed, their values ORed. A monitored verdict counts like one that was given."""

    verdicts: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()  # globs
    tools: tuple[str, ...] = ()  # globs
    sessions: tuple[str, ...] = ()  # the starts of ids
    since: float | None = None

    def __call__(self, record: LogLine) -> bool:
        return (
            (self.since is None or record.at >= self.since)
            and (not self.sessions or record.text("session").startswith(self.sessions))
            and _fits(record.text("tool"), self.tools)
            and any(
                _fits(each.verdict, self.verdicts) and _fits(each.code, self.codes)
                for each in (record.ruling, *record.trials)
            )
        )


def _fits(text: str, globs: tuple[str, ...]) -> bool:
    return not globs or any(fnmatchcase(text, glob) for glob in globs)
