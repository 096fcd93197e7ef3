"""Buttons, permalinks and the like, which are no part of the text even in mid-line."""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import kinds, tree, wording
from gatekeeper.web.extract.tree import Element

_PERMALINK = re.compile(r"[#¶§🔗⚓\u200b\ufe0f\ue000-\uf8ff\s]*")
_ENDPOINT = re.compile(r"(?:[A-Za-z]{3,7} ?)?/[\w{]|[1-5](?:\d\d|XX) [A-Za-z]")
_LARGEST_CONTROL = 200
_LARGEST_POLL = 120
_LARGEST_PAGER = 300
_LONGEST_LABEL = 30
_TURNS = frozenset({"prev", "previous", "next", "up"})
_TURN_LABELS = frozenset({"Next:", "Previous:", "Prev:", "Up:"})
_TURN_TITLE = re.compile(r"(?:Next|Previous) (?:chapter|section|page)\b")


def drop_polls(body: Element) -> None:
    """A short question with a Yes button, as in "Was this page helpful?"."""
    for button in [button for button in body.iter("button") if tree.text_of(button) == "Yes"]:
        boxes = (box for box in islice(button.iterancestors(), 3) if tree.size(box) < _LARGEST_POLL)
        poll = next((box for box in boxes if "?" in tree.raw_text(box)), None)
        if poll is not None and not tree.holds(poll, "pre", "h1", "table"):
            tree.remove(poll)


def drop_pagers(body: Element) -> None:
    """A line or a table of links that turn the page: "Next: Types, Up: Contents"."""
    bars: Counter[Element] = Counter()
    for link in filter(_turns_page, body.iter("a")):
        bars.update(islice(link.iterancestors("table", "p", "div", "ul"), 1))
    for bar, turns in bars.items():
        if tree.size(bar) > _LARGEST_PAGER or tree.holds(bar, "pre", *tree.HEADINGS):
            continue
        is_bare = tree.prose_size(bar) < _LONGEST_LABEL and len(bar.findall(".//a")) > 1
        if is_bare or (bar.tag == "table" and turns > 1):
            tree.remove(bar)


def _turns_page(link: Element) -> bool:
    return (
        link.get("rel") in _TURNS
        or link.get("accesskey") in ("n", "p", "u")
        or bool(_TURN_TITLE.match(link.get("title", "")))
        or tree.text_before(link).strip(", \n") in _TURN_LABELS
    )


def is_control(element: Element) -> bool:
    tag = element.tag
    if tag == "a" and _is_control_link(element):
        return True
    if tag == "button":
        return _is_named_control(element) or not (_is_worded(element) or _holds_content(element))
    if element.text == "Advertisement" and tag in ("p", "div", "span"):
        return not len(element) and not kinds.is_part_of_text(element)
    if tag in ("div", "aside") and _is_labelled_advertisement(element):
        return True
    if _is_named_control(element):
        # Some sites put a whole heading inside its permalink.
        heading = tree.around(element, *tree.HEADINGS)
        if heading is not None and tree.size(heading) == tree.size(element):
            return False
        is_unseen = names.UNSEEN.in_class(element)
        if is_unseen and tree.inside(element, "td", "th", "dt", "abbr"):
            return False  # the words for an icon
        is_small = is_unseen or tree.size(element) < _LARGEST_CONTROL
        return is_small and not tree.holds(element, "pre", *tree.HEADINGS)
    return tag in ("div", "span", "label") and _is_drawn_button(element)


def _is_labelled_advertisement(box: Element) -> bool:
    label = next(iter(box), None)
    return (
        label is not None
        and label.text == "Advertisement"
        and not (box.text or "").strip()
        and label.tag not in tree.HEADINGS
        and not kinds.passages(box)
        and tree.size(box) < _LARGEST_CONTROL
    )


def _is_drawn_button(element: Element) -> bool:
    """A few words that only a script or a style sheet makes into a button."""
    spelt = tree.names_of(element)
    is_named = spelt and names.BUTTON.search(names.without_modifiers(spelt))
    if not (is_named or (spelt and (element.text or "").startswith("click to "))):
        return False
    return (
        tree.size(element) < _LONGEST_LABEL
        and not tree.holds(element, "a", "code", *tree.BLOCKS)
        and not tree.inside(element, "li", "summary")
        and not kinds.is_part_of_text(element)
    )


def _is_control_link(link: Element) -> bool:
    """A permalink, or a link that stands alone and turns or edits the page."""
    href = link.get("href", "")
    if "#" in href and _PERMALINK.fullmatch(tree.raw_text(link)):
        return True
    is_edit = "/edit/" in href and tree.text_of(link).startswith("Edit")
    return (is_edit or link.get("rel") in ("prev", "next")) and not kinds.is_part_of_text(link)


def _is_named_control(element: Element) -> bool:
    spelt = names.without_modifiers(tree.names_of(element))
    return bool(spelt and (names.CONTROL.search(spelt) or names.UNSEEN.search(spelt)))


def _holds_content(button: Element) -> bool:
    """A button that says what a thing is, and not what a click does: an endpoint, a question."""
    pieces = list(tree.pieces(button))
    text = " ".join(pieces)
    if len(tree.letters(text)) < 2:
        return False
    if tree.holds(button, "p") or text.endswith(("?", "？")) or _ENDPOINT.match(text):
        return True
    if button.get("aria-haspopup") not in (None, "false"):
        return False
    if _opens_text(button):
        return not wording.COMMAND.match(text) or len(text.split()) > 3
    is_plain = len(pieces) == 1 and len(text.split()) <= 6
    return not (is_plain or wording.COMMAND.match(text) or wording.COMMAND.match(pieces[-1]))


def _opens_text(button: Element) -> bool:
    """Whether it is the title of a section that folds."""
    holders = [button, *islice(button.iterancestors(), 2)]
    folds = button.get("aria-expanded") is not None or button.get("aria-controls") is not None
    if not (folds or any(map(names.FOLDING.in_class, holders))):
        return False
    panel = next((box for holder in holders if (box := holder.getnext()) is not None), None)
    return (
        panel is not None
        and panel.tag != "button"
        and tree.prose_size(panel) * 2 > tree.size(panel)
    )


def _is_worded(button: Element) -> bool:
    """A button that is a heading, a question that opens, a cell, or a word in a sentence."""
    box = tree.around(button, *tree.HEADINGS, "dt", "summary", "th", "td")
    if box is not None and tree.size(button) > tree.size(box) * 0.75:
        return True
    return (
        tree.holds(button, "code", *tree.HEADINGS)
        or (button.get("aria-expanded") is not None and len(tree.text_of(button).split()) > 3)
        or (bool((button.tail or "").strip()) and tree.inside(button, "p", "li"))
    )
