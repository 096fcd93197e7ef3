"""A folder of many people's logs, added up by person and by rule."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from gatekeeper.core.verdicts import printable
from gatekeeper.reports import purposes
from gatekeeper.reports.summary import interruptions, outcome_of
from gatekeeper.store.audit import RESULT
from gatekeeper.store.log_lines import Json, LogLine, Ruling
from gatekeeper.store.log_reader import LogReader

_LOG_NAME = re.compile(r"(.*)\.jsonl(?:\.([0-9]+))?")


class FolderReader(LogReader):
    """Every `*.jsonl` and `*.jsonl.N` in a folder and below. They are opened one at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.damaged, self.newer, self._files = folder, 0, 0, []
        found = ((path, _LOG_NAME.fullmatch(path.name)) for path in folder.rglob("*"))
        logs = ((p.parent, name[1], -int(name[2] or 0), p) for p, name in found if name)
        self.paths = [path for *_, path in sorted(logs) if path.is_file()]

    def oldest_first(self) -> Iterator[LogLine]:
        """Within each log. Records from before they named their user go by their file's place."""
        for path in self.paths:
            place = path.relative_to(self.folder).parts[0].partition(".jsonl")[0]
            with path.open("rb") as file:
                for record in self._records(file):
                    record.data.setdefault("user", place)
                    yield record


class People:
    def __init__(self) -> None:
        self._seen: set[tuple[str, str, str]] = set()
        self._calls: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._machines: defaultdict[str, set[str]] = defaultdict(set)
        self._rules: defaultdict[tuple[Ruling, bool], Counter[str]] = defaultdict(Counter)

    def counting(self, records: Iterable[LogLine]) -> Iterator[LogLine]:
        """Passes the records on, and counts each call and each result once."""
        for record in records:
            event, call = record.text("event"), record.text("call") or record.text("id")
            key = (record.text("session"), event, call)
            is_counted = (record.is_call or event == RESULT) and not record.is_probe
            if is_counted and key not in self._seen:
                self._seen.add(key)
                self._add(record)
            yield record

    def _add(self, record: LogLine) -> None:
        user = record.text("user")
        self._machines[user] |= {record.text("machine")} - {""}
        for rule in interruptions(record):
            self._rules[rule][user] += 1
        if record.is_call:
            outcome, would = outcome_of(record, record.ruling), record.monitored
            self._calls[user].update(("calls", outcome))
            if would and outcome_of(record, would) in {"asked", "refused"} - {outcome}:
                self._calls[user]["monitored"] += 1

    def report(self) -> Json:
        """Whoever was interrupted most comes first, and the rule that did it most."""
        people = sorted(self._calls.items(), key=lambda e: (-e[1]["asked"] - e[1]["refused"], e[0]))
        rules = sorted(self._rules.items(), key=lambda each: (-each[1].total(), each[0]))
        return {
            "people": [
                {"user": user, "machines": len(self._machines[user])}
                | {key: counts[key] for key in ("calls", "asked", "refused", "monitored")}
                for user, counts in people
            ],
            "rules": [
                ruling._asdict()
                | {"monitored": monitored, "count": by.total(), "people": dict(by.most_common())}
                for (ruling, monitored), by in rules
            ],
        }


def tables(summary: Json) -> Iterator[tuple[str, list[str], list[list[str | int]]]]:
    """Each with its title and its head, for a terminal or a page."""
    if summary["purposes"]:
        yield purposes.table(summary["purposes"])
    if "people" not in summary:
        return
    head = ["User", "Machines", "Calls", "Asked", "Refused", "Would be stopped"]
    yield "By person", head, [list(row.values()) for row in summary["people"]]
    rows = [
        [
            row["code"],
            row["verdict"] + " (monitor)" * row["monitored"],
            row["count"],
            len(row["people"]),
            next(iter(row["people"])),
        ]
        for row in summary["rules"]
    ]
    yield "By rule", ["Rule or code", "Verdict", "Times", "People", "Most often"], rows


def shown(cell: str | int) -> str:
    return f"{cell:,}" if isinstance(cell, int) else printable(cell, 60)
