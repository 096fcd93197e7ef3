"""Signs that a page is not the content: a redirect, a wall, or a shell that scripts will fill."""

from __future__ import annotations

import re
from itertools import islice
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin, urlsplit

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import kinds, tree
from gatekeeper.web.extract.tree import Element

SCANT = 1_200  # characters of prose; a wall or a shell never has more
_SENTENCE = 60
_LONGEST_PAUSE = 30  # seconds; a refresh that waits longer ends a session, and is no redirect

_REFRESH = re.compile(
    r"""\s*(\d{1,9})[\d.]*[\s;,]+(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.IGNORECASE
)
_LOADING = re.compile(
    r"\W*(?:(?:now |still )?loading|please wait|one moment|fetching|initiali[sz]ing|redirecting"
    r"|chargement|cargando|carregando|caricamento|wird geladen|lädt|загрузка)\b"
    r"(?:\W*|.{0,50}(?:\.\.\.|…|wait\W*))"  # "Loading data" may be a topic
    r"|.{0,80}you(?: are|['’]re| will| should)(?: not| being| be)? redirected.{0,80}"
    r"|(?:failed to (?:load|fetch)|something went wrong)\b.{0,40}"
    r"|.{0,30}(?:\bis loading|読み込み中|加载中|載入中|로딩).{0,20}"
    r"|.{0,80}(?:(?:enable|requires?|turn on) javascript|javascript (?:is|must be) \w+ed).{0,100}",
    re.IGNORECASE,
)
_MOUNT_POINTS = frozenset({"app", "root", "__next", "__nuxt", "___gatsby", "swagger-ui", "content"})
_CHALLENGE = re.compile(
    r"just a moment|attention required|checking (?:your browser|if the site connection)"
    r"|(?:verify(?:ing)?|confirm|prove|making sure) (?:that )?you(?: are|['’]re) (?:a |not a )?"
    r"(?:human|(?:ro)?bot)|are you a (?:robot|human)|unusual traffic|pardon our interruption"
    r"|enable javascript and cookies|complete the (?:security check|captcha)|ddos protection by"
    r"|^access denied|^client challenge",
    re.IGNORECASE,
)
_LOGIN = re.compile(
    r"\b(?:(?:log|sign)[ _-]?(?:in|on)|sso|authori[sz]e)\b|ログイン|登录", re.IGNORECASE
)
_LOGIN_DEMAND = re.compile(
    r"(?:log|sign) ?in (?:is required|to (?:continue|view|see|read|access))"
    r"|you (?:must|need to) (?:be )?(?:log|sign)(?:ged|ed)? ?in",
    re.IGNORECASE,
)


class State(NamedTuple):
    is_scant: bool  # little text and no code
    is_shell: bool
    is_empty: bool
    is_waiting: bool = False  # it says that it is loading


def refresh_target(refresh: str, url: str, *, scant: bool) -> str | None:
    """Where a `Refresh` header or meta tag leads. A page with content may only mean to time out."""
    found = _REFRESH.match(refresh)
    if not found or int(found[1]) > (_LONGEST_PAUSE if scant else 1):
        return None
    try:
        target = urljoin(url, (found[2] or found[3] or found[4] or "").strip())
    except ValueError:
        return None
    return target if urldefrag(target).url != urldefrag(url).url else None


def meta_refresh(root: Element) -> str:
    for meta in root.iter("meta"):
        if meta.get("http-equiv", "").lower() == "refresh" and not tree.inside(meta, "noscript"):
            return meta.get("content", "")
    return ""


def has_scripts(root: Element) -> bool:
    kinds = (script.get("type", "").lower() for script in root.iter("script"))
    return any("json" not in kind for kind in kinds) or root.find("body[@onload]") is not None


def has_empty_mount_point(body: Element) -> bool:
    """Whether the place where a script would put the content is still empty."""
    boxes = (
        box
        for box in body.iter("div", "main")
        if box.tag == "main" or box.get("id") in _MOUNT_POINTS
    )
    return any(not len(box) and not (box.text or "").strip() for box in boxes)


def has_login_form(body: Element) -> bool:
    """A form in a page's header or dialog is an offer, not a wall."""
    fields = (field for field in body.iter("input") if field.get("type", "").lower() == "password")
    return any(
        not tree.inside(field, "header", "nav", "aside", "dialog", "footer") for field in fields
    )


def wall(content: Element, title: str, url: str, *, login_form: bool) -> str | None:
    """For a page with scant text: `bot_challenge` or `login_wall` if it is one."""
    text = tree.text_of(content)
    if _CHALLENGE.search(title) or (len(text) < SCANT / 2 and _CHALLENGE.search(text)):
        return "bot_challenge"
    is_login_page = _LOGIN.search(title) and _LOGIN.search(urlsplit(url).path)
    if login_form or (len(text) < SCANT / 2 and (is_login_page or _LOGIN_DEMAND.search(text))):
        return "login_wall"
    return None


def state_of(content: Element, *, has_scripts: bool, is_unmounted: bool) -> State:
    size = tree.size(content)
    running = SCANT + 1 if tree.holds(content, "pre") else _running_text(content)
    if running > SCANT:
        return State(is_scant=False, is_shell=False, is_empty=False)
    is_scant = size <= 5 * SCANT and tree.prose_size(content) <= SCANT
    is_waiting = has_scripts and (_is_waiting(content) or _has_placeholder(content, running))
    is_titled = tree.holds(content, "h1") or not is_scant
    is_index = is_titled and size > SCANT / 4 and kinds.is_mostly_links(content)
    return State(
        is_scant=is_scant,
        is_shell=is_waiting or is_unmounted or not (running or is_index),
        is_empty=not size or (is_scant and not running and has_scripts and _is_waiting(content)),
        is_waiting=is_waiting,
    )


def _has_placeholder(content: Element, running: int) -> bool:
    """Whether an empty box is drawn as loading, on a page with a paragraph or two at most."""
    return running < SCANT / 3 and any(
        (box.get("aria-busy") == "true" or names.PLACEHOLDER.in_class_or_id(box))
        and not tree.size(box)
        for box in content.iter("div", "section", "ul", "tbody")
    )


def _is_waiting(content: Element) -> bool:
    """Whether the page says that more is to come."""
    texts = (" ".join(text.split()) for text in tree.select(content, ".//text()[not(ancestor::a)]"))
    return any(_LOADING.fullmatch(text) for text in texts)


def _running_text(content: Element) -> int:
    """The size of all but labels, links and a line about loading, up to about `SCANT`."""
    total = 0
    for block in content.iter("body", *tree.BLOCKS):
        is_text = block.tag in ("p", "table") or not tree.holds(block, *tree.BLOCKS)
        if not is_text or block.tag in (*tree.HEADINGS, "tr") or _is_row_of_labels(block):
            continue
        size = tree.prose_size(block)
        is_long = size >= _SENTENCE / (2 if block.tag == "p" else 1)
        if is_long and not _LOADING.fullmatch(tree.text_of(block)):
            total += size
            if total > SCANT:
                break
    return total


def _is_row_of_labels(block: Element) -> bool:
    if block.tag == "table":
        return not any(
            tree.size(cell) > 0 and not _is_waiting(cell) for cell in islice(block.iter("td"), 9)
        )
    if not tree.has_over(block, 5) or (block.text or "").strip():
        return False
    return not any((part.tail or "").strip() or tree.size(part) > _SENTENCE for part in block)
