"""Text that no visitor can see is dropped. What a click opens, such as a tab, is not such text."""

from __future__ import annotations

import re
from itertools import islice

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import kinds, tree, wording
from gatekeeper.web.extract.styles import style_of
from gatekeeper.web.extract.tabs import is_tab_row
from gatekeeper.web.extract.tree import Element

_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_SPECK = re.compile(r"0*\.?0+[a-z%]*|(?:[01]|0?\.\d+)p[xt]|0?\.0\d*(?:r?em)?")
_FAR_AWAY = re.compile(r"-(?:\d{4,}|999)[\d.]*[a-z]*|-\d{3}(?:r?em|vw)")
_NO_AREA = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)|inset\((?:50|100)%\)|circle\(0\w*\)")
_WHITE = re.compile(r"white|#fff(?:fff)?|rgb\(255, ?255, ?255\)")
_CLEAR = re.compile(r"transparent|rgba\(.*, ?0\)")
_ANIMATED = re.compile(r"animat|transition|(?<!text-)transform|reveal|fade|lazy|\b(?:aos|wow)\b")
_SWITCHED = re.compile(
    r"tab(?!index)|panel|toggle|collaps|accordion|show|cloak|state|labelledby|slide"
)
_QUOTED_NAME = re.compile(r"""["']#?([\w:-]{1,80})["']""")
_ID = re.compile(r"[\w:-]+")
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href", "onclick")
_LONGEST_OPENER = 200
_SERIES = 3  # so many hidden rows or fading boxes are a design, and no aside
_REACH = 3
_MOST_COMPARED = 500


def opened_ids(root: Element) -> set[str]:
    """The ids that a control points at or a script names."""
    ids: set[str] = set()
    for control in root.iter("a", "button", "label", "div", "li", "input", *tree.HEADINGS):
        for name, value in control.items():
            if name in _POINTERS and (name != "href" or value[:1] == "#"):
                ids.update(_ID.findall(str(value)))
    for script in root.iter("script"):
        if "json" not in script.get("type", ""):
            ids.update(_QUOTED_NAME.findall(script.text or ""))
    return ids


def drop_hidden(body: Element, opened: set[str], *, has_unknown_ground: bool) -> int:
    """Gives the size of the running text that went.

    `has_unknown_ground` says that a style sheet may colour the page, so white text may be legible.
    """
    styled = tree.select(body, ".//*[@style or @hidden]")
    closed = [box for box in styled if _is_closed(box)]
    fading = [box for box in styled if _is_see_through(box)]
    series = _in_series(closed)
    unseen = [box for box in closed if box not in series and not _can_be_opened(box, opened)]
    if len(fading) < _SERIES:
        unseen += [box for box in fading if not _can_be_opened(box, opened)]
    unseen += [box for box in styled if _is_illegible(box, has_unknown_ground)]
    unseen = [box for box in unseen if not _explains_icon(box)]
    cloaks = _cloaks(body, unseen)
    lost: dict[str, int] = {}
    for box in unseen:
        if box not in cloaks and tree.is_within(box, body):
            if not _is_boilerplate(box):
                lost |= {tree.text_of(p): size for p, size in kinds.passage_sizes(box).items()}
            tree.remove(box)
    shown = tree.text_of(body) if lost else ""
    return sum(size for text, size in islice(lost.items(), _MOST_COMPARED) if text not in shown)


def _is_boilerplate(box: Element) -> bool:
    """Menus and dialogs are hidden too, and nobody misses them."""
    return any(
        part.tag in ("nav", "header", "footer", "dialog", "form")
        or part.get("role") == "dialog"
        or names.OVERLAY.in_class_or_id(part)
        for part in (box, *box.iterancestors("div", "nav", "header", "footer", "dialog"))
    )


def _is_closed(box: Element) -> bool:
    """Hidden in one of the ways that a script undoes."""
    style = style_of(box)
    if box.get("hidden") not in (None, "until-found") and "display" not in style:
        return True
    if style.get("display") == "none":
        return True
    if style.get("visibility") in ("hidden", "collapse"):
        return not _is_animated(box)
    sizes = (style.get(name, "") for name in ("height", "max-height", "width"))
    is_padded = "padding-bottom" in style or "padding-top" in style  # so a frame keeps its shape
    return style.get("overflow") == "hidden" and not is_padded and any(map(_SPECK.fullmatch, sizes))


def _is_see_through(box: Element) -> bool:
    """Fully transparent, and not about to fade in."""
    is_clear = _ZERO.fullmatch(style_of(box).get("opacity", ""))
    return bool(is_clear) and not _is_animated(box) and not tree.holds(box, *tree.HEADINGS)


def _is_animated(box: Element) -> bool:
    return any(_ANIMATED.search(f"{name!s} {value!s}") for name, value in box.items())


def _is_illegible(box: Element, has_unknown_ground: bool) -> bool:
    """Off the screen, clipped away, too small to read, or in the colour of its ground."""
    style = style_of(box)
    if box.tag in (*tree.HEADINGS, "textarea") or not style:
        return False  # a logo stands for such a heading, and coloured lines for such a field
    offsets = (
        style.get(name, "") for name in ("left", "top", "right", "text-indent", "margin-left")
    )
    if any(map(_FAR_AWAY.fullmatch, offsets)):
        return not _is_switched(box)
    if _NO_AREA.fullmatch(style.get("clip") or style.get("clip-path", "")):
        return not tree.holds(box, *tree.HEADINGS)
    if not _is_all_one_style(box, style):
        return False
    colour = style.get("color", "")
    return bool(_SPECK.fullmatch(style.get("font-size", ""))) or (
        bool(colour) and _is_lost_on_ground(box, colour, has_unknown_ground)
    )


