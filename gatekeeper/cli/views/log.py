"""The output of `gatekeeper log`: records, one decision in full, and the summary."""

from __future__ import annotations

import json

from gatekeeper.cli.common import plural, say, shorten_path
from gatekeeper.cli.views import local_time, period, ruling
from gatekeeper.core.verdicts import printable
from gatekeeper.reports import wording
from gatekeeper.store import audit
from gatekeeper.store.log_lines import Json, LogLine

_EVENTS = {
    audit.CALL: "",
    audit.INLINE_CALL: "in a skill",
    audit.RESULT: "result",
    audit.FAILURE: "failure",
    audit.PROMPT: "prompt",
}
_ANSWERS = {True: ", approved", False: ", not approved", None: ", with no answer on record"}
_SPARED = {"approved": "approved earlier", "paused": "not asked, in a pause"}
_SHOWN_APART = {
    "version",
    "id",
    "time",
    "verdict",
    "code",
    "policy",
    "checks",
    "monitor",
    "counters",
    "fields",
}


def show_record(record: LogLine) -> None:
    event, agent = record.text("event"), record.text("agent")
    notes = [
        _EVENTS.get(event, event),
        f"by {agent}" * (agent not in ("", "main")),
        ", ".join(map(str, record.items("purposes"))),
        record.text("hold"),
        record.text("state") or "held" * bool(record.items("held")),
        "approved" * bool(record.data.get("approved")),
        _SPARED.get(record.text("spared"), ""),
        "repeated" * bool(record.data.get("repeated")),
        "sent by doctor" * record.is_probe,
    ]
    say(
        (f"{local_time(record.text('time'))}  {printable(record.text('id'), 20)}  ", "dim"),
        printable(record.text("tool"), 100) + "  " * bool(record.text("tool")),
        *_rulings(record),
        (printable("  " + "; ".join(filter(None, notes))).rstrip(), "dim"),
    )


def _rulings(record: LogLine) -> list[str | tuple[str, str]]:
    given, would = ruling(*record.ruling), record.monitored
    return [given, ", would be ", ruling(*would)] if would else [given]


def show_explanation(explanation: Json) -> None:
    record = LogLine(explanation["record"])
    say(*_rulings(record), _ANSWERS[explanation["approved"]] * explanation["asked"])
    if call := explanation["call"]:
        first, *rest = call["input"].split("\n")
        say((f"{printable(call['tool'], 100)}  ", "bold"), first, *(f"\n  {e}" for e in rest), "\n")
    elif record.text("call"):
        say(("The log stores no arguments, and no transcript has this call.\n", "dim"))
    _row("id", record.text("id"))
    _row("time", local_time(record.text("time")))
    for key, value in record.data.items():
        if key not in _SHOWN_APART:
            _row(key, value)
    if digest := record.text("policy"):
        same = explanation["policy_unchanged"]
        _row("policy", f"{digest} ({'the same as' if same else 'not the one'} in force here)")
    _show_checks(record, explanation["rules"], explanation["policy_unchanged"])
    if counters := record.part("counters").data:
        say(("\nBudgets before the call", "bold"))
        for name, value in counters.items():
            used = " of ".join(map(str, value)) if isinstance(value, list) else value
            say(printable(f"  {name}: {used}"))
    if fields := record.part("fields").data:
        say(("\nFields that the contract has logged", "bold"))
        for name, value in fields.items():
            _row(name, value)
    if explanation["related"]:
        say(("\nThe same call", "bold"))
        for other in explanation["related"]:
            show_record(LogLine(other))


def _row(name: str, value: object) -> None:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    say((f"  {printable(name):<9} ", "dim"), printable(text, 2000))


def _show_checks(record: LogLine, rules: list[Json], is_unchanged: bool) -> None:
    say(("\nChecks", "bold"))
    if not record.checks:
        say("  None had anything to say.")
    known = {(rule["layer"], rule["id"]): rule for rule in rules}
    for check in record.checks:
        layer, name = check.text("layer"), check.text("rule")
        where = printable(f"  {check.text('check')}" + f", {layer} layer" * bool(layer))
        say(f"{where}: ", ruling(*check.ruling), " (monitor)" * bool(check.data.get("monitored")))
        if rule := known.get((layer, name)):
            place = f" at {shorten_path(rule['position'])}" if rule["position"] else ""
            say((f"    rule {rule['id']}{place}" + ", as it is now" * (not is_unchanged), "dim"))
            if rule["message"]:
                say(f"    {printable(rule['message'].strip(), 2000)}")
        elif name:
            say((f"    rule {printable(name)} is not in force here", "dim"))


def show_table(title: str, head: list[str], rows: list[list[str | int]]) -> None:
    lines = [head, *([wording.shown(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = [">" if isinstance(cell, int) else "<" for row in rows[:1] for cell in row]
    for line in lines if rows else ():
        cells = (f"{c:{side}{width}}" for c, side, width in zip(line, sides, widths, strict=True))
        say((f"\n{title}\n" * (line is head), "bold"), f"  {'  '.join(cells)}".rstrip())


def show_period(report: Json) -> None:
    calls, sessions = plural(report["calls"], "call"), report["conversations"]
    when = f", {period(report['from'], report['to'])}" if report["from"] else ""
    say((f"{calls} in {plural(sessions, 'conversation')}", "bold"), when)


def rate(row: Json) -> str:
    return f"{row['count']:>8,}  {row['per_100']:>6.2f} per 100 calls"


def show_summary(summary: Json) -> None:
    show_period(summary)
    if not summary["from"]:
        return
    for measure in wording.measures(summary):
        say((f"\n{measure.title}: ", "bold"), measure.figure)
        say((f"  {measure.detail}", "dim"))
    say(("\nCalls: ", "bold"), wording.outcomes(summary) or "none")
    if summary["noisiest"]:
        say(("\nNoisiest rules", "bold"))
    for row in summary["noisiest"]:
        say(rate(row), "  ", ruling(row["verdict"], row["code"]), " (monitor)" * row["monitored"])
    for title, head, rows in wording.tables(summary):
        show_table(title, head, rows)
    if summary["confused"]:
        say(("\nTools most often confused", "bold"))
    for row in summary["confused"]:
        fitting = " or ".join(row["fitting"])
        say(f"{row['count']:>8,}  ", printable(f"{row['tool']} in place of {fitting}"))
