"""The saved file as lines: none too long to read, with its headings and the fragment's place."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gatekeeper.web.types import Document, Heading

MARK = "\ufdd0"  # a noncharacter, so no real text holds it
LONGEST_PROSE = 2_000  # characters; Grep leaves out a matching line that is much longer
LONGEST_WHOLE = 8_000  # for a table row or heading, which a line break would spoil

_CONTAINER = r"(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t]){0,200}+"
_FENCE = re.compile(rf"({_CONTAINER})(`{{3,}}+(?=[^`]*$)|~{{3,}}+)")
_HEADING = re.compile(rf"{_CONTAINER}(#{{1,6}})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(={2,}|-{2,})\s*")
_WHOLE = re.compile(rf"{_CONTAINER}(?:\||#{{1,6}} )")
_FRONT_MATTER = re.compile(r"---\r?\n(?:.*\n){0,100}?---\r?\n")
_LINK = re.compile(r"\[((?:\\.|[^\[\]\\]){0,500}+)\]\((?:[^\s()]|\([^\s()]*\)){0,2000}+\)")
_UNBREAKABLE = re.compile(rf"{_LINK.pattern}|`[^`]{{1,500}}`")
_BREAKS = (re.compile(r"[.!?] (?=\w)|[。！？]"), re.compile(r" (?![-+*#>|=~`]|\d+[.)])"))
_DATA_URI = re.compile(r"(data:[\w.+-]+/[\w.+-]+(?:;[\w=-]+){0,4};base64,)[\w+/=%-]{64,}")
_LINE_RANGE = re.compile(r"(?:L|lines-)(\d{1,7})(?:C\d+)?(?:[-:]L?\d+(?:C\d+)?)?")
# Tag characters, and runs of variation selectors, spell text that shows as nothing.
_UNSEEN = re.compile("[\U000e0000-\U000e007f]+|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}")
_OWN_ID = re.compile(r"\{ ?#([\w.:-]+) ?\}")


@dataclass(frozen=True)
class Sheet:
    text: str
    headings: list[Heading]
    fragment_line: int | None


def lay_out(header: str, document: Document, fragment: str, *, as_is: bool = False) -> Sheet:
    """The whole file. Lines end at a line feed and nowhere else, as for Read and grep."""
    body = _UNSEEN.sub("", document.markdown).removesuffix("\n")
    body = body if as_is else _DATA_URI.sub(r"\1… (data removed)", body)
    wanted = first_line_named(fragment) if document.method in ("text", "markdown") else None
    lines = header.removesuffix("\n").split("\n")
    headings: list[Heading] = []
    marked = None
    # Front matter and plain text are not markdown: a `#` in them starts a comment.
    matter = _FRONT_MATTER.match(body)
    plain_until = len(body) if document.method == "text" else matter[0].count("\n") if matter else 0
    previous = ""
    for index, (line, is_code) in enumerate(_with_code_flag(body.split("\n"))):
        for part in [line] if is_code or as_is else _wrapped(line):
            if MARK in part or index + 1 == wanted:
                marked, part = marked or len(lines) + 1, part.replace(MARK, "")
            lines.append(part)
            is_markdown = not is_code and index >= plain_until
            if is_markdown and (heading := _heading(part, previous, len(lines))):
                headings.append(heading)
            previous = part if is_markdown else ""
    fragment_line = marked or _line_of(fragment, headings)
    outline = [heading._replace(text=_plain(heading.text)) for heading in headings]
    return Sheet("\n".join(lines) + "\n", outline, fragment_line)


def first_line_named(fragment: str) -> int | None:
    """20 for `L20` or `L20-L30`, as source viewers name lines."""
    found = _LINE_RANGE.fullmatch(fragment)
    return int(found[1]) if found else None


def one_line(text: str, limit: int) -> str:
    """Outside text made fit for one line: no breaks, controls or direction marks."""
    text = " ".join(text[: limit * 20].split())
    text = "".join(char for char in text if unicodedata.category(char)[0] != "C")
    return text if len(text) <= limit else text[: limit - 1] + "…"


def markdown_title(markdown: str) -> str:
    """The title in the front matter, else the first heading."""
    matter = _FRONT_MATTER.match(markdown)
    if matter and (title := re.search(r"^title:(.+)", matter[0], re.MULTILINE)):
        return title[1].strip().strip("\"'")
    headings = lay_out("", Document("", markdown[:20_000], "markdown"), "").headings
    return headings[0].text if headings else ""


def _with_code_flag(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    closer: re.Pattern[str] | None = None
    for line in lines:
        if closer:
            closer = None if closer.fullmatch(line) else closer
            yield line, True
        elif ("```" in line or "~~~" in line) and (opener := _FENCE.match(line)):
            prefix, fence = opener.groups()
            closer = re.compile(rf"[ \t>]{{0,{len(prefix) + 3}}}{fence}{fence[0]}*\s*")
            yield line, True
        else:
            yield line, False


def _heading(line: str, previous: str, number: int) -> Heading | None:
    if "#" in line and (found := _HEADING.match(line)):
        is_indented_code = line.startswith(("    ", "\t")) and not previous.strip()
        return None if is_indented_code else Heading(number, len(found[1]), found[2])
    if previous[:1].isalnum() and (found := _UNDERLINE.fullmatch(line)):
        return Heading(number - 1, 1 if "=" in found[1] else 2, previous)
    return None


def _plain(heading: str) -> str:
    text = _OWN_ID.sub("", _LINK.sub(r"\1", heading[:LONGEST_PROSE]))
    return one_line(re.sub(r"`|\*\*|\\(?=\W)| #+\s*$", "", text), 120)


def _line_of(fragment: str, headings: list[Heading]) -> int | None:
    """The heading that `fragment` would name, as markdown renderers make their anchors."""
    wanted = _letters(re.sub(r"^(page=\d+)&.*", r"\1", fragment))
    seen: Counter[str] = Counter()
    for heading in headings if wanted else ():
        name = _letters(_plain(heading.text))
        own = _OWN_ID.search(heading.text)
        if wanted == f"{name}{seen[name] or ''}" or (own and own[1] == fragment):
            return heading.line
        seen[name] += 1
    return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _wrapped(line: str) -> Iterator[str]:
    """Break a long line after a sentence, else at a space, else anywhere."""
    start, indent = 0, ""
    if len(line) > (LONGEST_WHOLE if _WHOLE.match(line) else LONGEST_PROSE):
        container = re.match(_CONTAINER, line)
        while len(line) - start + len(indent) > LONGEST_PROSE:
            end = start + _break_in(line[start : start + LONGEST_PROSE - len(indent)])
            yield indent + line[start:end].rstrip(" ")
            start, indent = end, re.sub(r"[^>]", " ", container[0][:40] if container else "")
    yield indent + line[start:]


def _break_in(window: str) -> int:
    masked = _UNBREAKABLE.sub(lambda span: "x" * len(span[0]), window)
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(masked, len(masked) // 4)]:
            return ends[-1]
    return len(window)
