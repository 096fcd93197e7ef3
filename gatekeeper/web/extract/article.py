"""Ordinary articles, where trafilatura is better than markup at telling text from trimmings.

It only chooses: its own output has lost headings, lists and links, so the choice is carried back
to the page's tree.
"""

from __future__ import annotations

import re

from lxml import etree

from gatekeeper.web.extract import tree
from gatekeeper.web.extract.content import has_title, is_reference, passages
from gatekeeper.web.extract.tree import Element

_LEAST_PROSE = 500  # characters; on less, trafilatura has too little to go on
_MOST_PROSE = 200_000  # no article is longer, and trafilatura's time is not linear
_LEAST_KEPT = 0.6  # of the running text; if it keeps less, it has misread the page
_PROBE = 40  # letters by which a block is recognised in its output


def is_article(body: Element) -> bool:
    """Running text with no sign of being documentation."""
    if tree.holds(body, "pre", "dt", "th") or len(body.findall(".//code")) > 2:
        return False
    return _LEAST_PROSE <= passages(body) <= _MOST_PROSE


def trim_article(body: Element) -> bool:
    """Remove what lies before and after the article. False if trafilatura found none."""
    blocks = [block for block in body.iter(*tree.BLOCKS) if _is_leaf(block)]
    chosen = _letters(_main_text(body))
    kept = [block for block in blocks if _is_in(block, chosen)]
    if not kept or sum(map(passages, kept)) < passages(body) * _LEAST_KEPT:
        return False
    wanted = {box for block in kept for box in (block, *block.iterancestors())}
    _trim(kept[0], wanted, before=True)
    _trim(kept[-1], wanted, before=False)
    return True


def _main_text(body: Element) -> str:
    import trafilatura

    html = etree.tostring(body, method="html", encoding="unicode", with_tail=False)
    return trafilatura.extract(f"<html>{html}</html>", include_comments=False, fast=True) or ""


def _is_leaf(block: Element) -> bool:
    return block.tag == "p" or not tree.holds(block, *tree.BLOCKS)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _is_in(block: Element, chosen: str) -> bool:
    letters = _letters(tree.raw_text(block))
    return len(letters) >= _PROBE and (letters[:_PROBE] in chosen or letters[-_PROBE:] in chosen)


def _trim(edge: Element, wanted: set[Element], *, before: bool) -> None:
    """Drop the boxes beyond one end of the article. Text that simply runs on is its own."""
    for level in (edge, *edge.iterancestors()):
        if level.tag == "body":
            return
        for other in list(level.itersiblings(preceding=before)):
            if other not in wanted and not _belongs(other, level, before):
                tree.remove(other)


def _belongs(other: Element, level: Element, before: bool) -> bool:
    if other.tag in (
        "p",
        "ul",
        "ol",
        "li",
        "table",
        "tr",
        "td",
        "blockquote",
        "figure",
        *tree.HEADINGS,
    ):
        return True
    if is_reference(other) or (before and (other.tag == "header" or has_title(other))):
        return True
    if any(heading.get("id") for heading in other.iter("h2", "h3")) and tree.holds(other, "p"):
        return True  # a section that can be linked to
    # A short last section is built like the sections before it.
    is_alike = other.tag == level.tag and other.get("class") == level.get("class")
    return is_alike and (other.tag == "section" or other.get("class") is not None)
