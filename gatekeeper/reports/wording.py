"""The summary in words, the same on a terminal and on the page."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from gatekeeper.core.verdicts import printable
from gatekeeper.store.log_lines import Json


class Table(NamedTuple):
    title: str
    head: list[str]
    rows: list[list[str | int]]


class Measure(NamedTuple):
    title: str
    part: int
    whole: int
    detail: str
    is_rate: bool = False

    @property
    def figure(self) -> str:
        if self.is_rate:
            return f"{self.part:,} ({100 * self.part / self.whole:.2f} per 100 calls)"
        return f"{self.part:,} of {self.whole:,} ({self.part / self.whole:.0%})"


def measures(summary: Json) -> list[Measure]:
    """Interruptions first. One that has no data is left out."""
    stopped = summary["interruptions"]
    first, mismatches, results = (summary[key] for key in ("first_choice", "mismatches", "results"))
    choice = "Requests under a purpose in which the first tool chosen was one that it permits."
    every = [
        Measure(
            "Interruptions",
            stopped["count"],
            summary["calls"],
            "Questions and refusals."
            + _more(stopped["approved"], "Approved")
            + _more(stopped["remembered"], "Questions spared by an earlier yes")
            + _more(stopped["paused"], "Spared by a pause"),
            is_rate=True,
        ),
        Measure("First tool fitted", first["fitted"], first["requests"], choice),
        Measure(
            "Mismatches refused before running",
            mismatches["refused"],
            mismatches["total"],
            "Calls that did not fit the request."
            + _more(mismatches["asked"], "Put to the user")
            + _more(mismatches["let_through"], "Let through in monitor mode"),
        ),
        Measure(
            "Results withheld",
            results["withheld"],
            results["returned"],
            "Results of declared tools that lost records before the model saw them."
            + _more(results["wholly"], "Withheld whole")
            + _more(results["records"], "Records removed")
            + _more(results["monitored"], "Shown only because of monitor mode"),
        ),
    ]
    return [each for each in every if each.whole]


def _more(count: int, label: str) -> str:
    return f" {label}: {count:,}." if count else ""


def outcomes(summary: Json) -> str:
    told = ", ".join(f"{count:,} {name}" for name, count in summary["outcomes"].items() if count)
    would = summary["monitored"]
    if any(would.values()):
        told += (
            f". If monitor mode were off: {would['asked']:,} more asked, "
            f"{would['refused']:,} more refused"
        )
    return f"{told}." if told else ""


def tables(report: Json) -> Iterator[Table]:
    """Those that a summary or a replay's report has the data for."""
    if report["purposes"]:
        head = ["Purpose", "Selected", "Confirmed", "Turned down"]
        yield Table("Purposes", head, [list(row.values()) for row in report["purposes"]])
    if "people" not in report:
        return
    head = ["User", "Machines", "Calls", "Asked", "Refused", "Would be stopped"]
    yield Table("By person", head, [list(row.values()) for row in report["people"]])
    rows = [
        [row["code"], verdict(row), row["count"], len(row["people"]), next(iter(row["people"]))]
        for row in report["rules"]
    ]
    yield Table("By rule", ["Rule or code", "Verdict", "Times", "People", "Most often"], rows)


def verdict(row: Json) -> str:
    return f"{row['verdict']} (monitor)" if row["monitored"] else str(row["verdict"])


def shown(cell: str | float) -> str:
    if isinstance(cell, str):
        return printable(cell, 60)
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:.2f}"
