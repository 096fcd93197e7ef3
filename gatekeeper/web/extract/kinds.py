"""What a box is, judged by what it holds: text, reference matter, a menu, teasers, a title."""

from __future__ import annotations

import re
from itertools import dropwhile, islice
from typing import NamedTuple

from lxml import etree

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree, wording
from gatekeeper.web.extract.tree import Element

POST = "data-thread-post"  # marks a post of a thread
CARDS = "data-content-links"  # marks links that are part of the content
PICTURE = "data-had-picture"  # marks a box from which an image went

LABEL = 40
STORY = 500  # prose that makes a finished piece
PARAGRAPH = 80  # the size of prose that is more than a label
BLURB = 700  # no teaser, invitation or legal line is larger
TEXT_TAGS = (*tree.HEADINGS, "p", "ul", "ol", "table", "blockquote", "figure")

_HOLDS_MARKED = etree.XPath(f"boolean(descendant-or-self::*[@{POST} or @{CARDS}])")
_NOTE_ROLES = ("note", "doc-footnote", "doc-endnotes", "doc-bibliography")
_LONG_READ = 2_500  # beside so much prose, cards with photographs are teasers
_BYLINE_REACH = 12  # elements
_GROUPS = ("div", "section", "ul", "article")
_TITLE_CANDIDATES = 60  # headings; the title is among the first
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+/?|[./]*/)(?:index\.\w+)?")
_LEGAL = re.compile(
    r"(?:©|copyright|\(c\)) ?\d{4}|(?:^|copyright )©|all rights reserved", re.IGNORECASE
)


class _Merit(NamedTuple):
    """Why a heading may be the title, the weightiest reason first."""

    is_prominent: bool
    is_declared: bool  # the `<title>` starts with it
    is_inside: bool  # of the landmark, an article or a box that is called the content
    is_first_rank: bool


def passages(element: Element) -> int:
    """How much running text there is, as opposed to labels and links."""
    return sum(passage_sizes(element).values())


def passage_sizes(element: Element) -> dict[Element, int]:
    sizes = {}
    for block in element.iter("p", "li", "dd", "td", "blockquote", "div"):
        if is_leaf(block) and len(tree.raw_text(block).encode()) >= PARAGRAPH:
            sizes[block] = tree.prose_size(block)
    return {block: size for block, size in sizes.items() if size >= PARAGRAPH}


def is_leaf(block: Element) -> bool:
    return block.tag == "p" or not tree.holds(block, *tree.BLOCKS)


def is_mostly_links(element: Element) -> bool:
    return tree.prose_size(element) < tree.size(element) / 2


def is_reference(element: Element) -> bool:
    """Whether it holds code, a note, or a table or definitions that are not a menu.

    A thread's posts, and links that are content, count too.
    """
    if tree.has(element, "pre") or _HOLDS_MARKED(element):
        return True
    spelt = tree.all_names_of(element)
    if element.get("role") in _NOTE_ROLES or names.FOOTNOTE.search(spelt) or "admonition" in spelt:
        return True
    listings = (box for box in element.iter("table", "dl") if tree.holds(box, "th", "dt"))
    return any(tree.prose_size(listing) > tree.size(listing) / 2 for listing in listings)


def is_promotion(element: Element) -> bool:
    """Whether it only leads elsewhere: teasers for other pages, or a form with its invitation."""
    return is_invitation(element) or is_teasers(element)


def is_invitation(element: Element) -> bool:
    return tree.has(element, "form") and tree.prose_size(element) < BLURB


def has_teaser_label(box: Element) -> bool:
    """Whether it starts by calling itself "Related stories" or the like, or follows such a line."""
    previous = box.getprevious()
    lines = [tree.opening(box)]
    if previous is not None and tree.size(previous) < PARAGRAPH:
        lines.append(tree.raw_text(previous))
    return any(wording.TEASERS.fullmatch(" ".join(line.split())) for line in lines)


def mark_cards(body: Element, title: Element | None) -> None:
    """Mark the groups of described links that stand in the box of the title and its text.

    Teasers look the same, but they have dates, photographs or a label that says what they are.
    """
    path = tree.lineage(title)
    story = next((box for box in path[1:] if box.tag in ("main", "article") or passages(box)), None)
    if story is None or story is body:
        return
    later = (box for step in path[: path.index(story)] for box in step.itersiblings())
    pending = [box for box in later if box.tag in _GROUPS]
    has_article = any(box.tag == "article" and passages(box) >= STORY for box in pending)
    while pending and not has_article:
        box = pending.pop()
        if not tree.holds(box, "a") or has_teaser_label(box):
            continue
        if tree.holds(box, "pre", "dl", "table"):  # it stays in any case
            continue
        if not (is_teasers(box) or is_mostly_links(box)):
            pending += [child for child in box if child.tag in _GROUPS]
        elif _are_cards(box, story):
            box.set(CARDS, "")


