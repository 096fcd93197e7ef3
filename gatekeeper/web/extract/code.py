"""Code blocks: found wherever they are, and reduced to their text and their language."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from lxml import etree

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree
from gatekeeper.web.extract.rows import FIRST_LINE, join_rows
from gatekeeper.web.extract.tree import Element

_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_LISTING_PARENTS = ("p", "div", "section", "main", "article", "body", "blockquote", "dd")
_PRESERVED = re.compile(r"white-space:\s*pre\b(?!-line)")
_HAS_MARKED_LINE = etree.XPath("boolean(*[contains(@class, 'line')][contains(@class, ' ')])")
_OWN_LINE = re.compile(r"display:\s*(?:block|flex)")
_UNSELECTABLE = re.compile(r"user-select:\s*none|select-none|unselectable")
_NUMBERING = "0123456789.:| \t\n\xa0"
_SPACES = re.compile(r"[ \t\n]+")
_LANGUAGE_ATTRIBUTES = ("data-language", "data-lang", "data-code-language", "language", "syntax")
_NESTING = 4  # how far above a block its language or its label may stand


def flatten_code(body: Element) -> None:
    """Afterwards each block is `<pre><code class="language-x">text</code></pre>`."""
    join_rows(body)
    for table in list(body.iter("table")):
        _drop_gutter(table)
    _promote(body)
    for block in [pre for pre in body.iter("pre") if not tree.inside(pre, "pre")]:
        language = _language(block)
        _drop_label(block, language)
        _move_remarks(block)
        _name_changed_lines(block)
        _indent_nested_lists(block)
        parts = [child for child in block if child.tag == "code"]
        # Several whole listings in one block are variants, such as ESM and CommonJS.
        if len(parts) > 1 and all(_named_language(part) for part in parts):
            block.tag = "div"
            block.attrib.clear()
            block[:] = [tree.make("div", children=[part]) for part in parts]
            for part in parts:
                _rewrite(part, _named_language(part))
        else:
            _rewrite(block, language)


def _move_remarks(block: Element) -> None:
    """A compiler's message drawn between the lines is worth keeping, but it is not code."""
    if "twoslash" not in block.get("class", ""):
        return
    remarks = [part for part in block.iter() if names.CODE_REMARK.in_class(part)]
    for remark in reversed(remarks):
        words = " ".join(filter(None, map(tree.text_of, remark))) or tree.text_of(remark)
        tree.remove(remark)
        block.addnext(tree.make("p", f"The compiler says: {words}"))


def _name_changed_lines(block: Element) -> None:
    """Where only colour tells old lines from new ones, the listing would read as one program."""
    listing = next(block.iter("code"), block)
    if not _HAS_MARKED_LINE(listing):
        return
    lines = [line for line in listing if _is_line(line)]
    remarks = []
    for change, pattern in names.CHANGED_LINE.items():
        numbers = [
            str(number)
            for number, line in enumerate(lines, 1)
            if pattern.in_class(line) and tree.raw_text(line)[:1] not in ("+", "-")
        ]
        if numbers:
            remarks.append(f"Lines marked as {change}: {', '.join(numbers)}.")
    if remarks:
        block.addnext(tree.make("p", " ".join(remarks)))


def _indent_nested_lists(block: Element) -> None:
    """A JSON viewer draws what is between brackets as a list, which its style sheet indents."""
    for level in block.iter("ul"):
        if tree.select(level, "preceding-sibling::*[. = '{' or . = '[']"):
            starts = "./li/descendant::text()[normalize-space()][1]"
            inner = f".//ul/following-sibling::*[1]/text() | {starts} | .//ul/{starts[2:]}"
            for text in tree.select(level, inner):
                tree.replace_text(text, f"  {text}")


def _rewrite(block: Element, language: str) -> None:
    text = _text(block).replace("\xa0", " ").replace("\u200b", "")
    lines = text.count("\n")
    text = re.sub(r"\A(?:[ \t]*\n)+", "", text)
    first = block.get(FIRST_LINE, "")
    skipped = lines - text.count("\n") if first else 0
    text = text.rstrip()
    if not text:
        tree.remove(block)
        return
    code = tree.make("code", text)
    if language:
        code.set("class", f"language-{language}")
    tree.rewrite(block, "pre", "")
    block.append(code)
    if first.isdecimal() and len(first) < 9:
        block.set(FIRST_LINE, str(int(first) + skipped))


