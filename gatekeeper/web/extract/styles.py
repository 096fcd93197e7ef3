"""How each element looks, as far as the page itself says, gathered in its `style` attribute.

The sources are the page's `<style>` rules, well-known utility classes, and what a browser computed.
Linked style sheets are not fetched.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element

COMPUTED = "data-computed-style"  # the renderer writes it

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_PIECE = re.compile(r"([^{}]*+)([{}]|\Z)")
_PLAIN_SELECTOR = re.compile(r"[\w.#>\s-]+")
_NAME = re.compile(r"[.#](?:[\w-]|\\.)+")
_MOST_RULES = 20  # for one name, so that the work grows with the page and no faster
_TELLING = re.compile(
    r"display|visibility|opacity|white-space|monospace|font-size|color|background|clip"
    r"|margin|(?:left|top|indent)\s*:\s*-|height\s*:\s*[01](?:px)?\s*(?:[;!]|$)"
)
_SHOWING = re.compile(
    r"display\s*:\s*+(?!none)|visibility\s*:\s*visible|opacity\s*:\s*1|max-height\s*:\s*+[^0]"
)
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|(?:opacity|(?:max-)?height)\s*:\s*0)"
)
_UTILITIES = (
    (re.compile(r"(?:d-)?(?:inline-)?(?:flex|grid)"), "display:flex"),
    (re.compile(r"d-block"), "display:block"),
    (re.compile(r"(?:is-|u-)?hidden|d-none|display-none"), "display:none"),
    (re.compile(r"[mp][lrsex]-[1-9][\d.]*"), "margin-left:1em"),
    (re.compile(r"(?:font|text)-mono(?:space)?"), "font-family:monospace"),
    (re.compile(r"whitespace-pre"), "white-space:pre"),
)
# A class that shows the element at some width or in some state, as in `hidden md:block`.
_SOMETIMES = re.compile(
    r"(?::!?|\bd-(?:sm|md|lg|xl|xxl)-)(?:block|flex|grid|inline|table|contents)|\bvisible-"
)


class _Step(NamedTuple):
    """A part of a selector, such as `div.note`."""

    tag: str
    names: frozenset[str]


class _Rule(NamedTuple):
    order: int
    steps: list[_Step]  # the element, then its ancestors
    style: str


def gather_styles(root: Element) -> None:
    rules, shown = _read_sheets(root)
    for element in root.iter():
        if not element.keys():
            continue
        found = element.get(COMPUTED) or ""
        classes = element.get("class", "")
        if rules or (classes and _utility_style(classes)):
            found = f"{_declared(element, rules, shown)};{found}"
        if found := found.strip(";"):
            element.set("style", f"{found};{element.get('style', '')}")


def style_of(element: Element) -> dict[str, str]:
    """Its properties, in lower case. Do not change the result."""
    return _parsed(element.get("style", ""))


@lru_cache(maxsize=2048)
def _parsed(style: str) -> dict[str, str]:
    pairs = (part.partition(":") for part in _COMMENT.sub("", style).lower().split(";"))
    return {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs if value}


@lru_cache(maxsize=8192)
def _utility_style(classes: str) -> str:
    words = classes.split()
    found = [style for pattern, style in _UTILITIES if any(map(pattern.fullmatch, words))]
    if "display:none" in found and _SOMETIMES.search(classes):
        found.remove("display:none")
    return ";".join(found)


def _declared(element: Element, rules: dict[str, list[_Rule]], shown: set[str]) -> str:
    names = _names_of(element)
    fitting = sorted(rule for name in names for rule in rules.get(name, ()) if _fits(rule, element))
    style = ";".join([_utility_style(element.get("class", "")), *(rule.style for rule in fitting)])
    # The cascade is not worked out: what any rule may show is not hidden.
    return style if shown.isdisjoint(names) else _HIDING.sub("", style)


def _names_of(element: Element) -> frozenset[str]:
    return _selector_names(element.get("class", ""), element.get("id", ""))


@lru_cache(maxsize=8192)
def _selector_names(classes: str, identifier: str) -> frozenset[str]:
    return frozenset([f"#{identifier}", *(f".{name}" for name in classes.split())])


def _fits(rule: _Rule, element: Element) -> bool:
    def is_step(step: _Step, box: Element) -> bool:
        return step.tag in ("", box.tag) and step.names <= _names_of(box)

    ancestors = element.iterancestors()
    return is_step(rule.steps[0], element) and all(
        any(is_step(step, box) for box in ancestors) for step in rule.steps[1:]
    )


def _read_sheets(root: Element) -> tuple[dict[str, list[_Rule]], set[str]]:
    """The rules that always apply, by a name that they need; and the names that a rule shows."""
    rules: dict[str, list[_Rule]] = defaultdict(list)
    shown: set[str] = set()
    for order, (selectors, style, always) in enumerate(_rules_in(root)):
        if not _TELLING.search(style):
            continue
        is_showing = _SHOWING.search(style)
        for selector in selectors.split(","):
            parts = selector.replace(">", " ").split()
            if not parts:
                continue
            if is_showing:
                shown.update(name.replace("\\", "") for name in _NAME.findall(parts[-1]))
            if always and _PLAIN_SELECTOR.fullmatch(selector):
                steps = [_step(part) for part in reversed(parts)]
                if steps[0].names and len(same := rules[min(steps[0].names)]) < _MOST_RULES:
                    same.append(_Rule(order, steps, style))
    return rules, shown


def _step(part: str) -> _Step:
    return _Step(_NAME.sub("", part).lower(), frozenset(_NAME.findall(part)))


def _rules_in(root: Element) -> Iterator[tuple[str, str, bool]]:
    """Each rule's selectors and style, and whether it holds on every screen."""
    for sheet in root.iter("style"):
        if tree.inside(sheet, "noscript", "template", "svg"):
            continue
        is_general = sheet.get("media", "all") in ("all", "screen", "")
        opened: list[str] = []
        for text, brace in _PIECE.findall(_COMMENT.sub("", sheet.text or "")):
            if brace == "{":
                opened.append(text.rpartition(";")[2].strip())
            elif opened:
                selectors = opened.pop()
                yield selectors, text.lower(), is_general and not opened
