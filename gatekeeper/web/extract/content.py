"""Choose the part of the page to keep, without losing content that lies beside it.

The smallest box that holds both the title and the bulk of the text is the *story*. What follows
the title in it stays unless it is plainly something else; what lies outside needs substance.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import kinds, tree
from gatekeeper.web.extract.losses import Cuts
from gatekeeper.web.extract.tree import Element

_SECTION = 500  # the size of text that is content even outside the landmark
_LAST_BLOCKS = 3
_COLOPHON = re.compile(
    r"(?:This (?:document|page) was (?:generated|created)|Generated|(?:Proudly p|P)owered)"
    r" (?:on|by|using|with) .{0,150}"
)


class Neighbour(NamedTuple):
    """A sibling of the content, or of a box around the content."""

    box: Element
    beside: Element  # the content, or the box around it
    is_before: bool
    in_story: bool  # it is within the story, and is the title or follows it


def find_landmark(body: Element) -> Element | None:
    """The element that the page itself calls its main content."""
    return max([*body.iter("main"), *tree.with_role(body, "main")], key=tree.size, default=None)


def narrow(body: Element, landmark: Element | None, title: Element | None, cuts: Cuts) -> None:
    """Remove what stands beside the content and has no substance of its own."""
    if landmark is None or not tree.size(landmark):
        landmark = _most_of(body, _named_content(body))
    if landmark is not None:
        size = tree.size(landmark)
        is_unfilled = size < kinds.PARAGRAPH  # a streamed page sends its content after the frame
        least = kinds.PARAGRAPH if is_unfilled else max(_SECTION, size // 5)
        _shed(landmark, body, title, least, cuts)
    root = body if landmark is None else landmark
    if (article := _most_of(root, list(root.iterdescendants("article")))) is not None:
        _shed(article, root, title, kinds.PARAGRAPH, cuts)
    elif landmark is None and title is not None:
        _drop_outer_links(body, title, cuts)
    _drop_leading_links(body)
    _drop_colophon(body)


def neighbours(content: Element, root: Element, title: Element | None) -> Iterator[Neighbour]:
    """The siblings at each level from `content` up to `root`."""
    return chain.from_iterable(_levels(content, root, title))


def _levels(content: Element, root: Element, title: Element | None) -> Iterator[list[Neighbour]]:
    title_path = tree.lineage(title)
    within_story = root in title_path and content not in title_path
    while content is not root and (parent := content.getparent()) is not None:
        level = []
        is_before, after_title = True, parent not in title_path
        for box in parent:
            after_title = after_title or box in title_path
            if box is content:
                is_before = False
            else:
                level.append(Neighbour(box, content, is_before, within_story and after_title))
        yield level
        within_story = within_story and parent not in title_path
        content = parent


def continues(neighbour: Neighbour) -> bool:
    """Whether a box in the story is more of the same text."""
    box = neighbour.box
    if box.tag in kinds.TEXT_TAGS:
        return True
    if kinds.is_promotion(box) or kinds.is_legal_line(box):
        return False
    if kinds.has_anchored_heading(box) or _follows_heading(box):
        return True
    if kinds.is_mostly_links(box) or names.BYLINE.in_class(box):
        return False
    return (
        tree.prose_size(box) >= kinds.LABEL
        or tree.holds(box, *kinds.TEXT_TAGS)
        or kinds.are_alike(box, neighbour.beside)
    )


def _follows_heading(box: Element) -> bool:
    """Whether it is the body of a section whose heading stands before it, bare or in a box."""
    previous = box.getprevious()
    if previous is None or (heading := tree.first(previous, *tree.HEADINGS[1:])) is None:
        return False
    return tree.size(heading) == tree.size(previous)


def holds_title(box: Element, title: Element | None) -> bool:
    """Whether it holds the title; on a page with no such heading, a line that is named so."""
    if title is not None:
        return tree.is_within(title, box)
    lines = (line for line in box.iter("div") if names.TITLE.in_class(line))
    return any(tree.prose_size(line) > tree.size(box) / 2 for line in lines)


def _named_content(body: Element) -> list[Element]:
    """Boxes that are called the content. A name that several boxes share means something else."""
    boxes = [box for box in body.iter("div") if names.CONTENT.in_class_or_id(box)]
    spellings = [(box.get("class"), box.get("id")) for box in boxes]
    shared = {name for name, count in Counter(spellings).items() if count > 1}
    return [box for box, name in zip(boxes, spellings, strict=True) if name not in shared]


def _most_of(root: Element, candidates: list[Element]) -> Element | None:
    """The innermost candidate that has most of the prose, if one has."""
    least = tree.prose_size(root) * 0.6 if candidates else 0
    large = (box for box in reversed(candidates) if tree.size(box) > least)
    return next((box for box in large if tree.prose_size(box) > least), None)


def _shed(content: Element, root: Element, title: Element | None, least: int, cuts: Cuts) -> None:
    """Outside the story, the text of a level stays only if there is at least `least` of it."""
    has_own_title = title is not None and tree.is_within(title, content)
    for level in _levels(content, root, title):
        texts = {
            other.box
            for other in level
            if _is_text(other.box) and not (has_own_title and other.is_before)
        }
        leads = {other.box for other in level if other.is_before and _is_text(other.box)}
        kept = texts if sum(map(kinds.passages, texts)) >= least else set()
        if sum(map(kinds.passages, leads)) >= max(least, _SECTION):
            kept |= leads
        for other in level:
            if other.box not in kept and not _belongs(other, title):
                cuts.remove(other.box)


def _belongs(other: Neighbour, title: Element | None) -> bool:
    if kinds.is_reference(other.box) or (other.is_before and holds_title(other.box, title)):
        return True
    return continues(other) if other.in_story else holds_title(other.box, title)


def _is_text(box: Element) -> bool:
    is_text = box.tag in (*tree.HEADINGS, "p", "ul", "ol") or kinds.passages(box) > 0
    return is_text and not kinds.is_promotion(box)


def _drop_outer_links(body: Element, title: Element, cuts: Cuts) -> None:
    """With nothing called the content, only menus and legal lines outside the story can go."""
    story = _most_of(body, list(title.iterancestors())[::-1])
    if story is None or not tree.is_within(title, body):
        return
    for box, beside, is_before, _ in neighbours(story, body, title):
        is_section = box.tag in kinds.TEXT_TAGS or kinds.are_alike(box, beside)
        if is_section or kinds.is_reference(box):
            continue
        is_label = is_before and tree.size(box) < kinds.LABEL and not tree.holds(box, "h1", "h2")
        if is_label or kinds.is_mostly_links(box) or kinds.is_legal_line(box):
            cuts.remove(box)


def _drop_leading_links(body: Element) -> None:
    """Rows of links above the first heading are navigation, whatever they are called."""
    heading = tree.first(body, "h1", "h2")
    if heading is None:
        return
    above = [other.box for other in neighbours(heading, body, None) if other.is_before]
    if not any(tree.has(box, "pre") or kinds.passages(box) for box in above):
        for box in above:
            if kinds.is_mostly_links(box) and len(box.findall(".//a")) > 2:
                tree.remove(box)


def _drop_colophon(body: Element) -> None:
    """A line at the very end, in no box of content, that says what made the page."""
    for box in list(islice(reversed(body), _LAST_BLOCKS)):
        is_line = box.tag in ("p", "div", "address", "small") and not tree.holds(box, "code")
        if is_line and tree.size(box) < _SECTION and _COLOPHON.fullmatch(tree.text_of(box)):
            tree.remove(box)