def _text(block: Element) -> str:
    """The text as a browser lays it out: a line may end at a newline, a `<br>` or a block's end."""
    parts: list[str] = []

    def end_line() -> None:
        if parts and not parts[-1].endswith("\n"):
            parts.append("\n")

    def visit(element: Element) -> None:
        if element.text:
            parts.append(element.text)
        for child in element:
            tail = child.tail
            if child.keys() == ["class"] and _is_token(child.tag, child.get("class")):
                visit(child)
            elif child.tag == "br":
                parts.append("\n")
            elif _is_extra(child):
                pass
            elif child.tag in _LINE_TAGS or _is_unended_line(child):
                end_line()
                before = len(parts)
                visit(child)
                if len(parts) == before and _is_line(child):
                    parts.append("\n")
                end_line()
                tail = None if tail and tail.isspace() and tail.count("\n") <= 1 else tail
            else:
                visit(child)
            if tail:
                parts.append(tail)

    visit(block)
    return "".join(parts)


@lru_cache(maxsize=1024)
def _is_token(tag: str, classes: str) -> bool:
    """Whether a class can only be a colour. Most of a listing's elements are such."""
    spelt = tree.spell(classes)
    patterns = (names.CODE_LINE, names.LINE_NUMBER, names.CODE_EXTRA, _UNSELECTABLE)
    return tag == "span" and classes != "block" and not any(p.search(spelt) for p in patterns)


def _is_line(element: Element) -> bool:
    return element.tag in ("li", "tr") or names.CODE_LINE.in_class(element)


def _is_unended_line(element: Element) -> bool:
    """A line that only a style sheet parts from the next."""
    if element.tail or not (_is_line(element) or _is_drawn_as_line(element)):
        return False
    following = element.getnext()
    return following is None or following.tag != "br"


def _is_drawn_as_line(element: Element) -> bool:
    return (
        element.get("data-line") is not None
        or element.get("class") == "block"
        or bool(_OWN_LINE.search(element.get("style", "")))
    )


def _is_extra(element: Element) -> bool:
    """A line number, a copy button or a tooltip."""
    if element.tag == "button":
        return True
    if element.tag == "a" and not element.tail and element.getnext() is None:
        previous = element.getprevious()  # a link after the listing, such as "Run"
        if previous is None or previous.tag != "code":
            return False
        return "\n" in tree.raw_text(previous) or tree.holds(previous, "div", "br")
    if _is_uncopied_number(element):
        return True
    if names.LINE_NUMBER.in_class(element):
        return not tree.raw_text(element).strip(_NUMBERING)
    return names.CODE_EXTRA.in_class(element) and not (element.tag == "code" or _is_line(element))


def _is_uncopied_number(element: Element) -> bool:
    """A number that the page keeps out of a selection, or from a screen reader, is a line's."""
    text = element.text or (len(element) == 1 and element[0].text) or ""
    if not text.strip().isdecimal() or tree.raw_text(element).strip(_NUMBERING):
        return False
    look = f"{element.get('style')} {element.get('class')}"
    return element.get("aria-hidden") == "true" or bool(_UNSELECTABLE.search(look))


def _drop_gutter(table: Element) -> None:
    """Undo a table whose only job is to put line numbers beside code."""
    rows = [row.findall("td") for row in table.iter("tr")]
    if not rows or not all(len(cells) == 2 and _is_gutter(*cells) for cells in rows):
        return
    for gutter, _ in rows:
        tree.remove(gutter)
    if len(rows) == 1 and tree.holds(table, "pre"):
        table.tag, table[:] = "div", [rows[0][1]]
        rows[0][1].tag = "div"
    elif not tree.inside(table, "pre"):
        table.tag, table.text = "pre", None
        table[:] = [cell for _, cell in rows]
        for cell in table:
            cell.tag, cell.tail = "li", None


def _is_gutter(cell: Element, beside: Element) -> bool:
    if tree.raw_text(cell).strip("0123456789 \t\n\xa0"):
        return False
    if names.LINE_NUMBER.in_class(cell):
        return True
    numbers = cell.find(".//pre")
    if numbers is None or not tree.holds(beside, "pre"):
        return False
    return len(tree.text_of(cell).split()) > 1 or names.LINES.in_class(numbers)


