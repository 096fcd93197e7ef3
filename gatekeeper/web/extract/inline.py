"""Marks within a line: emphasis, scripts, code spans, and gaps that a style sheet draws."""

from __future__ import annotations

import re

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree
from gatekeeper.web.extract.styles import style_of
from gatekeeper.web.extract.tree import Element

EMPHASIS = ("em", "i", "strong", "b")
_SIDES = ("margin-left", "margin-right", "margin-inline-start", "padding-left", "padding-right")
_GAP = re.compile(r"[\d.]*[1-9]")
_OPENERS = ("(", "[", '"', "“")
_WORDS_MEET = re.compile(r"[A-Za-z0-9]{4}")
_CODE = ("code", "tt", "kbd", "samp")


def simplify_inline(body: Element) -> None:
    for element in body.iter("span", "code"):
        _part_from_next(element)
    for element in tree.select(body, ".//*[@style][not(ancestor::code)] | .//button | .//label"):
        _set_apart(element)
    for script in body.iter("sup", "sub"):
        _mark_script(script)
    for code in list(body.iter(*_CODE)):
        _flatten_code(code)
    for emphasis in list(body.iter("var", *EMPHASIS)):
        if _touches_star(emphasis):
            emphasis.tag = "span"


def _part_from_next(element: Element) -> None:
    """Badges, and words on either side of a drawn separator, would run into one."""
    if not element.text and not len(element):
        if names.SEPARATOR.in_class(element):
            element.text = " "
    elif not element.tail and element.getnext() is not None:
        parent = element.getparent()
        is_line = parent is not None and names.LINES.in_class(parent)
        is_apart = is_line or names.BADGE.in_class(element)
        if (is_apart or _is_field(element)) and not tree.inside(element, *_CODE):
            element.tail = " "


def _is_field(element: Element) -> bool:
    """Whether it and the next are differently named words, in a box with no text of its own."""
    following, parent = element.getnext(), element.getparent()
    if following is None or parent is None or following.tag not in ("span", "a", "small", "time"):
        return False
    if (parent.text or "").strip() or (following.tail or "").strip() or parent.tag == "p":
        return False
    if element.get("class") == following.get("class"):
        return False
    return bool(
        _WORDS_MEET.fullmatch(f"{tree.raw_text(element)[-2:]}{tree.raw_text(following)[:2]}")
    )


def _set_apart(element: Element) -> None:
    """Put spaces where a style draws a gap: round a box, and between the items of a row."""
    style = style_of(element)
    display = style.get("display", "")
    is_row = "flex" in display or "grid" in display or element.tag == "button"
    has_gap = any(_GAP.match(style.get(name, "")) for name in _SIDES)
    is_box = is_row or has_gap or element.tag == "label" or display in ("block", "table-cell")
    for part in [*(element if is_row else ()), *([element] if is_box else [])]:
        if part.tag not in tree.BLOCKS and part.tag not in ("td", "th", "sup", "sub"):
            _pad(part)


def _pad(element: Element) -> None:
    before = tree.text_before(element)
    is_joined = not (before[-1:].isspace() or before[-1:] in _OPENERS)
    if before[-1:].isalnum() or (is_joined and element.getprevious() is not None):
        tree.set_text_before(element, before + " ")
    tail = element.tail or ""
    if tail[:1].isalnum() or (not tail and element.getnext() is not None):
        element.tail = " " + tail


def _touches_star(emphasis: Element) -> bool:
    """In `char *<var>name</var>`, markdown's stars could not be told from the pointer's."""
    return (
        tree.text_before(emphasis).endswith("*")
        or (emphasis.tail or "").startswith("*")
        or "*" in (emphasis.text or "")
        or any("*" in (child.tail or "") for child in emphasis)
    )


def _mark_script(script: Element) -> None:
    """Without a mark, 2 to the 31st would read as 231."""
    text = tree.text_of(script)
    if text and not text.startswith("[") and text not in ("st", "nd", "rd", "th", "®", "™", "TM"):
        sign = "^" if script.tag == "sup" else "_"
        opening, closing = ("", "") if text.lstrip("-−").isalnum() else ("(", ")")
        script.text = sign + opening + (script.text or "")
        script.append(tree.make("span", closing))


def _flatten_code(code: Element) -> None:
    """One span of code, so that it can be searched for. A link within it moves outside."""
    if tree.inside(code, "pre") or (len(code) and tree.holds(code, "pre")):
        return
    code.tag = "code"
    code.attrib.pop("class", "")
    if len(code):
        links = [link for link in code.iter("a") if link.get("href")]
        is_link = len(links) == 1 and tree.size(links[0]) == tree.size(code)
        for line_break in code.iter("br"):
            line_break.tail = " " + (line_break.tail or "")
        tree.rewrite(code, "code", tree.raw_text(code))
        if is_link and not tree.inside(code, "a"):
            tree.wrap_content(code, "code")
            code.tag = "a"
            code.set("href", links[0].get("href", ""))
