"""The text of a PDF, page by page."""

from __future__ import annotations

import re
from ctypes import c_double
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]

from gatekeeper.web.types import Document, GiveUp

# A line of the PDF must not pass for a page marker, nor open a fence that hides the next one.
_MARKUP = re.compile(r"^( *)(#{1,6}(?: |$)|```|~~~|[-=]+ *$)", re.MULTILINE)
_LINE = re.compile(r"[^\r\n]+")
_WORD = re.compile(r"\S+")
_SAMPLE = 12  # characters by which a line's font is judged
_NARROW = frozenset("iljtfr.,:;()[]{}'!|")
_WIDEST_GAP = 120  # spaces


class _Line(NamedTuple):
    """A line in a font whose characters are all of one width."""

    words: list[tuple[float, str]]  # each with where it starts
    height: float
    pitch: float  # from one character to the next


def read_pdf(content: bytes) -> Document:
    """Each page stands under a heading, `## Page N`. Raises `GiveUp` if no page has text."""
    try:
        with pypdfium2.PdfDocument(content) as pdf:
            title = pdf.get_metadata_value("Title")
            pages = [_page_text(page) for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise GiveUp("unreadable", str(error)) from error
    if not any(pages):
        raise GiveUp("empty_page", "the PDF holds only pictures")
    markdown = "\n".join(
        f"## Page {number}\n\n{text or '(no text on this page)'}\n"
        for number, text in enumerate(pages, 1)
    )
    blank = pages.count("")
    notes = (f"{blank} of {len(pages)} pages have no text; they may be scans.",) if blank else ()
    return Document(title, markdown, "pdf", notes)


def _page_text(page: pypdfium2.PdfPage) -> str:
    characters = _Characters(page.get_textpage())
    lines = [found for found in _LINE.finditer(characters.text) if found[0].strip()]
    blocks = []
    for is_code, group in groupby(zip(lines, characters.judge(lines), strict=True), lambda p: p[1]):
        run = [line for line, _ in group]
        if is_code and len(run) > 1:
            blocks.append(_listing([characters.measure(line) for line in run]))
        else:
            blocks.append(_MARKUP.sub(r"\1\\\2", "\n".join(line[0] for line in run)))
    page.close()
    # PDFium puts these two characters where a word was hyphenated at the end of a line.
    return "\n".join(blocks).replace("\x02", "-").replace("\ufffe", "-").strip()


class _Characters:
    """A page's text, and where each character of it stands."""

    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self._page = page
        self.text: str = page.get_text_range()
        self._is_narrow_text = max(self.text, default="") <= "\uffff"

    def judge(self, lines: list[re.Match[str]]) -> list[bool]:
        """Whether each line is code. One that cannot tell, such as `}`, goes by its width."""
        widths = [self._widths(line) for line in lines]
        # Each line's one width, or None if it has several.
        even = [max(line.values()) if len(set(line.values())) == 1 else None for line in widths]
        pitches = {
            width
            for line, width in zip(widths, even, strict=True)
            if not _NARROW.isdisjoint(line) and any(map(str.isalpha, line.keys() - _NARROW))
        }
        return [width is not None and width in pitches for width in even]

    def measure(self, line: re.Match[str]) -> _Line:
        words = list(_WORD.finditer(self.text, *line.span()))
        longest = max(words, key=lambda word: len(word[0]))
        places = [self._origin(at)[0] for at in range(*longest.span())[:_SAMPLE]]
        steps = [right - left for left, right in pairwise(places)]
        starts = [(self._origin(word.start())[0], word[0]) for word in words]
        return _Line(starts, self._origin(longest.start())[1], median(steps or [0.0]))

    def _widths(self, line: re.Match[str]) -> dict[str, float]:
        """Of some of its characters. A number at its start may be in a font of its own."""
        if line[0].startswith("•"):
            return {}
        start = line.end() - len(line[0].lstrip("0123456789 ") or line[0])
        places = {
            self.text[at]: at for at in range(start, line.end()) if "!" <= self.text[at] <= "~"
        }
        chosen = sorted(places, key=lambda char: char not in _NARROW)
        widths = {}
        for char in {*chosen[: _SAMPLE // 3], *chosen[-_SAMPLE // 3 :]}:
            left, _, right, _ = self._page.get_charbox(self._index(places[char]), loose=True)
            widths[char] = round(right - left, 1)
        return widths

    def _index(self, at: int) -> int:
        if not self._is_narrow_text:  # PDFium counts in UTF-16
            at = len(self.text[:at].encode("utf-16-le", "replace")) // 2
        return max(0, int(pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(self._page, at)))

    def _origin(self, at: int) -> tuple[float, float]:
        x, y = c_double(), c_double()
        pypdfium2.raw.FPDFText_GetCharOrigin(self._page, self._index(at), x, y)
        return x.value, y.value


def _listing(lines: list[_Line]) -> str:
    """A PDF has no spaces to speak of, so each word goes to the column where it is drawn."""
    pitch = median([line.pitch for line in lines if line.pitch > 0] or [6.0])
    margin = min(line.words[0][0] for line in lines)
    drops = [above.height - below.height for above, below in pairwise(lines)]
    leading = min((drop for drop in drops if drop > pitch), default=0)
    rows = []
    for line, drop in zip(lines, [0, *drops], strict=True):
        row = ""
        for start, word in line.words:
            gap = min(round((start - margin) / pitch) - len(row), _WIDEST_GAP)
            row += " " * max(gap, bool(row)) + word
        rows += ["", row] if leading and drop > leading * 1.6 else [row]
    text = "\n".join(rows)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"\n{fence}\n{text}\n{fence}\n"