def _promote(body: Element) -> None:
    """Turn into `<pre>` the code that is not marked up as such."""
    for element in list(body.iter("code", "tt", "div", "xmp", "listing", "textarea")):
        if _is_listing(element) and not (tree.inside(element, "pre") or tree.holds(element, "pre")):
            block, parent = element, element.getparent()
            if parent is not None and parent.tag == "p" and len(parent) == 1:
                block = parent
            if tree.holds(element, "br") and not _PRESERVED.search(element.get("style", "")):
                _collapse_spaces(element)
            block.tag = "pre"


def _is_listing(element: Element) -> bool:
    if element.tag == "div":
        style = element.get("style", "")
        if names.CODE_BOX.in_class(element):
            return any(_is_line(child) for child in element)
        if _PRESERVED.search(style):
            return "mono" in style.lower() or ("wrap" not in style and _is_run_of_lines(element))
        return names.PREFORMATTED.in_class(element) and _is_run_of_lines(element)
    if element.tag == "textarea":
        return "\n" in (element.text or "").strip()
    return element.tag not in ("code", "tt") or _stands_alone(element)


def _is_run_of_lines(box: Element) -> bool:
    """Several lines of text, with no more structure than a paragraph around them."""
    blocks = [block.tag for block in islice(box.iterdescendants(*tree.BLOCKS), 2)]
    return blocks in ([], ["p"]) and "\n" in tree.raw_text(box).strip()


def _stands_alone(code: Element) -> bool:
    """Whether a `<code>` is a block to the eye."""
    parent = code.getparent()
    if parent is None or parent.tag not in _LISTING_PARENTS:
        return False
    if tree.text_before(code).strip() or (code.tail or "").strip():
        return False
    previous, following = code.getprevious(), code.getnext()
    if any(other is not None and other.tag not in tree.BLOCKS for other in (previous, following)):
        return False
    if "\n" in tree.raw_text(code).strip() or tree.holds(code, "br", "div"):
        return True
    return (
        (parent.tag, code.tag) == ("p", "code")
        and not tree.holds(code, "a")
        and not tree.inside(code, "td", "th", "dt")
        and not (tree.inside(code, "li") and parent.getprevious() is None)
    )


def _collapse_spaces(code: Element) -> None:
    """Outside `<pre>`, only `<br>` ends a line and only no-break spaces indent one."""
    for part in code.iter():
        part.text = _SPACES.sub(" ", part.text or "")
        if part is not code:
            tail = _SPACES.sub(" ", part.tail or "")
            part.tail = tail.lstrip(" ") if part.tag == "br" else tail
    code.text = (code.text or "").lstrip(" ")


def _language(block: Element) -> str:
    """The nearest declaration: on the code, on the block, or on a box that holds only the block."""
    boxes = [*block.findall("code")[:1], block, *_boxes(block)]
    for element in boxes:
        if language := _named_language(element):
            return "" if language in names.NO_LANGUAGE else language
    label = next(block.iterchildren("div", "span"), None)
    if label is not None and names.LANGUAGE_LABEL.in_class(label):
        return _valid(tree.text_of(label))
    highlighted = [box for box in boxes[3:] if names.CODE_BOX.in_class(box)]
    for element in boxes[:3] + highlighted:
        if found := names.BARE_LANGUAGE.search(tree.names_of(element)):
            return found[0]
    return ""


def _named_language(element: Element) -> str:
    declared = tree.any_attribute(element, _LANGUAGE_ATTRIBUTES)
    if not declared and (found := names.LANGUAGE.search(element.get("class", ""))):
        declared = found[1]
    if not declared and names.BARE_LANGUAGE.pattern.fullmatch(element.get("lang", "")):
        declared = element.get("lang", "")  # it more often names a human language
    return _valid(declared)


def _valid(declared: str) -> str:
    return declared.lower() if re.fullmatch(r"[\w+#.-]{1,30}", declared) else ""


def _boxes(block: Element) -> list[Element]:
    boxes: list[Element] = []
    for box in block.iterancestors():
        if len(boxes) == _NESTING or box.tag not in ("div", "figure") or tree.has_over(box, 4):
            break
        boxes.append(box)
    return boxes


def _drop_label(block: Element, language: str) -> None:
    """The fence names the language, so a label that repeats it is noise; so is a gutter."""
    for box in _boxes(block)[:2]:
        for child in list(box):
            if child.tag not in ("div", "span") or tree.holds(child, "pre"):
                continue
            if _is_extra(child) or (language and tree.text_of(child).lower() == language):
                tree.remove(child)
