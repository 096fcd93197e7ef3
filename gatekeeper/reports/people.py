"""A folder of many people's logs, added up by person and by rule."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from gatekeeper.reports.summary import interruptions, outcome_of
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
        self._calls: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._machines: defaultdict[str, set[str]] = defaultdict(set)
        self._rules: defaultdict[tuple[Ruling, bool], Counter[str]] = defaultdict(Counter)

    def add(self, record: LogLine) -> None:
        """Each call and each result comes once."""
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
