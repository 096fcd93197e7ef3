"""Marks within a line: emphasis, scripts, code spans, and gaps that a style sheet draws."""

from __future__ import annotations

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element

EMPHASIS = ("em", "i", "strong", "b")
_CODE = ("code", "tt", "kbd", "samp")


def simplify_inline(body: Element) -> None:
    for element in body.iter("span", "code"):
        _part_from_next(element)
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
        if names.SEPARATOR.search(tree.names_of(element)):
            element.text = " "
    elif not element.tail and element.getnext() is not None:
        parent = element.getparent()
        is_line = parent is not None and names.LINES.search(tree.names_of(parent))
        is_apart = is_line or names.BADGE.search(tree.names_of(element))
        if is_apart and not tree.inside(element, *_CODE):
            element.tail = " "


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
