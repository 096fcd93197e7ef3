"""The steps from a page's HTML to its markdown, in order."""

from __future__ import annotations

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from urllib.parse import urljoin

from gatekeeper.web.extract import embedded, fragment, hidden, kinds, signs, structure, tree
from gatekeeper.web.extract.choice import COMMENTS_OUT, keep_content
from gatekeeper.web.extract.code import flatten_code
from gatekeeper.web.extract.convert import to_markdown
from gatekeeper.web.extract.genre import genre_of
from gatekeeper.web.extract.media import replace_formulas, replace_media
from gatekeeper.web.extract.parse import parse
from gatekeeper.web.extract.styles import gather_styles
from gatekeeper.web.extract.tables import adopt_aria_tables, normalise_tables
from gatekeeper.web.extract.tabs import label_tabs
from gatekeeper.web.extract.tree import Element
from gatekeeper.web.types import Document


@dataclass(frozen=True)
class Page:
    url: str
    document: Document
    redirect: str | None  # where the page says that its content has moved
    wall: str | None  # `login_wall` or `bot_challenge`
    has_scripts: bool
    is_shell: bool  # it has so little running text that scripts may have the rest
    is_slight: bool  # as it stands, it is worth less than a summary
    is_empty: bool  # there is nothing worth saving

    def noting(self, note: str) -> Page:
        return replace(self, document=replace(self.document, notes=(*self.document.notes, note)))


def extract(
    html: str, url: str, *, refresh: str = "", scripts_ran: bool = False, whole: bool = False
) -> Page:
    """Convert a page. Raises `GiveUp`.

    `refresh` is the reply's header of that name. With `whole`, all that a visitor sees is kept.
    """
    root, body = parse(html)
    title = next((t.text or "" for t in root.iter("title") if not tree.inside(t, "svg")), "")
    base = _base(root, url)
    refresh = refresh or signs.meta_refresh(root)
    has_scripts = signs.has_scripts(root)
    login_form = signs.has_login_form(body)
    is_unmounted = has_scripts and not scripts_ran and signs.has_empty_mount_point(body)
    genre = genre_of(root, url)
    places = fragment.places_for(body, url)

    awaits_replies = not genre.is_story and embedded.awaits_replies(body)
    recovered, notes = _show(root, body)
    fragment.mark_line(places, body, url)
    everything = deepcopy(body) if whole else None
    method, losses = keep_content(body, title, genre)
    is_article = genre.is_story or (method == "article" and not awaits_replies)
    if recovered and is_article and not whole:
        losses += () if COMMENTS_OUT in losses else (COMMENTS_OUT,)
    elif recovered:
        body.extend(map(deepcopy, recovered))
        notes += ("The replies come from the page's data, which may not have them all.",)
    elif awaits_replies:
        notes += ("Replies that a script loads are missing.",)
    state = signs.state_of(body, has_scripts=has_scripts, is_unmounted=is_unmounted)
    wall = signs.wall(body, title, url, login_form=login_form) if state.is_scant else None
    title = title.strip() or next(map(tree.text_of, body.iter(*tree.HEADINGS)), "")
    if everything is not None:
        body, method, losses = everything, "verbatim", ()
        body.extend(recovered)
        places = fragment.places_for(body, url)
    if scripts_ran and state.is_waiting:
        notes += ("The page was still loading, so content may be missing.",)
    if frames := len(tree.select(body, f".//a[@{embedded.FRAME}]")):
        notes += (f'Frames whose content is missing: {frames}. See the "Embedded:" links.',)
    return Page(
        url=url,
        document=Document(title, _markdown(body, base, url, places), method, losses + notes),
        redirect=signs.refresh_target(refresh, base, scant=state.is_scant),
        wall=wall,
        has_scripts=has_scripts,
        is_shell=state.is_shell,
        is_slight=state.is_empty or tree.prose_size(body) < signs.SCANT / 2,
        is_empty=not tree.size(body) if whole else state.is_empty,
    )


def _base(root: Element, url: str) -> str:
    for base in tree.select(root, "head/base/@href"):
        with suppress(ValueError):
            return urljoin(url, str(base).strip())
    return url


def _show(root: Element, body: Element) -> tuple[list[Element], tuple[str, ...]]:
    """Reduce the page to what a visitor sees. Gives any replies only in its data, and notes."""
    data = embedded.read_data(root)
    embedded.open_frames(body)
    unseen = _reduce(root, body)
    is_much = unseen > kinds.STORY and unseen > kinds.passages(body) / 2
    notes = ("Much text that the page hides from its visitors was left out.",) if is_much else ()
    embedded.complete_listing(body, data.lines)
    if not (replies := embedded.missing_replies(body, data.replies)):
        return [], notes
    section = tree.make("div", children=[tree.make("h2", "Replies"), *replies])
    _reduce(section, section)
    return [section], notes


def _reduce(root: Element, body: Element) -> int:
    """Gives the size of the hidden text that went."""
    opened = hidden.opened_ids(root)
    sheets = ".//link[contains(@rel, 'stylesheet')] | .//style[contains(., 'background')]"
    has_unknown_ground = bool(tree.select(root, sheets))
    gather_styles(root)
    replace_formulas(body)
    unseen = hidden.drop_hidden(body, opened, has_unknown_ground=has_unknown_ground)
    embedded.link_frames(body)
    replace_media(body)
    flatten_code(body)
    label_tabs(body)
    adopt_aria_tables(body)
    return unseen


def _markdown(body: Element, base: str, url: str, places: list[Element]) -> str:
    structure.simplify(body, base, url)
    normalise_tables(body)
    fragment.mark_first(places, body)
    return to_markdown(body)
