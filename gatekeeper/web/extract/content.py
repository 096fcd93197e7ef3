"""Choose the part of the page to keep, without losing content that lies beside it."""

from __future__ import annotations

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element

_PARAGRAPH = 80  # characters of prose that make a paragraph more than a label


def find_landmark(body: Element) -> Element | None:
    """The element that the page itself calls its main content."""
    return max(tree.select(body, ".//main | .//*[@role='main']"), key=tree.size, default=None)


def narrow(body: Element, landmark: Element | None) -> None:
    """Remove what stands beside the content and has no substance of its own."""
    root = body
    if landmark is None:
        landmark = _most_of(body, [box for box in body.iter("div") if _is_named_content(box)])
    if landmark is not None and tree.size(landmark):
        _shed(landmark, body, least=max(500, tree.size(landmark) // 5))
        root = landmark
    if (article := _most_of(root, list(root.iterdescendants("article")))) is not None:
        _shed(article, root, least=_PARAGRAPH)


def passages(element: Element) -> int:
    """How much running text there is, as opposed to labels and links."""
    sizes = (
        tree.prose_size(block)
        for block in element.iter("p", "li", "dd", "td", "blockquote", "div")
        if block.tag == "p" or not tree.holds(block, *tree.BLOCKS)
    )
    return sum(size for size in sizes if size >= _PARAGRAPH)


def _is_named_content(box: Element) -> bool:
    return bool(names.CONTENT.search(f"{tree.names_of(box)} {tree.names_of(box, 'id')}"))


def _most_of(root: Element, candidates: list[Element]) -> Element | None:
    """The candidate that has most of the prose, if one has."""
    best = max(candidates, key=tree.prose_size, default=None)
    return (
        best if best is not None and tree.prose_size(best) > tree.prose_size(root) * 0.6 else None
    )


def _shed(content: Element, root: Element, least: int) -> None:
    """Between `content` and `root`, keep the siblings of a level only if they have substance."""
    needs_title = not tree.holds(content, "h1")
    while content is not root and (parent := content.getparent()) is not None:
        others = [other for other in parent if other is not content]
        has_text = sum(map(passages, others)) >= least
        for other in others:
            is_title = needs_title and next(other.iter("h1"), None) is not None
            if not (is_title or _is_reference(other) or (has_text and _is_text(other))):
                tree.remove(other)
        content = parent


def _is_reference(element: Element) -> bool:
    if next(element.iter("pre"), None) is not None:
        return True
    spelt = tree.names_of(element)
    if names.FOOTNOTE.search(spelt) or names.NOTE.search(spelt):
        return True
    listings = (
        listing for listing in element.iter("table", "dl") if tree.holds(listing, "th", "dt")
    )
    return any(tree.prose_size(listing) > tree.size(listing) / 2 for listing in listings)


def _is_text(element: Element) -> bool:
    return element.tag in (*tree.HEADINGS, "p", "ul", "ol") or passages(element) > 0
