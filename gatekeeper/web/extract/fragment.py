"""Follow the URL's fragment through extraction, so that the pointer can give its line."""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element
from gatekeeper.web.lines import MARK

_TARGET = "(.//*[@id=$name or @id=concat('user-content-', $name)] | .//a[@name=$name])[1]"
_FIRST_WORD = re.compile(r"\s*\S+")


def places_for(body: Element, url: str) -> list[Element]:
    """The fragment's target, then stand-ins for it: an empty anchor will not survive."""
    fragment = urlsplit(url).fragment
    for name in dict.fromkeys((fragment, unquote(fragment))):
        if name and name.isprintable():
            for target in tree.select(body, _TARGET, name=name):
                titles = target.iterancestors(*tree.HEADINGS, "dt", "pre")
                nearby = "descendant::*[position() < 5] | following::*[position() < 40]"
                following = tree.select(target, nearby)
                block = list(target.iterancestors(*tree.BLOCKS))[:1]
                is_in_text = bool((target.tail or "").strip())
                return [*titles, target, *(block if is_in_text else ()), *following, *block]
    return []


def mark_first(places: list[Element], body: Element) -> None:
    """Put `MARK` after the first word of the first place that is still in the page."""
    for place in places:
        if not tree.is_within(place, body):
            continue
        for text in tree.select(place, "(.//text()[normalize-space()])[1]"):
            marked = _FIRST_WORD.sub(rf"\g<0>{MARK}", text, count=1)
            setattr(text.getparent(), "tail" if text.is_tail else "text", marked)
            return
