"""Code that is laid out as rows of boxes or table cells, as source viewers and editors do it."""

from __future__ import annotations

import re
from itertools import islice, pairwise
from typing import NamedTuple

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree
from gatekeeper.web.extract.styles import style_of
from gatekeeper.web.extract.tree import Element

FIRST_LINE = "data-first-line"  # on a listing: the number that the page gives its first line

_ROW_TAGS = ("div", "span", "tr", "li", "code", "pre")
_NOT_IN_A_LINE = (*tree.HEADINGS, "p", "ul", "ol", "dl", "table", "blockquote")
_LINE_ID = re.compile(r"(?:.*[-_])?(?:LC?|l|n|line-?)(\d{1,7})")
_NUMBER_ATTRIBUTES = ("data-line-number", "data-line", "data-linenumber", "data-ln")
_INDENTED = re.compile(r"(?:[ \xa0]{2}|\t)\s*\S")
_SAMPLE = 40  # rows by which a box is judged
_REACH = 4  # how far above the rows their gutter, or a name that says code, may stand
_LONGEST_LINE = 2_000


class _Row(NamedTuple):
    number: int | None
    text: str
    has_gutter: bool


def join_rows(body: Element) -> None:
    """Each run of such rows becomes one `<pre>`, and columns of line numbers go."""
    listings: list[Element] = []
    taken: set[Element] = set()
    for box in list(body.iter("div", "table", "tbody", "ol", "code", "section", "td")):
        if box not in taken and (rows := _code_rows(box)):
            taken.update(box.iter())
            listings.append(_rewrite(box, rows))
    for listing in list(body.iter("pre")):
        _drop_number_column(listing)
    for earlier, later in reversed(list(pairwise(listings))):
        _join_if_continued(earlier, later)
    for field in list(body.iter("textarea")):
        _drop_double(field, listings)


def _code_rows(box: Element) -> list[_Row]:
    """It takes two of three signs: the rows are lines, are called code, or are indented."""
    sample = list(islice(box, _SAMPLE))
    if len(sample) < 2 or sample[0].tag not in _ROW_TAGS or (box.text or "").strip():
        return []
    if any(row.tag != sample[0].tag or (row.tail or "").strip() for row in sample):
        return []
    sample = [row for row in sample if not _is_extra(row)] or sample
    probes = [*islice(sample[0].iter(), 6), *islice(sample[-1].iter(), 6)]
    is_code = any(map(_says_code, [*probes, box, *islice(box.iterancestors(), _REACH)]))
    is_lines = all(any(map(_says_line, islice(row.iter(), 6))) for row in sample[-2:])
    is_inline = sample[0].tag in ("span", "code")
    if not (is_lines or (not is_inline and (is_code or sample[0].tag == "tr"))):
        return []
    if tree.inside(box, "pre") or tree.holds(box, *_NOT_IN_A_LINE):
        return []
    rows = [_read(row) for row in sample]
    lines = [row for row in rows if row and len(row.text) <= _LONGEST_LINE]
    # A diff's header may have several lines. If many rows have, they are the HTML's own.
    if len(lines) < len(rows) or sum("\n" in row.text for row in lines) * 8 > len(lines):
        return []
    if all(row.text.strip().isdecimal() or not row.text for row in lines):
        return []
    is_counted = all(a.number is not None and b.number == a.number + 1 for a, b in pairwise(lines))
    indents = {bool(_INDENTED.match(row.text)) for row in lines if row.text}
    is_indented = True in indents and (is_lines or False in indents)
    # Steps and rankings are counted too.
    if (is_lines or (is_counted and is_indented)) + is_code + is_indented < 2:
        return []
    rest = [row for row in islice(box, _SAMPLE, None) if not _is_extra(row)]
    if any((row.tail or "").strip() for row in rest):
        return []
    return lines + [_read(row) or _Row(None, tree.raw_text(row), False) for row in rest]


def _says_code(element: Element) -> bool:
    if element.tag in ("code", "pre") or names.SOURCE.in_class(element):
        return True
    return "mono" in element.get("style", "")


def _says_line(element: Element) -> bool:
    return (
        names.ROW_OF_CODE.in_class(element)
        or _declared_number(element) is not None
        or (
            element.tag == "div"
            and "pre" in (style_of(element).get("white-space"), element.get("class"))
        )
    )


def _declared_number(element: Element) -> int | None:
    if not element.keys():
        return None
    value = tree.any_attribute(element, _NUMBER_ATTRIBUTES)
    if found := _LINE_ID.fullmatch(element.get("id", "")):
        value = value or found[1]
    return _number(value)


def _number(text: str) -> int | None:
    text = text.strip()
    return int(text) if text.isdecimal() and len(text) < 8 else None


