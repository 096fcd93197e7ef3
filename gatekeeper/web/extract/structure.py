"""Rewrite what markdown has no form for into what it has: terms, notes, block links."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from itertools import islice
from urllib.parse import urldefrag, urljoin

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree
from gatekeeper.web.extract.inline import EMPHASIS, simplify_inline
from gatekeeper.web.extract.tree import Element

_LINK_SCHEMES = ("http://", "https://", "mailto:", "ftp://", "tel:")
_LONGEST_LINK = 1_000
_SYNONYMS = {"var": "em", "strike": "del"}
# All that the converter gets to see. Any other element is a box or a span.
_KNOWN = frozenset(
    {*tree.HEADINGS, *EMPHASIS, "p", "div", "pre", "code", "a", "br", "hr", "del", "s", "q"}
    | {"ul", "ol", "li", "blockquote", "table", "tr", "td", "th", "caption", "thead", "tbody"}
    | {"tfoot", "span", "body"}
)
_BOXES = frozenset({*tree.BLOCKS, "figcaption", "summary", "address", "center", "legend", "form"})


def simplify(body: Element, base: str, url: str) -> None:
    for element in tree.with_role(body, "heading"):
        level = element.get("aria-level", "2")
        element.tag = f"h{level}" if f"h{level}" in tree.HEADINGS else "h2"
    for box in list(body.iter("div", "aside", "section", "details", "p")):
        _quote_note(box)
    for link in list(body.iter("a")):
        _resolve(link, base, urldefrag(url).url)
    simplify_inline(body)
    for sublist in list(body.iter("ul", "ol")):
        previous = sublist.getprevious()  # a browser indents a list that stands between items
        if previous is not None and previous.tag == "li":
            previous.append(sublist)
    for heading in list(body.iter(*tree.HEADINGS)):
        _make_one_line(heading)
    for listing in list(body.iter("dl")):
        _list_terms(listing)
    for summary in body.iter("summary"):
        if not tree.holds(summary, *tree.BLOCKS, *EMPHASIS):
            tree.wrap_content(summary, "strong")
    _reduce_tags(body)


def _quote_note(box: Element) -> None:
    """A note or warning becomes a quotation that starts by saying which it is."""
    spelt = tree.names_of(box)
    kinds = names.NOTE_KIND.pattern.findall(spelt)
    kind = kinds[-1] if kinds else ""  # `hint hint-danger` goes from the general to the exact
    is_note = box.get("role") == "note" or any(k in spelt.split() for k in kinds if k != "info")
    if not (is_note or (kind and (box.tag == "aside" or names.NOTE.search(spelt)))):
        return
    if tree.inside(box, "blockquote", "td", "th") or not (text := tree.text_of(box)):
        return
    box.tag = "blockquote"
    title = next(filter(names.NOTE_TITLE.in_class, islice(box, 2)), None)
    if title is not None and title.tag not in tree.HEADINGS:
        tree.rewrite(title, "p", tree.text_of(title))
        tree.wrap_content(title, "strong")
    elif kind and kind not in text[:40].lower() and box.get("role") != "note":
        tree.prepend(box, tree.label(kind.capitalize()))


@lru_cache(maxsize=1024)
def _joined(base: str, path: str) -> str:
    return urljoin(base, path) if path else base.partition("#")[0]


def _absolute(base: str, href: str) -> str:
    """Most links of a reference page differ only in their fragment, and `urljoin` is slow."""
    path, sign, fragment = href.partition("#")
    return _joined(base, path) + (sign + fragment if fragment else "")


def _resolve(link: Element, base: str, page: str) -> None:
    target = ""
    if href := link.get("href", "").strip():
        with suppress(ValueError):
            target = _absolute(base, href)
    is_own_anchor = target.partition("#")[0] == page and tree.inside(link, *tree.HEADINGS)
    if is_own_anchor or len(target) > _LONGEST_LINK or not target.startswith(_LINK_SCHEMES):
        link.tag = "span"
    elif tree.holds(link, *tree.BLOCKS):  # a card: its first words carry the link
        link.tag = "div"
        parts = (part for part in link.iter() if not tree.holds(part, *tree.BLOCKS))
        first = next((part for part in parts if tree.size(part)), None)
        if first is not None and not tree.inside(first, "pre") and first.tag != "pre":
            tree.wrap_content(first, "a").set("href", target)
    elif tree.size(link):
        link.set("href", target)
    else:
        link.tag = "span"


def _make_one_line(heading: Element) -> None:
    """Links in a signature would hide it from a search. One that is the whole heading stays."""
    if tree.holds(heading, "pre", "table", "ul", "p") and tree.size(heading) > 300:
        heading.tag = "div"  # it was never closed
        return
    for part in heading.iterdescendants():
        if part.tag == "br" or part.tag in _BOXES:
            part.tag, part.text = "span", " " + (part.text or "")
            part.tail = " " + (part.tail or "")
        elif part.tag == "a" and tree.size(part) < tree.size(heading):
            part.tag = "span"


def _list_terms(listing: Element) -> None:
    """Each term starts a list item, so that its definition is indented below it."""
    parts = [part for child in listing for part in _terms_in(child)]
    if not any(part.tag == "dt" for part in parts):
        return
    items: list[Element] = []
    for previous, part in zip([None, *parts], parts, strict=False):
        if not items or (part.tag == "dt" and previous is not None and previous.tag != "dt"):
            items.append(tree.make("li"))
        if part.tag == "dt" and names.SIGNATURE.in_class(part):
            tree.rewrite(part, "dt", tree.text_of(part))
            tree.wrap_content(part, "code")
        items[-1].append(part)
    listing.tag = "div"
    listing.append(tree.make("ul", children=items))


def _terms_in(child: Element) -> list[Element]:
    return list(child) if child.tag == "div" and child.find("dt") is not None else [child]


def _reduce_tags(body: Element) -> None:
    for element in body.iter():
        tag = element.tag
        if tag in _SYNONYMS:
            element.tag = _SYNONYMS[tag]
        elif tag not in _KNOWN:
            element.tag = "div" if tag in _BOXES or tree.holds(element, *tree.BLOCKS) else "span"
        elif tag in EMPHASIS and len(element) and tree.holds(element, *tree.BLOCKS):
            element.tag = "div"
