"""HTML text to a tree, within limits."""

from __future__ import annotations

import re

from lxml import etree

from gatekeeper.web.extract import tree
from gatekeeper.web.extract.convert import STAND_INS
from gatekeeper.web.extract.tree import Element
from gatekeeper.web.lines import MARK
from gatekeeper.web.types import GiveUp

MOST_TAGS = 1_500_000  # memory grows with these, not with the bytes

_DOCTYPE = re.compile(r"<!DOCTYPE[^>\[]*\[[^\]]*\]>")  # the parser would end it at the first `>`
_CLOSING_TAGS = re.compile(rb"</(?:body|html|BODY|HTML)\s*>")  # a browser reads on after them
# lxml will not store these, whether they are written plainly or as references.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_CONTROL_REFERENCE = re.compile(
    rb"&#(?:[xX]0*(?i:[1-8bcef]|1[0-9a-f]|fff[ef]|fdd0)|0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45]));"
)


def parse(html: str) -> tuple[Element, Element]:
    """The root and the body. Raises `GiveUp` if the page is too large."""
    if html.count("<") > MOST_TAGS:
        raise GiveUp("too_large", f"it has over {MOST_TAGS:,} tags")
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
    )
    for noncharacter in (MARK, *STAND_INS, "\ufffe", "\uffff"):
        html = html.replace(noncharacter, "")
    html = _DOCTYPE.sub("", html[:2000], count=1) + html[2000:]
    source = html.encode("utf-8", "replace").translate(None, _CONTROLS)
    root = etree.fromstring(
        _CONTROL_REFERENCE.sub(b"", _CLOSING_TAGS.sub(b"", source)) or b" ", parser
    )
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise GiveUp("too_large", "its elements are nested too deeply")
    root = tree.make("html") if root is None else root
    body = root.find("body")
    if body is None:
        body = etree.SubElement(root, "body")
    # The parser leaves in the head the elements that it does not know, such as `main`.
    strays = tree.select(root, "head/*[not(self::title or self::meta or self::base)]")
    body[:0] = strays
    return root, body
