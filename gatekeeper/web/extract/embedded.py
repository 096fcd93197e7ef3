"""Content that a page carries as data for its scripts, or shows in a frame."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

from gatekeeper.web.extract import conventions as names
from gatekeeper.web.extract import tree
from gatekeeper.web.extract.parse import parse
from gatekeeper.web.extract.tree import Element

FRAME = "data-frame"  # on the link that stands for a frame whose content is missing

_HTML_KEYS = ("bodyHTML", "body_html", "bodyHtml", "cooked", "note_html", "html")
_TEXT_KEYS = ("body", "text", "content", "message", "note")
_AUTHOR_KEYS = ("author", "user", "username", "owner", "creator", "by")
_NAME_KEYS = ("login", "username", "name", "display_name", "displayName")
_HIDDEN_KEYS = ("isMinimized", "isHidden", "hidden", "deleted")
_REPLY = re.compile(r"comment|answer|repl(?:y|ies)|timeline|post_stream|\bnotes\b", re.IGNORECASE)
_PROMISING = re.compile(r'"(?:author|user|username|owner|creator|by|\w*[lL]ines)\\?"')
_ASSIGNMENT = re.compile(r"\s*(?:(?:var|let|const) )?[\w.$]{1,80}\s*=\s*(?=[{\[])")
_FENCED = re.compile(r"^```([\w+#-]*)[^\n]*\n(.*?)(?:^```[^\n]*|\Z)", re.MULTILINE | re.DOTALL)
_PLAYER = re.compile(r"video|player|youtu|audio|podcast|autoplay|encrypted-media|/maps?\b")
_SOURCE_ATTRIBUTES = ("data-content", "data-source", "data-code", "data-diagram")
_PROBE = 30  # letters by which a text is recognised in the page
_MOST_FRAMES = 50


class EmbeddedReply(NamedTuple):
    author: str
    text: str
    is_html: bool
    is_accepted: bool


class Data(NamedTuple):
    """What the page's scripts were given."""

    replies: list[EmbeddedReply]
    lines: list[str]  # of a source file


def read_data(root: Element) -> Data:
    data = Data([], [])
    for source in tree.select(root, "//script/text() | //@data-preloaded"):
        if _PROMISING.search(source):
            start = _ASSIGNMENT.match(source)
            text = source[start.end() if start else 0 :].lstrip()
            with suppress(ValueError, RecursionError):
                _collect(json.JSONDecoder().raw_decode(text)[0], "", data)
    return data


def _collect(value: Any, path: str, data: Data) -> None:
    if isinstance(value, str) and value.startswith('{"'):  # data within data
        with suppress(ValueError):
            _collect(json.loads(value), path, data)
    elif isinstance(value, list):
        is_lines = path.lower().endswith("lines") and all(isinstance(line, str) for line in value)
        if is_lines and len(value) > len(data.lines):
            data.lines[:] = value
        for item in value:
            _collect(item, path, data)
    elif isinstance(value, dict) and not any(value.get(key) is True for key in _HIDDEN_KEYS):
        kind = f"{value.get('__typename')} {value.get('@type')} {value.get('type')}"[:100]
        if _REPLY.search(f"{path} {kind}") and (reply := _reply(value, path)):
            data.replies.append(reply)
        for key, item in value.items():
            _collect(item, f"{path[-100:]} {key}", data)


def _reply(record: dict[str, Any], path: str) -> EmbeddedReply | None:
    key = next((k for k in (*_HTML_KEYS, *_TEXT_KEYS) if isinstance(record.get(k), str)), None)
    author = next(filter(None, map(record.get, _AUTHOR_KEYS)), None)
    if isinstance(author, dict):
        author = next(filter(None, map(author.get, _NAME_KEYS)), None)
    if not key or not isinstance(author, str):
        return None
    marks = ("isAnswer", "accepted_answer", "is_accepted", "accepted")
    is_accepted = path.endswith("acceptedAnswer") or any(record.get(m) is True for m in marks)
    is_html = key in _HTML_KEYS or record[key].startswith(("<p>", "<div"))
    return EmbeddedReply(author, record[key], is_html, is_accepted)


