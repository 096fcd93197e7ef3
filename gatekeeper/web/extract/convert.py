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
_LISTING = re.compile(r"(<pre>.*?</pre>)", re.DOTALL)
_INVISIBLE = re.compile("[\xad\u200b\u2060]")  # hints for breaking lines, which defeat a search
_INDENT = re.compile(r"\n[ \t\r\n]+")
# Beside an inline tag it may lose a line break, and so join two words. Before a sign such as `#`,
# a line break would start a block.
_RISKY_BREAK = re.compile(
    rf"\n(?!</?(?:{'|'.join(tree.BLOCKS)}|td|th)[ >]|\Z)(?:(?<=>\n)|(?=[<#`~+*=|-]|&gt;|\d+[.)]))"
)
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
    result = convert(_tidied(html).replace("\\", _BACKSLASH), _OPTIONS)
    if any("depth" in warning.message.lower() for warning in result.warnings):
        raise GiveUp("too_large", "its elements are nested too deeply")
    markdown = _GAP_LINE.sub(r"\n\1", result.content or "")
    markdown = markdown.replace(_GAP, "").replace(_BACKSLASH, "\\").lstrip("\n")
    # A rule at either end set off a menu that is now gone.
    return markdown.removeprefix("---\n\n").removesuffix("\n---\n")


def _tidied(html: str) -> str:
    """Outside code, the layout of the page's source must not become markdown's."""
    parts = _LISTING.split(html)
    parts[::2] = [
        _RISKY_BREAK.sub(" ", _INDENT.sub("\n", _INVISIBLE.sub("", part))) for part in parts[::2]
    ]
    return "".join(parts)


def _strip_attributes(body: Element) -> None:
    """Leave it nothing from which to guess that an element should be left out."""
    for element in body.iter():
        for name in element.keys():  # noqa: SIM118 (an element is not a dictionary)
            if name not in _KEPT_ATTRIBUTES and not (name == "class" and element.tag == "code"):
                del element.attrib[name]
    etree.strip_tags(body, "span")
