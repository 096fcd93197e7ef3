"""Tables: a full grid where a pipe table can hold the cells, and plain blocks where it cannot."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from itertools import groupby

from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element

_WIDEST_SPAN = 50
_LONGEST_ROW = 5_000  # characters; more would make a line too long to read
_COLUMN_OF_TEXT = 1_000  # a lone row with such a cell lays out the page, and holds no data
_LONGEST_REPEAT = 200  # a cell that spans rows is repeated in each, if it is short
_ROLES = {
    **dict.fromkeys(("table", "grid"), "table"),
    **dict.fromkeys(("cell", "gridcell", "rowheader"), "td"),
    "rowgroup": "tbody",
    "row": "tr",
    "columnheader": "th",
}

Row = list[Element]


def adopt_aria_tables(body: Element) -> None:
    """Boxes that have the roles of a table's parts become those parts."""
    for table in tree.select(body, "descendant::div[@role='table' or @role='grid']"):
        for part in table.iter("div", "span"):
            part.tag = _ROLES.get(part.get("role", ""), part.tag)


def normalise_tables(body: Element) -> None:
    for table in reversed(list(body.iter("table"))):  # inner ones first
        for cell in tree.select(table, "./thead/tr/td"):
            cell.tag = "th"
        rows = _grid(table)
        # The markup may be broken, so whatever is in no cell is kept too.
        for cell in (cell for row in rows for cell in row):
            tree.remove(cell)
        for part in table.iter("table", "caption", "thead", "tbody", "tfoot", "tr", "colgroup"):
            part.tag = "div"
        table.extend(_blocks(rows, is_layout=table.get("role") in ("presentation", "none")))


def _grid(table: Element) -> list[Row]:
    """The rows, with a cell in each place that a span covers."""
    rows: list[Row] = []
    above: dict[int, tuple[Element, int]] = {}  # column: the cell that spans it, and rows to go
    for source in tree.select(table, "./tr | ./*/tr"):
        row: Row = []
        for cell in [*tree.select(source, "./td | ./th"), None]:
            while len(row) in above:
                origin, left = above.pop(len(row))
                if left > 1:
                    above[len(row)] = (origin, left - 1)
                row.append(_repeat(origin))
            if cell is None:
                break
            height = _span(cell, "rowspan", 1000)
            for part in [cell, *(tree.make("td") for _ in range(_span(cell, "colspan") - 1))]:
                if height > 1:
                    above[len(row)] = (part, height - 1)
                row.append(part)
        if any(tree.size(cell) for cell in row):
            rows.append(row)
        else:
            for spacer in row:
                tree.rewrite(spacer, "td", "")
    return rows


def _span(cell: Element, name: str, most: int = _WIDEST_SPAN) -> int:
    value = str(cell.attrib.pop(name, "")).strip()
    return min(int(value[:5]), most) if value.isdecimal() else 1


def _repeat(cell: Element) -> Element:
    text = tree.text_of(cell)
    return tree.make("td", text if len(text) <= _LONGEST_REPEAT else "(as above)")


def _blocks(rows: list[Row], *, is_layout: bool) -> list[Element]:
    used = {column for row in rows for column, cell in enumerate(row) if tree.size(cell)}
    is_layout = is_layout or (len(rows) == 1 and max(map(tree.size, rows[0])) > _COLUMN_OF_TEXT)
    if is_layout or len(used) < 2:
        is_listing = not is_layout and len(rows) > 2 and _is_header(rows[0])
        return _unfolded_rows(rows, [], ruled=is_listing)
    width = max(used) + 1
    head = rows[0] if _is_header(rows[0]) else []
    blocks: list[Element] = []
    for is_rich, run in groupby(rows[1:] if head else rows, key=_is_rich):
        if is_rich:
            blocks += _unfolded_rows(run, head, ruled=bool(head))
        else:
            blocks.append(_table(head, list(run), width))
    if head and not any(block.tag == "table" for block in blocks):
        blocks.insert(0, _table(head, [], width))  # the labels have only its words, not its links
    return blocks


def _is_header(row: Row) -> bool:
    return not _is_rich(row) and all(cell.tag == "th" for cell in row if tree.size(cell))


def _is_rich(row: Row) -> bool:
    """Whether a row holds what one line cannot."""
    return (
        any(tree.holds(cell, "pre", "table", *tree.HEADINGS) for cell in row)
        or sum(map(tree.size, row)) > _LONGEST_ROW
    )


def _unfolded_rows(rows: Iterable[Row], head: Row, *, ruled: bool) -> list[Element]:
    """With `ruled`, a line shows where each row ends."""
    blocks: list[Element] = []
    for row in rows:
        for column, cell in enumerate(row):
            cell.tag = "div"
            if tree.size(cell):
                if column < len(head) and (name := tree.text_of(head[column])):
                    tree.prepend(cell, tree.make("strong", name.removesuffix(":") + ":"))
                    cell[0].tail = " " + (cell[0].tail or "")
                blocks.append(cell)
        if ruled:
            blocks.append(tree.make("hr"))
    return blocks


def _table(head: Row, rows: list[Row], width: int) -> Element:
    header = _row([deepcopy(cell) for cell in head], "th", width)
    return tree.make("table", children=[header, *(_row(row, "td", width) for row in rows)])


def _row(cells: Row, tag: str, width: int) -> Element:
    cells = cells[:width] + [tree.make(tag) for _ in range(width - len(cells))]
    for cell in cells:
        cell.tag, cell.tail = tag, None
        _unbox(cell)
    return tree.make("tr", children=cells)


def _unbox(cell: Element) -> None:
    """A box that fills a cell, or a break that ends it, would leave a stray `<br>`."""
    while len(cell) and not (cell[-1].tail or "").strip():
        last = cell[-1]
        if last.tag == "br":
            cell.remove(last)
        elif last.tag == "div" and last.getprevious() is None and not (cell.text or "").strip():
            last.tag, cell = "span", last
        else:
            break
