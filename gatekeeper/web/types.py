"""What the gate and a worker tell each other."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

TIME_LIMIT = 30.0  # seconds for one page, rendering included
SIZE_LIMIT = 20_000_000  # decoded bytes in one reply
URL_LIMIT = 2_000  # characters, as for the standard tool

# Why a page was left to the standard tool: the audit log's word, and what it means.
FALLBACKS = {
    "summary_requested": "the prompt asked for the standard summary",
    "bad_url": "that is not a plain http or https address",
    "builtin_only": "only the agent's own tool can open that address",
    "host_not_permitted": "the host needs the user's approval first",
    "tool_first": "the link may work only once, so the standard tool goes first",
    "host_denied": "a deny rule covers that address",
    "redirect_not_permitted": "it redirects to a host that needs the user's approval",
    "private_address": "it leads to a private address whose host is not named in `hosts`",
    "unreachable": "the server could not be reached",
    "http_error": "the server did not answer with a page",
    "too_many_redirects": "it redirects too many times",
    "too_large": f"it is over {SIZE_LIMIT // 1_000_000} MB, or needs too much memory",
    "too_slow": f"it took over {TIME_LIMIT:.0f} s",
    "raw_file": "it is not HTML, markdown or PDF",
    "plain_text": "it is plain text",
    "unreadable": "its content is damaged or encrypted",
    "login_wall": "it asks for a login",
    "bot_challenge": "it is a check for human visitors",
    "no_browser": "it is built by script, and no Chromium was found",
    "loads_not_permitted": "it is built by script, from hosts that need the user's approval",
    "render_failed": "it is built by script, and Chromium failed",
    "empty_page": "it has no text",
    "not_saved": "the file could not be written",
    "error": "something unexpected went wrong",
}


class GiveUp(Exception):
    """The page is left to the standard tool. `why` is a key of `FALLBACKS`."""

    def __init__(self, why: str, detail: str = "") -> None:
        super().__init__(FALLBACKS[why] + (f" ({detail})" if detail else ""))
        self.why = why
        self.detail = detail


class Clearance(NamedTuple):
    """What the rules say about one request."""

    refusal: str | None = None  # a key of `FALLBACKS`
    named: bool = False  # `hosts` has it in full, so it may be private, and may use plain http


# Judges a URL. The flag is true for the page itself and false for something that it loads.
Judge = Callable[[str, bool], Clearance]
# Hears the stage that the work has reached, and the bytes received so far.
Progress = Callable[[str, int], None]


@dataclass(frozen=True)
class Job:
    """One page to save."""

    url: str
    folder: str
    save_text: bool = False
    verbatim: bool = False  # the whole visible page, or a text file as it is
    summary: str = ""  # the standard tool's result, to be kept beside the page
    reserved_names: tuple[str, ...] = ()  # that no file may have, in upper case
    seconds: float = TIME_LIMIT


@dataclass(frozen=True)
class Document:
    """A page as markdown. `lines.MARK` in the text stands where the URL's fragment leads."""

    title: str
    markdown: str
    method: str  # html, article, rendered, markdown, pdf or text
    notes: tuple[str, ...] = ()  # what the model should know is missing


class Heading(NamedTuple):
    line: int
    level: int
    text: str


@dataclass(frozen=True)
class SavedPage:
    """A page on disk."""

    path: str
    title: str
    url: str  # where the redirects ended
    method: str
    lines: int
    size: int
    headings: int
    outline: list[Heading]  # all the headings, or a choice that is still more than a pointer holds
    fragment: str = ""
    fragment_line: int | None = None
    notes: tuple[str, ...] = ()
    summary_path: str = ""  # the file that holds the standard tool's result, if it ran
