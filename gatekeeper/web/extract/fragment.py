"""Follow the URL's fragment through extraction, so that the pointer can give its line."""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

from gatekeeper.web.extract import tree
from gatekeeper.web.extract.rows import FIRST_LINE
from gatekeeper.web.extract.tree import Element
from gatekeeper.web.lines import MARK, first_line_named

_TARGET = "(.//*[@id=$name or @id=concat('user-content-', $name)] | .//a[@name=$name])[1]"
_OWN_NUMBERING = re.compile(r"(?:.*-L|n|l|line-?)?(\d{1,7})")  # the id of a line, as in `#n20`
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


def mark_line(places: list[Element], body: Element, url: str) -> None:
    """For a fragment such as `#L20-L30`, put `MARK` on that line of the listing."""
    fragment = urlsplit(url).fragment
    number = first_line_named(fragment)
    if number is None and (counted := _OWN_NUMBERING.fullmatch(fragment)):
        target = next((place for place in places if place.tag != "pre"), None)
        was_in_listing = target is not None and not tree.is_within(target, body)
        number = int(counted[1]) if was_in_listing else None
    if number is None:
        return
    near = [place for place in places[:1] if place.tag == "pre" and tree.is_within(place, body)]
    listing = max(near or body.iter("pre"), key=tree.size, default=None)
    if listing is not None and len(listing):
        lines = (listing[0].text or "").split("\n")
        index = max(0, number - int(listing.get(FIRST_LINE, 1)))
        if index < len(lines):
            lines[index] += MARK
            listing[0].text = "\n".join(lines)


def mark_first(places: list[Element], body: Element) -> None:
    """Put `MARK` after the first word of the first place that is still in the page."""
    if places and MARK in tree.raw_text(body):
        return
    for place in places:
        if not tree.is_within(place, body):
            continue
        for text in tree.select(place, "(.//text()[normalize-space()])[1]"):
            marked = _FIRST_WORD.sub(rf"\g<0>{MARK}", text, count=1)
            tree.replace_text(text, marked)
            return
