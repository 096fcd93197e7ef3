"""Small operations on an lxml tree."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, cast

from lxml import etree

Element = etree._Element

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = (
    *HEADINGS,
    *("p", "div", "pre", "ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "blockquote", "hr"),
    *("section", "article", "main", "aside", "header", "footer", "nav", "figure", "details"),
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufdd0-\ufdd2\ufffe\uffff]")


def select(element: Element, path: str, **variables: str) -> list[Any]:
    """The elements, or the pieces of text, that an XPath finds."""
    return cast("list[Any]", element.xpath(path, **cast("Any", variables)))


def with_role(element: Element, role: str) -> list[Element]:
    return select(element, "descendant::*/@role[. = $role]/..", role=role)


def raw_text(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def text_of(element: Element) -> str:
    return " ".join(raw_text(element).split())


def pieces(element: Element) -> Iterator[str]:
    """Each text between two tags, without the white space around it."""
    return filter(None, (str(text).strip() for text in element.itertext()))


def opening(element: Element) -> str:
    return next(pieces(element), "")


def text_before(element: Element) -> str:
    """The text between the element and the tag before it."""
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        return previous.tail or ""
    return "" if parent is None else parent.text or ""


def set_text_before(element: Element, text: str) -> None:
    if (previous := element.getprevious()) is not None:
        previous.tail = text
    elif (parent := element.getparent()) is not None:
        parent.text = text


def replace_text(piece: Any, text: str) -> None:
    """`piece` is one that `select` has found."""
    setattr(piece.getparent(), "tail" if piece.is_tail else "text", text)


def storable(text: str) -> str:
    """Text from outside the tree, without what lxml refuses and what we use as marks."""
    return _UNSTORABLE.sub("", text)


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def letters_of(element: Element) -> str:
    return letters(raw_text(element))


def size(element: Element) -> int:
    """Bytes of text that are not white space. So a Chinese character counts as three letters."""
    text = raw_text(element) if len(element) else element.text or ""
    if text.isascii():
        return len(text.encode().translate(None, b" \t\r\n"))
    return len("".join(text.split()).encode())


def prose_size(element: Element) -> int:
    """The same without the text of links, which is all that a menu has."""
    return max(0, size(element) - sum(size(a) for a in element.iter("a") if a.get("href")))


def holds(element: Element, *tags: str) -> bool:
    if len(tags) < len(BLOCKS):
        return next(element.iterdescendants(*tags), None) is not None
    # lxml is slow to set up a search for so many tags, and one of them is soon found.
    return any(part.tag in tags for part in element.iterdescendants())


def has_over(element: Element, count: int) -> bool:
    """Whether it has more children than `count`. `len` would walk them all."""
    return next(islice(element, count, None), None) is not None


def first(element: Element, *tags: str) -> Element | None:
    """The element itself, or the first within it, that has one of the tags."""
    return next(element.iter(*tags), None)


def has(element: Element, tag: str) -> bool:
    """Whether it is or holds such an element."""
    return first(element, tag) is not None


def around(element: Element, *tags: str) -> Element | None:
    return next(element.iterancestors(*tags), None)


def lineage(element: Element | None) -> list[Element]:
    """The element and all those around it, the innermost first."""
    return [] if element is None else [element, *element.iterancestors()]


def inside(element: Element, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def is_within(element: Element, root: Element) -> bool:
    return element is root or any(ancestor is root for ancestor in element.iterancestors())


@lru_cache(maxsize=8192)
def spell(names: str) -> str:
    # Utility classes such as `md:w-[--sidebar-width]` say how a thing looks, not what it is.
    plain = (name for name in names.split() if ":" not in name and "[" not in name)
    return " ".join("-".join(_WORD.findall(name)).lower() for name in plain)


def names_of(element: Element, attribute: str = "class") -> str:
    """Class names in one spelling: `tocNav_x1 side__bar` is `toc-nav-x-1 side-bar`."""
    return spell(element.get(attribute) or "")


def all_names_of(element: Element, *attributes: str) -> str:
    """Those of its class, its id and any other `attributes`."""
    spelt = f"{names_of(element)} {names_of(element, 'id')}"
    for each in attributes:
        spelt += f" {names_of(element, each)}"
    return spelt


def any_attribute(element: Element, names: Iterable[str]) -> str:
    return next(filter(None, map(element.get, names)), "")


def make(tag: str, text: str = "", children: Iterable[Element] = ()) -> Element:
    element = etree.Element(tag)
    element.text = text
    element.extend(children)
    return element


def remove(element: Element) -> None:
    """Take an element out, leaving the text that follows it."""
    parent = element.getparent()
    if parent is None:
        return
    if element.tail:
        set_text_before(element, text_before(element) + element.tail)
        element.tail = None
    parent.remove(element)


def rewrite(element: Element, tag: str, text: str) -> None:
    """Make an element one that holds only `text`. It keeps its place and its id."""
    name, tail = element.get("id"), element.tail
    element.clear()
    element.tag, element.text, element.tail = tag, text, tail
    if name:
        element.set("id", name)


def prepend(parent: Element, child: Element) -> None:
    child.tail, parent.text = parent.text, None
    parent.insert(0, child)


def wrap_content(element: Element, tag: str) -> Element:
    """Move all that an element holds into a new only child."""
    wrapper = make(tag, element.text or "", list(element))
    element.text = None
    element.append(wrapper)
    return wrapper


def label(text: str) -> Element:
    """A paragraph in bold."""
    return make("p", children=[make("strong", text)])
