"""Buttons, permalinks and the like, which are no part of the text even in mid-line."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import kinds, tree
from gatekeeper.web.extract.tree import Element

_PERMALINK = re.compile(r"[#¶§🔗⚓\u200b\ufe0f\ue000-\uf8ff\s]*")
_LARGEST_CONTROL = 200
_LARGEST_POLL = 120


def drop_polls(body: Element) -> None:
    """A short question with a Yes button, as in "Was this page helpful?"."""
    for button in [button for button in body.iter("button") if tree.text_of(button) == "Yes"]:
        boxes = (box for box in islice(button.iterancestors(), 3) if tree.size(box) < _LARGEST_POLL)
        poll = next((box for box in boxes if "?" in tree.raw_text(box)), None)
        if poll is not None and not tree.holds(poll, "pre", "h1", "table"):
            tree.remove(poll)


def is_control(element: Element) -> bool:
    tag = element.tag
    if tag == "a" and _is_control_link(element):
        return True
    if tag == "button":
        return not _is_worded_button(element)
    spelt = tree.names_of(element)
    if _names_control(spelt):
        # Some sites put a whole heading inside its permalink.
        heading = next(element.iterancestors(*tree.HEADINGS), None)
        if heading is not None and tree.size(heading) == tree.size(element):
            return False
        if names.UNSEEN.search(spelt) and tree.inside(element, "td", "th", "dt", "abbr"):
            return False  # the words for an icon
        return tree.size(element) < _LARGEST_CONTROL and not tree.holds(
            element, "pre", *tree.HEADINGS
        )
    return False


def _is_control_link(link: Element) -> bool:
    """A permalink, or a link that stands alone and turns or edits the page."""
    href = link.get("href", "")
    if "#" in href and _PERMALINK.fullmatch(tree.raw_text(link)):
        return True
    is_edit = "/edit/" in href and tree.text_of(link).startswith("Edit")
    return (is_edit or link.get("rel") in ("prev", "next")) and not kinds.is_part_of_text(link)


@lru_cache(maxsize=8192)
def _names_control(spelt: str) -> bool:
    spelt = names.MODIFIER.sub("", spelt)
    return bool(names.CONTROL.search(spelt) or names.UNSEEN.search(spelt))


def _is_worded_button(button: Element) -> bool:
    """A button that is a heading, a question that opens, a cell, or a word in a sentence."""
    if _names_control(tree.names_of(button)):
        return False
    box = next(button.iterancestors(*tree.HEADINGS, "dt", "summary", "th", "td"), None)
    if box is not None and tree.size(button) > tree.size(box) * 0.75:
        return True
    return (
        tree.holds(button, "code", *tree.HEADINGS)
        or (button.get("aria-expanded") is not None and len(tree.text_of(button).split()) > 3)
        or (bool((button.tail or "").strip()) and tree.inside(button, "p", "li"))
    )
