"""The call to html-to-markdown, and what keeps its habits from changing the text."""

from __future__ import annotations

import re

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from lxml import etree

from gatekeeper.web.extract import tree
from gatekeeper.web.extract.tree import Element
from gatekeeper.web.types import GiveUp

# Noncharacters, which are taken out of the page beforehand.
_BACKSLASH = "\ufdd1"  # it would double backslashes, which spoils TeX, patterns and paths
_GAP = "\ufdd2"  # it leaves no blank line before a quotation, so two notes would run into one
STAND_INS = (_BACKSLASH, _GAP)

_GAP_LINE = re.compile(rf"\n(?:[ >]*+\n)?((?: *+>)*+) *+{_GAP}")
_KEPT_ATTRIBUTES = frozenset({"href", "start"})
_OPTIONS = ConversionOptions(
    bullets="-",
    autolinks=False,
    br_in_tables=True,
    compact_tables=True,
    extract_metadata=False,
    preprocessing=PreprocessingOptions(enabled=False),
)


def to_markdown(body: Element) -> str:
    """Raises `GiveUp` if the result would be incomplete."""
    _strip_attributes(body)
    for quotation in list(body.iter("blockquote")):
        if not tree.inside(quotation, "td", "th"):
            quotation.addprevious(tree.make("p", _GAP))
    html = etree.tostring(body, method="html", encoding="unicode", with_tail=False)
    result = convert(html.replace("\\", _BACKSLASH), _OPTIONS)
    if any("depth" in warning.message.lower() for warning in result.warnings):
        raise GiveUp("too_large", "its elements are nested too deeply")
    markdown = _GAP_LINE.sub(r"\n\1", result.content or "")
    return markdown.replace(_GAP, "").replace(_BACKSLASH, "\\").lstrip("\n")


def _strip_attributes(body: Element) -> None:
    """Leave it nothing from which to guess that an element should be left out."""
    for element in body.iter():
        for name in element.keys():  # noqa: SIM118 (an element is not a dictionary)
            if name not in _KEPT_ATTRIBUTES and not (name == "class" and element.tag == "code"):
                del element.attrib[name]
    etree.strip_tags(body, "span")
