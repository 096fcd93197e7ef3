"""The summary as one HTML page that has no script and loads nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from html import escape
from pathlib import Path

from gatekeeper.core.verdicts import printable
from gatekeeper.reports import wording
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
        *(_section(title, _table(head, rows)) for title, head, rows in wording.tables(summary)),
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
    cells = [[_tag("code", e["code"]), wording.verdict(e), e["count"], e["per_100"]] for e in rows]
    bars = [_bar(row["count"], rows[0]["count"], _COLOURS[row["verdict"]]) for row in rows]
    head = ["Rule or code", "Verdict", "Times", "Per 100 calls"]
    return _table(head, cells, bars) if rows else _tag("p.muted", "Nothing was stopped.")


def _confused(rows: list[Json]) -> _Markup:
    cells = [
        [_tag("code", row["tool"]), _tag("code", ", ".join(row["fitting"])), row["count"]]
        for row in rows
    ]
    bars = [_bar(row["count"], rows[0]["count"], "accent") for row in rows]
    return _table(["Chosen", "Would have fitted", "Times"], cells, bars)


def _table(
    head: list[str], rows: Sequence[Sequence[str | float]], bars: Sequence[str] = ()
) -> _Markup:
    """Numbers stand to the right. Each row ends with its bar, if there are any."""
    if not rows:
        return _tag("p.muted", "None.")
    kinds = ["" if isinstance(cell, str) else ".number" for cell in rows[0]]

    def cells(tag: str, row: Sequence[str | float]) -> Iterator[_Markup]:
        for kind, cell in zip(kinds, row, strict=True):
            yield _tag(tag + kind, cell if isinstance(cell, _Markup) else wording.shown(cell))

    header = _tag("thead", _tag("tr", *cells("th", head), _tag("td.chart")))
    charts = [_tag("td.chart", bar) for bar in bars]
    lines = (_tag("tr", *cells("td", row), *charts[n : n + 1]) for n, row in enumerate(rows))
    return _tag("table", header, _tag("tbody", *lines))
