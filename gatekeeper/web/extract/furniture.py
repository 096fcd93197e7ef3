"""Drop what surrounds the content. A name only raises the question; what the box holds decides."""

from __future__ import annotations

import re
from functools import lru_cache

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element

_NAVIGATION_ROLES = frozenset({"navigation", "menu", "menubar", "doc-toc", "directory"})
_TRIMMING_ROLES = frozenset(
    {"banner", "contentinfo", "search", "toolbar", "dialog", "alertdialog", "tooltip"}
)
_TEXT_TAGS = frozenset(
    {*tree.HEADINGS, "pre", "code", "dt", "dd", "td", "th", "tr", "tbody", "thead", "em", "strong"}
)
_SECTIONING = ("main", "article", "section")
_PERMALINK = re.compile(r"[#¶§🔗⚓\u200b\ufe0f\ue000-\uf8ff\s]*")
_SHORT = 60  # characters: a label, not a passage
_PASSAGE = 200
_BLURB = 700


def drop_furniture(body: Element, landmark: Element | None) -> None:
    """Remove menus, banners and controls, sparing the landmark and the way to it."""
    spared = {landmark, *landmark.iterancestors()} if landmark is not None else set()
    judge = _Judge(tree.prose_size(body if landmark is None else landmark))
    pending = [(child, False) for child in body]
    while pending:
        element, in_content = pending.pop()
        if element not in spared and judge.is_furniture(element, in_content):
            tree.remove(element)
        elif element.tag not in ("pre", "code"):
            in_content = in_content or element is landmark or element.tag in _SECTIONING
            pending += [(child, in_content) for child in element]


class _Judge:
    def __init__(self, prose: int) -> None:
        self._prose = prose

    def is_furniture(self, element: Element, in_content: bool) -> bool:
        if element.tag in _TEXT_TAGS:
            return False
        if _is_control(element):
            return True
        kind = _suspicion(element, in_content)
        return kind is not None and self._confirms(element, kind, in_content)

    def _confirms(self, element: Element, kind: str, in_content: bool) -> bool:
        if tree.holds(element, "pre") or _is_inline(element):
            return False
        prose, size = tree.prose_size(element), tree.size(element)
        if kind == "comments":
            return prose < self._prose * 0.6
        if prose > max(_PASSAGE, self._prose * 0.4):
            return False
        if tree.holds(element, "h1") and (in_content or kind != "landmark") and size < 2 * prose:
            return False
        if kind == "landmark":
            return True
        if kind == "navigation":
            return prose < size / 2 or prose < _SHORT or (not in_content and prose < _BLURB)
        return prose < size / 2 or prose < (_PASSAGE if in_content else _BLURB)


def _suspicion(element: Element, in_content: bool) -> str | None:
    """What kind of furniture the element's markup says that it is."""
    tag, role = element.tag, element.get("role")
    spelt = tree.names_of(element)
    if tag in ("nav", "dialog", "search") or role in _NAVIGATION_ROLES or role in _TRIMMING_ROLES:
        return "landmark"
    if tag in ("footer", "header", "aside") or role == "complementary":
        if tree.inside(element, "blockquote", "figure") or _is_remark(element, spelt):
            return None
        if tag == "header" and _is_title_block(element):
            return None
        if not in_content:
            return "landmark" if tag != "aside" else "navigation"
        if tag == "footer":
            return "trimming"
        if tag != "header" and tree.prose_size(element) < tree.size(element) / 2:
            return "navigation"
    if tag == "form" and tree.size(element) < _PASSAGE:
        return "trimming"
    if kind := _named_kind(spelt):
        return None if _is_remark(element, spelt) else kind
    kind = _named_kind(tree.names_of(element, "id"))
    return kind if kind and not _is_anchor(element) else None


@lru_cache(maxsize=8192)
def _named_kind(spelt: str) -> str | None:
    spelt = names.MODIFIER.sub("", spelt)
    if names.NAVIGATION.search(spelt):
        return "navigation"
    if names.TRIMMING.search(spelt):
        return "trimming"
    return "comments" if names.COMMENTS.search(spelt) else None


def _is_title_block(header: Element) -> bool:
    """Whether a header holds the page's title or a section's, and not the site's name."""
    heading = next(header.iter(*tree.HEADINGS), None)
    if heading is None or not tree.prose_size(heading) or tree.inside(heading, "a"):
        return False
    if tree.holds(header, "ul", "form"):
        return False
    return heading.tag != "h1" or len(header.getroottree().findall(".//h1")) == 1


def _is_remark(element: Element, spelt: str) -> bool:
    """A note or a footnote, which is content though it stands aside."""
    patterns = (names.NOTE, names.NOTE_KIND, names.FOOTNOTE)
    return element.get("role") in ("note", "doc-footnote") or (
        element.tag in ("aside", "footer") and any(pattern.search(spelt) for pattern in patterns)
    )


def _is_anchor(element: Element) -> bool:
    """Whether the id names a topic of the page, as in `<section id="pagination">`."""
    if element.tag not in ("div", "nav", "ul", "table", "aside", "footer", "header"):
        return True
    first = next(element.iter(*tree.HEADINGS, "dt"), None)
    last_word = tree.names_of(element, "id").rpartition("-")[2]
    return "section" in tree.names_of(element) or (
        first is not None and last_word in tree.text_of(first).lower()
    )


def _is_inline(element: Element) -> bool:
    """Whether the element is part of a sentence, a cell or a term."""
    parent = element.getparent()
    if element.tag in tree.BLOCKS or parent is None:
        return False
    return bool((element.tail or "").strip()) or tree.inside(
        element, "p", "td", "dt", *tree.HEADINGS
    )


def _is_control(element: Element) -> bool:
    tag = element.tag
    if (
        tag == "a"
        and "#" in element.get("href", "")
        and _PERMALINK.fullmatch(tree.raw_text(element))
    ):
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
        return tree.size(element) < _PASSAGE and not tree.holds(element, "pre", *tree.HEADINGS)
    return False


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