def missing_replies(body: Element, replies: list[EmbeddedReply]) -> list[Element]:
    """A box for each reply whose text is not in the page."""
    shown = tree.letters_of(body) if replies else ""
    boxes: dict[str, Element] = {}
    for reply in replies:
        box = _html_box(reply.text) if reply.is_html else _markdown_box(reply.text)
        letters = tree.letters_of(box)
        if letters and letters[:_PROBE] not in shown and letters[-_PROBE:] not in shown:
            author = tree.storable(" ".join(reply.author.split()))
            tree.prepend(box, tree.label("Accepted answer: " * reply.is_accepted + author))
            boxes.setdefault(author + letters, box)
    return list(boxes.values())


def _html_box(html: str) -> Element:
    _, body = parse(html)
    return tree.make("div", body.text or "", list(body))


def _markdown_box(markdown: str) -> Element:
    box = tree.make("div")
    text = re.sub(r"<!--.*?(?:-->|\Z)", "", tree.storable(markdown), flags=re.DOTALL)
    parts = iter(_FENCED.split(text.replace("\r\n", "\n")))
    for prose in parts:
        for paragraph in filter(str.strip, prose.split("\n\n")):
            lines = [
                tree.make("span", line, [tree.make("br")])
                for line in paragraph.strip("\n").split("\n")
            ]
            del lines[-1][0]
            box.append(tree.make("p", children=lines))
        language, code = next(parts, ""), next(parts, "")
        if code:
            box.append(tree.make("pre", code))
            box[-1].set("data-language", language)
    return box


def complete_listing(body: Element, lines: list[str]) -> None:
    """A source viewer draws only the start of a long file."""
    whole = tree.storable("\n".join(lines))
    letters = tree.letters(whole)
    for code in tree.select(body, ".//pre/code") if letters else ():
        if (drawn := tree.letters(code.text or "")) and letters.startswith(drawn):
            if len(drawn) < len(letters):
                code.text = whole.strip("\n")
            return


def awaits_replies(body: Element) -> bool:
    """Whether an empty place is held for replies that a script would load."""
    for box in body.iter("div", "section", "include-fragment", "turbo-frame"):
        if not box.keys():
            continue
        spelt = tree.all_names_of(box, "data-testid")
        if names.REPLIES.search(spelt) and tree.size(box) < _PROBE:
            inner = " ".join(map(tree.all_names_of, box.iter()))
            is_busy = box.get("aria-busy") == "true" or "loading" in tree.raw_text(box).lower()
            if is_busy or box.get("src") or names.PLACEHOLDER.search(f"{spelt} {inner}"):
                return True
    return False


def open_frames(body: Element) -> None:
    """Put in its place what a frame carries with it, such as a diagram's source."""
    for frame in list(body.iter("iframe"))[:_MOST_FRAMES]:
        source = tree.any_attribute(frame, _SOURCE_ATTRIBUTES)
        if html := frame.get("srcdoc"):
            frame.tag, frame.text, frame[:] = "div", None, [_html_box(html)]
        elif source := _diagram_source(source):
            frame.tag, frame.text, frame[:] = "div", None, [tree.make("pre", source)]
    for script in body.iter("script"):
        if "//gist." in (address := script.get("src", "")):  # it writes a listing where it stands
            script.tag = "iframe"
            script.set("src", address.partition(".js")[0])


def _diagram_source(value: str) -> str:
    source = tree.storable(value if " " in value else unquote(value))
    return source if len(source.split()) > 1 else ""


def link_frames(body: Element) -> None:
    """Any other frame becomes a link. Those that may hold text are marked with `FRAME`."""
    for frame in list(_frames(body)):
        address = tree.any_attribute(frame, ("data-src", "src", "data"))
        title = " ".join(frame.get("title", "").split())
        is_player = _PLAYER.search(f"{address} {frame.get('allow')} {title}".lower())
        if address and not address.startswith(("about:", "javascript:", "data:")):
            if title or not is_player:
                tree.rewrite(frame, "a", f"Embedded: {title or 'a frame'}")
                frame.set("href", address)
            if not is_player:
                frame.set(FRAME, "")


def _frames(body: Element) -> Iterator[Element]:
    for frame in body.iter("iframe", "object", "frame"):
        is_speck = any(frame.get(side) in ("0", "1") for side in ("width", "height"))
        is_trimming = names.TRIMMING.search(tree.all_names_of(frame, "title"))
        if not (is_speck or is_trimming or tree.inside(frame, "noscript")):
            yield frame