def _is_all_one_style(box: Element, style: dict[str, str]) -> bool:
    """Whether nothing within it can set another size or colour."""
    if "color" not in style and "font-size" not in style:
        return False
    parts = box.iterdescendants()
    return not any(part.get("class") or part.get("style") or part.tag == "a" for part in parts)


def _is_lost_on_ground(box: Element, colour: str, has_unknown_ground: bool) -> bool:
    if _CLEAR.fullmatch(colour):
        return not any("background" in name or "stroke" in name for name in style_of(box))
    for holder in tree.lineage(box):
        style = style_of(holder)
        if ground := style.get("background-color") or style.get("background"):
            return ground == colour or bool(_WHITE.fullmatch(ground) and _WHITE.fullmatch(colour))
        if has_unknown_ground or holder.get("bgcolor") or "background-image" in style:
            return False
    return bool(_WHITE.fullmatch(colour))


def _explains_icon(box: Element) -> bool:
    return names.UNSEEN.in_class(box) and tree.size(box) < kinds.PARAGRAPH


def _in_series(closed: list[Element]) -> set[Element]:
    """The rest of a list or table, which waits behind a "show all"."""
    groups: dict[Element | None, list[Element]] = {}
    for box in closed:
        if box.tag in ("li", "tr"):
            groups.setdefault(box.getparent(), []).append(box)
    return {box for group in groups.values() if len(group) >= _SERIES for box in group}


def _can_be_opened(box: Element, opened: set[str]) -> bool:
    if not tree.size(box) and not tree.holds(box, "iframe", "img"):
        return False  # an icon for a state that does not hold
    if box.get("id") in opened or _is_switched(box):
        return True
    if tree.inside(box, "pre"):
        return False
    for holder in (box, *islice(box.iterancestors("div", "section", "li", "dd"), 1)):
        is_whole = holder is box or not tree.has_over(holder, 1)
        if is_whole and any(map(_is_opener, (holder.getprevious(), holder.getnext()))):
            return True
    near = [*islice(box.itersiblings(preceding=True), 10), *islice(box.itersiblings(), 10)]
    twins = [other for other in near if kinds.are_alike(box, other)]
    is_listing = tree.has(box, "pre")
    if twins and (is_listing or any(map(names.ACTIVE.in_class, twins))):
        return True
    return bool(twins or is_listing) and _follows_tabs(box)


def _is_switched(box: Element) -> bool:
    """Whether its markup, or that of the box around it, says that it opens and closes."""
    if box.get("role") == "tabpanel" or any(_SWITCHED.search(str(name)) for name in box.attrib):
        return True
    parent = box.getparent()
    if names.FOLDING.in_class_or_id(box):
        return True
    # An open panel may hold hidden text like any other box. A group's members are the panels.
    return (
        parent is not None
        and box.tag not in ("p", "span")
        and parent.get("role") != "tabpanel"
        and names.FOLDING_GROUP.in_class(parent)
    )


def _is_opener(element: Element | None) -> bool:
    if element is None or tree.has_over(element, 20):
        return False
    size = tree.size(element)
    if size > _LONGEST_OPENER or tree.holds(element, "pre"):
        return False
    label = tree.text_of(element)
    if wording.COMMAND.match(label) and not wording.REVEALING.match(label):
        return False
    return any(_is_switch(part) and tree.size(part) * 2 >= size for part in element.iter())


def _is_switch(part: Element) -> bool:
    return (
        part.tag in ("button", "summary", "label", "select")
        or part.get("role") in ("button", "tab")
        or part.get("aria-expanded") is not None
        or part.get("onclick") is not None
        or part.get("href", "x").startswith("javascript:")
        or part.get("href") == "#"
        or style_of(part).get("cursor") == "pointer"
        or names.OPENER.in_class(part)
    )


def _follows_tabs(box: Element) -> bool:
    for holder in islice(tree.lineage(box), _REACH):
        for other in islice(holder.itersiblings(preceding=True), 10):
            buttons = len(other.findall("button")) > 1 or other.tag == "select"
            if buttons or any(map(is_tab_row, islice(other.iter(), _REACH))):
                return True
    return False


def _cloaks(body: Element, unseen: list[Element]) -> set[Element]:
    """Boxes that hide the page itself until its scripts have run."""
    cloaks = {box for box in unseen if tree.has(box, "main")}
    large = [box for box in unseen if tree.holds(box, "h1") or len(kinds.passage_sizes(box)) > 1]
    if large:
        hidden = {part for box in unseen for part in box.iter()}
        seen = sum(size for part, size in kinds.passage_sizes(body).items() if part not in hidden)
        for box in large:
            times = 1 if tree.holds(box, "h1") else 4
            if not seen or (tree.holds(box, *tree.HEADINGS) and kinds.passages(box) > seen * times):
                cloaks.add(box)
    return cloaks
