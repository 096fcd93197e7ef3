"""Choose the part of the page to keep, without losing content that lies beside it."""

from __future__ import annotations

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element

_PARAGRAPH = 80  # characters of prose that make a paragraph more than a label


def find_landmark(body: Element) -> Element | None:
    """The element that the page itself calls its main content."""
    return max([*body.iter("main"), *tree.with_role(body, "main")], key=tree.size, default=None)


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
    _drop_leading_links(body)


def passages(element: Element) -> int:
    """How much running text there is, as opposed to labels and links."""
    return sum(passage_sizes(element).values())


def passage_sizes(element: Element) -> dict[Element, int]:
    sizes = {}
    for block in element.iter("p", "li", "dd", "td", "blockquote", "div"):
        is_leaf = block.tag == "p" or not tree.holds(block, *tree.BLOCKS)
        if is_leaf and len(tree.raw_text(block)) >= _PARAGRAPH:
            sizes[block] = tree.prose_size(block)
    return {block: size for block, size in sizes.items() if size >= _PARAGRAPH}


def _is_named_content(box: Element) -> bool:
    return bool(names.CONTENT.search(f"{tree.names_of(box)} {tree.names_of(box, 'id')}"))


def _most_of(root: Element, candidates: list[Element]) -> Element | None:
    """The innermost candidate that has most of the prose, if one has."""
    least = tree.prose_size(root) * 0.6 if candidates else 0
    large = (box for box in reversed(candidates) if tree.size(box) > least)
    return next((box for box in large if tree.prose_size(box) > least), None)


def _drop_leading_links(body: Element) -> None:
    """Rows of links above the title are navigation, whatever they are called."""
    title = next(body.iter("h1", "h2"), None)
    if title is None:
        return
    above = [
        box
        for level in (title, *title.iterancestors())
        if tree.inside(level, "body")
        for box in level.itersiblings(preceding=True)
    ]
    if not any(box.tag == "pre" or tree.holds(box, "pre") or passages(box) for box in above):
        for box in above:
            if tree.prose_size(box) < tree.size(box) / 2 and len(box.findall(".//a")) > 2:
                tree.remove(box)


def _shed(content: Element, root: Element, least: int) -> None:
    """Between `content` and `root`, keep the siblings of a level only if they have substance."""
    needs_title = not tree.holds(content, "h1")
    while content is not root and (parent := content.getparent()) is not None:
        others = [other for other in parent if other is not content]
        has_text = sum(map(passages, others)) >= least
        for other in others:
            is_title = needs_title and has_title(other)
            if not (is_title or is_reference(other) or (has_text and _is_text(other))):
                tree.remove(other)
        content = parent


def has_title(element: Element) -> bool:
    """Whether it holds the page's title, as a heading or as the one line of a box named so."""
    if next(element.iter("h1"), None) is not None:
        return True
    boxes = (box for box in element.iter("div") if names.TITLE.search(tree.names_of(box)))
    return any(tree.prose_size(box) > tree.size(element) / 2 for box in boxes)


def is_reference(element: Element) -> bool:
    """Whether it holds code, a note, or a table or definitions that are not a menu."""
    if next(element.iter("pre"), None) is not None:
        return True
    spelt = tree.names_of(element)
    if element.get("role") == "note" or names.FOOTNOTE.search(spelt) or "admonition" in spelt:
        return True
    listings = (
        listing for listing in element.iter("table", "dl") if tree.holds(listing, "th", "dt")
    )
    return any(tree.prose_size(listing) > tree.size(listing) / 2 for listing in listings)


def _is_text(element: Element) -> bool:
    return element.tag in (*tree.HEADINGS, "p", "ul", "ol") or passages(element) > 0
