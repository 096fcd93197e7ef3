"""Ordinary articles, where trafilatura is better than markup at telling text from trimmings.

It only chooses: its own output has lost headings, lists and links, so the choice is carried back
to the page's tree.
"""

from __future__ import annotations

from lxml import etree

from gatekeeper.web.extract import content, kinds, tree
from gatekeeper.web.extract.losses import Cuts
from gatekeeper.web.extract.tree import Element

_LEAST_PROSE = 500  # on less, trafilatura has too little to go on
_MOST_PROSE = 200_000  # no article is longer, and trafilatura's time is not linear
_LEAST_KEPT = 0.6  # of the running text; if it keeps less, it has misread the page
_PROBE = 40  # letters by which a block is recognised in its output


def is_article(body: Element) -> bool:
    """Running text with no sign of being documentation."""
    if tree.holds(body, "pre", "dt", "th") or len(body.findall(".//code")) > 2:
        return False
    return _LEAST_PROSE <= kinds.passages(body) <= _MOST_PROSE


def trim_article(body: Element, title: Element | None, cuts: Cuts, *, is_story: bool) -> bool:
    """Remove what lies before and after the article. False if trafilatura found none."""
    chosen = tree.letters(_main_text(body))
    blocks = (block for block in body.iter(*tree.BLOCKS) if kinds.is_leaf(block))
    kept = [block for block in blocks if _is_in(block, chosen)]
    if not kept or sum(map(kinds.passages, kept)) < kinds.passages(body) * _LEAST_KEPT:
        return False
    wanted = {box for block in kept for box in tree.lineage(block)}
    for edge, is_start in ((kept[0], True), (kept[-1], False)):
        for other in content.neighbours(edge, body, title):
            is_beyond = other.is_before == is_start and other.box not in wanted
            is_appendage = is_story and not is_start and _is_appendage(other, edge)
            if is_beyond and (is_appendage or not _belongs(other, title)):
                cuts.remove(other.box)
    return True


def _main_text(body: Element) -> str:
    import trafilatura

    html = etree.tostring(body, method="html", encoding="unicode", with_tail=False)
    return trafilatura.extract(f"<html>{html}</html>", include_comments=False, fast=True) or ""


def _is_in(block: Element, chosen: str) -> bool:
    letters = tree.letters_of(block)
    return len(letters) >= _PROBE and (letters[:_PROBE] in chosen or letters[-_PROBE:] in chosen)


def _is_appendage(other: content.Neighbour, last: Element) -> bool:
    """A small box with links, after the box that holds a story's last paragraph."""
    box = other.box
    return (
        other.beside is not last
        and box.tag in ("div", "section", "aside", "footer")
        and tree.prose_size(box) < kinds.BLURB
        and tree.holds(box, "a")
        and not tree.holds(box, "table", "ol", "blockquote", "figure")
        and not (kinds.is_reference(box) or kinds.are_alike(box, other.beside))
        and not (_is_authors_list(box) and tree.holds(box, "ul"))
    )


def _belongs(other: content.Neighbour, title: Element | None) -> bool:
    """Whether a box beyond one end of trafilatura's choice is still the article's."""
    box = other.box
    if box.tag in (*kinds.TEXT_TAGS, "li", "tr", "td") or box.tag not in tree.BLOCKS:
        return True  # text that simply runs on
    if kinds.is_reference(box) or content.holds_title(box, title):
        return True
    if other.in_story and (content.continues(other) or _is_authors_list(box)):
        return True
    if kinds.is_promotion(box) or kinds.is_legal_line(box):
        return False
    is_section = kinds.has_anchored_heading(box) and tree.holds(box, "p")
    is_next_in_series = kinds.are_alike(box, other.beside) and not kinds.is_mostly_links(box)
    return is_section or is_next_in_series or (other.is_before and box.tag == "header")


def _is_authors_list(box: Element) -> bool:
    """Links under headings are the author's if they are within the article's own element."""
    return tree.holds(box, *tree.HEADINGS) and tree.inside(box, "article")