def _read(row: Element) -> _Row | None:
    """A row's line without its number. None if it has several columns of text."""
    declared = (_declared_number(part) for part in islice(row.iter(), 6))
    number = next((each for each in declared if each is not None), None)
    line, has_gutter = row, False
    while len(line) and not (line.text or "").strip():
        cells = list(line)
        if bare := _after_gutter(cells):
            return bare._replace(number=number or bare.number)
        if any((cell.tail or "").strip() for cell in cells):
            break
        while len(cells) > 1 and _is_gutter(cells[0]):
            number, has_gutter = number or _number(tree.raw_text(cells[0])), True
            del cells[0]
        if cells[0].tag in ("td", "th", "div") or "\n" in (line.text or ""):
            cells = [cell for cell in cells if tree.size(cell)] or cells[-1:]
            if len(cells) == 2 and tree.text_of(cells[0]) in ("+", "-"):
                return _Row(number, tree.text_of(cells[0]) + tree.raw_text(cells[1]), has_gutter)
            if len(cells) > 1:
                return None
        elif len(cells) > 1 or (line.text and "\n" not in line.text):
            break
        line = cells[0]
    sign = line.get("data-code-marker", "")[:1]  # of a changed line, where a style sheet draws it
    return _Row(number, _one_line(sign + _with_breaks(line)), has_gutter)


def _with_breaks(line: Element) -> str:
    if not tree.holds(line, "br"):
        return tree.raw_text(line)
    parts = tree.select(line, ".//text() | .//br")
    return "".join(part.strip("\n") if isinstance(part, str) else "\n" for part in parts)


def _after_gutter(parts: list[Element]) -> _Row | None:
    """A line that follows its number in the same box. Empty anchors may come first."""
    for index, part in enumerate(parts[:3]):
        if part.tag not in ("span", "a"):
            break
        if _is_gutter(part) and (tree.size(part) or names.LINE_NUMBER.in_class(part)):
            text = (part.tail or "") + "".join(map(_with_tail, parts[index + 1 :]))
            if parts[index + 1 :] and (gap := part.tail or "").isspace() and "\n" in gap:
                text = tree.raw_text(parts[-1])
            return _Row(_number(tree.raw_text(part)), _one_line(text), True)
        if tree.size(part) or part.tail:
            break
    return None


def _is_extra(row: Element) -> bool:
    return names.CODE_EXTRA.in_class(row) and not _says_line(row)


def _with_tail(part: Element) -> str:
    return tree.raw_text(part) + (part.tail or "")


def _one_line(text: str) -> str:
    """A line break at the start stays: it shows that the spaces after it are the HTML's own."""
    return text.replace("\r", "").rstrip()


def _is_gutter(cell: Element) -> bool:
    text = tree.raw_text(cell).strip()
    if text and not text.isdecimal() and text.strip(".…"):
        return False
    if cell.tag in ("td", "th") or names.LINE_NUMBER.in_class(cell):
        return True
    look = f"{cell.get('style')} {cell.get('class')}"
    is_apart = cell.tag in ("div", "a") or "select" in look or cell.get("aria-hidden") == "true"
    parent = cell.getparent()
    is_column = parent is not None and style_of(parent).get("display") in ("flex", "table-row")
    return bool(text) and (is_apart or is_column) and cell.getprevious() is None


def _rewrite(box: Element, rows: list[_Row]) -> Element:
    parent = box.getparent()
    if box.tag == "tbody" and parent is not None and tree.size(parent) == tree.size(box):
        box = parent
    # One space may part each number from its line.
    is_spaced = all(row.has_gutter and not row.text[:1].strip() for row in rows)
    gap = int(is_spaced and any(row.text[1:2].strip() for row in rows))
    listing = tree.make("pre", "\n".join(row.text[gap:].strip("\n") for row in rows))
    listing.set(FIRST_LINE, str(rows[0].number or 1))
    box.text, box[:] = None, [listing]
    box.tag = "td" if box.tag == "td" else "div"
    return listing


def _drop_number_column(listing: Element) -> None:
    for box in islice(tree.lineage(listing), _REACH):
        for column in islice(box.itersiblings(preceding=True), 2):
            if column.tag not in ("div", "td", "span", "ul", "pre") or tree.size(column) > 500_000:
                continue
            first = tree.opening(column).split()[:1]
            if not first or _number(first[0]) is None:
                continue
            numbers = " ".join(tree.pieces(column)).split()
            start = int(first[0])
            is_count = numbers == [str(start + n) for n in range(len(numbers))]
            is_column = column.tag != "pre" or names.LINE_NUMBER.in_class(column)
            if is_count and len(numbers) > 1 and is_column and box.tag != "tr":
                listing.set(FIRST_LINE, str(start))
                if column.tag != "td":  # a table of two such cells is undone later
                    tree.remove(column)
                return


def _join_if_continued(earlier: Element, later: Element) -> None:
    """A long file is drawn in chunks."""
    text = earlier.text or ""
    if int(later.get(FIRST_LINE, 1)) == int(earlier.get(FIRST_LINE, 1)) + text.count("\n") + 1:
        between = tree.select(earlier, "following::text()[normalize-space()][1]")
        if between and between[0].getparent() is later:
            earlier.text = f"{text}\n{later.text}"
            tree.remove(later)


def _drop_double(field: Element, listings: list[Element]) -> None:
    """A viewer lays the whole file in a field under its rows, of which it may draw only some."""
    text = field.text or ""
    for listing in listings[:_SAMPLE]:
        if (drawn := "".join((listing.text or "").split())) and drawn in "".join(text.split()):
            listing.text = text
            listing.set(FIRST_LINE, "1")
            tree.remove(field)
            return