def _are_cards(box: Element, story: Element) -> bool:
    if not (tree.holds(box, "p", *tree.HEADINGS) or tree.select(box, ".//a[div or span[2]]")):
        return False
    if tree.size(box) * 2 > tree.size(story):
        return True
    return not (tree.holds(box, "time") or (has_picture(box) and passages(story) > _LONG_READ))


def has_byline(title: Element) -> bool:
    """Whether a date or an author follows the title closely, in the same article."""
    article = tree.around(title, "article")
    parts = [] if article is None else dropwhile(lambda part: part is not title, article.iter())
    return any(
        (part.tag == "time" or part.get("rel") == "author" or "byline" in tree.names_of(part))
        and tree.around(part, "article") is article
        for part in islice(parts, _BYLINE_REACH)
    )


def has_picture(box: Element) -> bool:
    return bool(tree.select(box, f"descendant-or-self::*[@{PICTURE}]"))


def is_teasers(element: Element) -> bool:
    headings = list(element.iter(*tree.HEADINGS))
    teasers = sum(map(leads_away, headings))
    return teasers >= max(2, len(headings) / 2) and tree.size(element) < teasers * BLURB


def is_legal_line(element: Element) -> bool:
    return tree.prose_size(element) < BLURB and bool(_LEGAL.search(tree.text_of(element)))


def is_part_of_text(element: Element) -> bool:
    """Whether the element is part of a sentence, a definition or a cell of data."""
    if tree.select(element, "ancestor::dd | ancestor::tr[1][../tr/th or ../../thead]"):
        return True
    parent = element.getparent()
    if element.tag in tree.BLOCKS or parent is None:
        return False
    return bool((element.tail or "").strip()) or tree.inside(
        element, "p", "td", "dt", *tree.HEADINGS
    )


def has_anchored_heading(element: Element) -> bool:
    """Authors' sections can be linked to. A site's own boxes seldom can."""
    return any(heading.get("id") for heading in element.iter(*tree.HEADINGS))


def are_alike(one: Element, other: Element) -> bool:
    """Whether two boxes are of one series, as the sections of a text or the posts of a thread."""
    first, second = (tree.names_of(box).partition(" ")[0] for box in (one, other))
    is_distinctive = bool(first) or one.tag in ("section", "article")
    return one.tag == other.tag and first == second and is_distinctive


def promote_title(body: Element, page_title: str) -> None:
    """Where no heading says what the `<title>` says, a line that does is made one."""
    declared = tree.letters(page_title)
    for heading in islice(body.iter("h1", "h2", "h3"), _TITLE_CANDIDATES):
        letters = tree.letters_of(heading)
        if letters in declared and len(letters) > len(declared) / 4:
            return
    for line in body.iter("div", "p"):
        if not names.TITLE.in_class(line):
            continue
        letters = tree.letters(line.text or "")
        if letters in declared and len(letters) > len(declared) / 2 and not _names_site(line):
            line.insert(0, tree.make("h1", line.text or ""))
            line.tag, line.text = "div", None
            return


def find_title(body: Element, landmark: Element | None, page_title: str) -> Element | None:
    """The heading that names this page, and not its site or one of its sections."""
    declared = tree.letters(page_title)
    headings = islice(body.iter("h1", "h2", "h3"), _TITLE_CANDIDATES)
    merits = {each: _merit(each, landmark, declared) for each in headings if not _names_site(each)}
    candidates = (
        heading
        for heading, merit in merits.items()
        if merit.is_prominent or merit.is_declared or merit.is_first_rank
    )
    return max(candidates, key=merits.__getitem__, default=None)


def _merit(heading: Element, landmark: Element | None, declared: str) -> _Merit:
    letters = tree.letters_of(heading)
    header = tree.around(heading, "header")
    in_banner = header is not None and not tree.inside(header, "main", "article", "section")
    is_named = names.PAGE_TITLE.in_class(heading)
    is_inside = landmark is not None and tree.is_within(heading, landmark)
    return _Merit(
        is_prominent=is_named or (heading.tag == "h1" and not in_banner),
        is_declared=len(letters) > 3 and declared.startswith(letters),
        is_inside=is_inside or any(map(_is_content, heading.iterancestors("article", "div"))),
        is_first_rank=heading.tag == "h1",
    )


def _is_content(box: Element) -> bool:
    return box.tag == "article" or names.CONTENT.in_class_or_id(box)


def _links_of(heading: Element) -> list[str]:
    """The targets of the links that cover the whole heading."""
    links = [*heading.iterancestors("a"), *heading.iter("a")]
    return [link.get("href", "") for link in links if tree.size(link) >= tree.size(heading)]


def leads_away(heading: Element) -> bool:
    return any(href and "#" not in href for href in _links_of(heading))


def _names_site(heading: Element) -> bool:
    return (
        tree.inside(heading, "nav", "aside", "footer", "dialog")
        or names.SITE_NAME.in_class(heading)
        or any(map(_HOME.fullmatch, _links_of(heading)))
        or not tree.size(heading)
    )
