"""The report of `gatekeeper replay`."""

from __future__ import annotations

from gatekeeper.cli.common import console, say
from gatekeeper.cli.views import local_time, ruling
from gatekeeper.cli.views.log import rate, show_period, show_table
from gatekeeper.core.verdicts import printable
from gatekeeper.reports import wording
from gatekeeper.store.audit import CALLS
from gatekeeper.store.log_lines import Json

_LABELS = {
    "asked": "Asked the user",
    "refused": "Refused",
    "withheld": "Results withheld",
    "served": "Served by an action",
    "allowed": "Allowed with no prompt",
}
_ALWAYS = ("asked", "refused", "withheld")
_NOTES = {
    "remembered": "Questions spared, since such a call ran earlier and so counts as approved",
    "withheld_at_the_time": "Withheld results that are counted as the gate recorded them, since "
    "the removed records are not in the transcripts",
    "lost_results": "Results too large for the transcripts, and so not checked",
    "damaged_lines": "Damaged lines passed over",
    "unreadable_files": "Files that could not be read",
}


def show_report(report: Json) -> None:
    show_period(report)
    if not report["calls"]:
        _show_notes(report)
        return
    is_comparison, policy = "against" in report, report["policy"] or "your policy"
    _show_totals(f"Under {policy}", report["totals"])
    if is_comparison:
        _show_totals(f"Under {report['against']}", report["against_totals"])
    rows = report["differences" if is_comparison else "rules"]
    if rows:
        title = f"From {report['against']} to {policy}" if is_comparison else "By rule"
        say((f"\n{title}", "bold"))
    else:
        say("\nNo verdict differs." if is_comparison else "\nEvery call would have passed.")
    for row in rows:
        say(rate(row), "  ", *_change(row))
        if row["code"] == "gate_error" and row["examples"]:  # the code alone names no cause
            say(" " * 10, (printable(row["examples"][0]["message"]), "dim"))
        for example in row["examples"]:
            say(" " * 10, _call(example, console().width - 10), (_where(example), "dim"))
    for table in wording.tables(report):
        show_table(*table)
    if report["suggestions"] and not is_comparison:
        say(("\nThe exceptions that would save the most questions", "bold"), ", if you trust them")
        say("exceptions:")
        for each in report["suggestions"]:
            say(f"  - {each['yaml']}", (f"  # saves {each['saves']:,}", "dim"))
    _show_notes(report)


def show_call(call: Json) -> None:
    result = " (result)" * (call["event"] not in CALLS)
    say((local_time(call["time"]), "dim"), "  ", *_change(call), f"{result}  ", _call(call, 200))


def _show_totals(title: str, totals: Json) -> None:
    say((f"\n{title}", "bold"))
    for kind, label in _LABELS.items():
        if kind in _ALWAYS or totals[kind]["count"]:
            say(rate(totals[kind]), f"  {label}")


def _change(row: Json) -> list[str | tuple[str, str]]:
    own, other = ruling(row["verdict"], row["code"]), row.get("against")
    return [ruling(other["verdict"], other["code"]), " → ", own] if other else [own]


def _call(call: Json, width: int) -> str:
    """A long tool's name leaves the arguments their room, even if the line must then wrap."""
    tool = printable(call["tool"], 100)
    return f"{tool}  {printable(call['input'], max(width - len(tool + _where(call)) - 2, 60))}"


def _where(call: Json) -> str:
    return f"  {local_time(call['time'], '%Y-%m-%d')} {printable(call['session'][:8])}"


def _show_notes(report: Json) -> None:
    notes = [f"{text}: {report[key]:,}." for key, text in _NOTES.items() if report[key]]
    if report["monitor"]:
        notes.append("A policy in monitor mode is shown as if it were enforced.")
    if notes:
        say(("\n" + "\n".join(notes), "dim"))
