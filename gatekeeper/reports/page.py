"""The summary as one HTML page that has no script and loads nothing."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta
from html import escape
from pathlib import Path

from gatekeeper.core.verdicts import printable
from gatekeeper.reports import people, wording
from gatekeeper.reports.summary import OUTCOMES
from gatekeeper.store.log_lines import Json

_MOST_DAYS = 60
_FEWEST_DAYS = 7
_COLOURS = {"ask": "asked", "deny": "refused", "reroute": "refused", "withhold": "withheld"}
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gatekeeper summary</title>
"""


class _Markup(str):
    """Made by `_tag`. Every other string is text, and is escaped."""


def _tag(name: str, *children: str, **attributes: str) -> _Markup:
    """`name` may carry classes, as in `div.bar.asked`."""
    name, *classes = name.split(".")
    attributes |= {"class": " ".join(classes)} if classes else {}
    opening = "".join(f' {key.replace("_", "-")}="{_text(v)}"' for key, v in attributes.items())
    inside = "".join(each if isinstance(each, _Markup) else _text(each) for each in children)
    return _Markup(f"<{name}{opening}>{inside}</{name}>")


def _text(text: str) -> str:
    return escape(printable(text, 500))


def render(summary: Json) -> str:
    days = summary["days"]
    period = " to ".join(dict.fromkeys(each["day"] for each in days[:1] + days[-1:]))
    counts = f"Calls: {summary['calls']:,} · Conversations: {summary['conversations']:,}"
    body = _tag(
        "main",
        _tag("h1", "gatekeeper summary"),
        _tag("p.muted", " · ".join(filter(None, [period, counts]))),
        _tag("div.measures", *map(_measure, wording.measures(summary))),
        _section("Calls by day", _tag("p.muted", wording.outcomes(summary)), _timeline(days)),
        _section("Noisiest rules", _rules(summary["noisiest"])),
        *(
            _section(title, _plain_table(head, rows))
            for title, head, rows in people.tables(summary)
        ),
        *[_section("Tools most often confused", _confused(summary["confused"]))]
        * bool(summary["confused"]),
    )
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    return f"{_HEAD}<style>\n{style}</style>\n{body}\n</html>\n"


def _section(title: str, *children: str) -> _Markup:
    return _tag("section", _tag("h2", title), *children)


def _bar(part: int, whole: int, kind: str) -> _Markup:
    fill = _tag(f"div.{kind}", style=f"width:{100 * part / max(whole, 1):.1f}%")
    return _tag("div.track", fill, aria_hidden="true")


def _measure(measure: wording.Measure) -> _Markup:
    return _section(
        measure.title,
        _tag("p.figure", measure.figure),
        _bar(measure.part, measure.whole, "accent"),
        _tag("p.muted", measure.detail),
    )


def _timeline(rows: list[Json]) -> _Markup:
    if not rows:
        return _tag("p.muted", "No calls.")
    by_day = {date.fromisoformat(row["day"]): row for row in rows}
    last = max(by_day)
    length = min(max((last - min(by_day)).days + 1, _FEWEST_DAYS), _MOST_DAYS)
    days = [last - timedelta(back) for back in reversed(range(length))]
    counts = [{kind: by_day.get(day, {}).get(kind, 0) for kind in OUTCOMES} for day in days]
    highest = max(sum(each.values()) for each in counts)
    columns = (_column(day, each, highest) for day, each in zip(days, counts, strict=True))
    return _tag(
        "figure",
        _tag("div.axis", _tag("span", f"{highest:,}")),
        _tag("div.columns", *columns),
        _tag("div.axis", _tag("span", str(days[0])), _tag("span", str(last))),
        _tag("figcaption", *(_tag("span", _tag(f"i.{kind}"), kind) for kind in OUTCOMES)),
    )


def _column(day: date, counts: dict[str, int], highest: int) -> _Markup:
    """Interruptions lie at the bottom, where their heights can be compared."""
    label = f"{day}: " + ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    parts = (
        _tag(f"div.{kind}", style=f"height:{100 * counts[kind] / highest:.2f}%")
        for kind in ("passed", "served", "asked", "refused")
        if counts[kind]
    )
    return _tag("div", *parts, title=label, role="img", aria_label=label)


def _rules(rows: list[Json]) -> _Markup:
    cells = [
        [
            _tag("td", _tag("code", row["code"])),
            _tag("td", row["verdict"], " (monitor)" * row["monitored"]),
            _tag("td.number", f"{row['count']:,}"),
            _tag("td.number", f"{row['per_100']:.2f}"),
            _tag("td.chart", _bar(row["count"], rows[0]["count"], _COLOURS[row["verdict"]])),
        ]
        for row in rows
    ]
    head = [_tag("th", "Rule or code"), _tag("th", "Verdict"), _tag("th.number", "Times")]
    return _table([*head, _tag("th.number", "Per 100 calls")], cells, "Nothing was stopped.")


def _confused(rows: list[Json]) -> _Markup:
    cells = [
        [
            _tag("td", _tag("code", row["tool"])),
            _tag("td", _tag("code", ", ".join(row["fitting"]))),
            _tag("td.number", f"{row['count']:,}"),
            _tag("td.chart", _bar(row["count"], rows[0]["count"], "accent")),
        ]
        for row in rows
    ]
    head = [_tag("th", "Chosen"), _tag("th", "Would have fitted"), _tag("th.number", "Times")]
    return _table(head, cells, "No tool was chosen in place of another.")


def _plain_table(head: list[str], rows: list[list[str | int]]) -> _Markup:
    kinds = [".number" * isinstance(each, int) for each in rows[0]] if rows else []
    cells = [[_tag(f"td{k}", people.shown(v)) for k, v in zip(kinds, r, strict=True)] for r in rows]
    return _table([_tag(f"th{k}", h) for k, h in zip(kinds, head, strict=False)], cells, "None.")


def _table(head: Sequence[str], rows: Sequence[Sequence[str]], otherwise: str) -> _Markup:
    if not rows:
        return _tag("p.muted", otherwise)
    header = _tag("thead", _tag("tr", *head, _tag("td.chart")))
    return _tag("table", header, _tag("tbody", *(_tag("tr", *row) for row in rows)))
