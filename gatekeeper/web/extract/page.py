"""The steps from a page's HTML to its markdown, in order."""

from __future__ import annotations

import re
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from urllib.parse import urljoin

from lxml import etree

from gatekeeper.web.extract import article, content, fragment, kinds, signs, structure, tree
from gatekeeper.web.extract.code import flatten_code
from gatekeeper.web.extract.convert import STAND_INS, to_markdown
from gatekeeper.web.extract.furniture import drop_furniture
from gatekeeper.web.extract.media import replace_media
from gatekeeper.web.extract.tables import adopt_aria_tables, normalise_tables
from gatekeeper.web.extract.tabs import label_tabs
from gatekeeper.web.extract.tree import Element
from gatekeeper.web.lines import MARK
from gatekeeper.web.types import Document, GiveUp

MOST_TAGS = 1_500_000  # memory grows with these, not with the bytes
MOST_DROPPED = 0.3  # of a page's running text; if more is left out, the model is told

_CLOSING_TAGS = re.compile(rb"</(?:body|html|BODY|HTML)\s*>")  # a browser reads on after them
# lxml will not store these, whether they are written plainly or as references.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_CONTROL_REFERENCE = re.compile(
    rb"&#(?:[xX]0*(?i:[1-8bcef]|1[0-9a-f]|fff[ef]|fdd0)|0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45]));"
)


@dataclass(frozen=True)
class Page:
    url: str
    document: Document
    redirect: str | None  # where the page says that its content has moved
    wall: str | None  # `login_wall` or `bot_challenge`
    has_scripts: bool
    is_shell: bool  # there is so little that scripts may have the rest
    is_empty: bool  # there is nothing worth saving


def extract(
    html: str, url: str, *, refresh: str = "", scripts_ran: bool = False, whole: bool = False
) -> Page:
    """Convert a page. Raises `GiveUp`.

    `refresh` is the reply's header of that name. With `whole`, all that a visitor sees is kept.
    """
    root, body = _parse(html)
    title = next((t.text or "" for t in root.iter("title") if not tree.inside(t, "svg")), "")
    base = _base(root, url)
    refresh = refresh or signs.meta_refresh(root)
    has_scripts = signs.has_scripts(root)
    login_form = signs.has_login_form(body)
    is_unmounted = has_scripts and not scripts_ran and signs.has_empty_mount_point(body)
    places = fragment.places_for(body, url)

    replace_media(body)
    flatten_code(body)
    label_tabs(body)
    adopt_aria_tables(body)
    everything = deepcopy(body) if whole else None
    method, notes = _keep_content(body, title)
    state = signs.state_of(body, has_scripts=has_scripts, is_unmounted=is_unmounted)
    wall = signs.wall(body, title, url, login_form=login_form) if state.is_scant else None
    title = title.strip() or next(map(tree.text_of, body.iter(*tree.HEADINGS)), "")
    if everything is not None:
        body, method, notes = everything, "verbatim", ()
        places = fragment.places_for(body, url)
    return Page(
        url=url,
        document=Document(title, _markdown(body, base, url, places), method, notes),
        redirect=signs.refresh_target(refresh, base, scant=state.is_scant),
        wall=wall,
        has_scripts=has_scripts,
        is_shell=state.is_shell,
        is_empty=not tree.size(body) if whole else state.is_empty,
    )


def _parse(html: str) -> tuple[Element, Element]:
    if html.count("<") > MOST_TAGS:
        raise GiveUp("too_large", f"it has over {MOST_TAGS:,} tags")
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
    )
    for noncharacter in (MARK, *STAND_INS, "\ufffe", "\uffff"):
        html = html.replace(noncharacter, "")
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


def _base(root: Element, url: str) -> str:
    for base in tree.select(root, "head/base/@href"):
        with suppress(ValueError):
            return urljoin(url, str(base).strip())
    return url


def _keep_content(body: Element, page_title: str) -> tuple[str, tuple[str, ...]]:
    """Cut the page down to its content. Gives the method used, and notes for the model."""
    kinds.promote_title(body, page_title)
    passages = kinds.passage_sizes(body)
    landmark = content.find_landmark(body)
    title = kinds.find_title(body, landmark, page_title)
    had_comments = drop_furniture(body, landmark, title)
    if title is not None and not tree.is_within(title, body):
        title = None
    content.narrow(body, landmark, title)
    is_article = article.is_article(body) and article.trim_article(body, title)
    return "article" if is_article else "html", _losses(body, passages, had_comments)


def _losses(body: Element, passages: dict[Element, int], had_comments: bool) -> tuple[str, ...]:
    before = sum(passages.values())
    dropped = before - sum(passages.get(block, 0) for block in body.iter("td", *tree.BLOCKS))
    if dropped > max(signs.SCANT, before * MOST_DROPPED):
        share = f"About {dropped / before:.0%} of the page's text"
        return (f"{share} was left out as menus, comments or side matter.",)
    return ("Readers' comments were left out.",) if had_comments else ()


def _markdown(body: Element, base: str, url: str, places: list[Element]) -> str:
    structure.simplify(body, base, url)
    normalise_tables(body)
    fragment.mark_first(places, body)
    return to_markdown(body)
