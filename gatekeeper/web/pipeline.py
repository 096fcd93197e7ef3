"""From a URL to a saved file: download, read according to the type, write."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urldefrag, urlsplit

from w3lib.encoding import html_to_unicode

from gatekeeper.web import lines, store
from gatekeeper.web.chromium import find_chromium
from gatekeeper.web.credentials import credentials_in, redacted, scrubbed
from gatekeeper.web.download import MOST_REDIRECTS, PAGE_STATUSES, Downloader, Moved, Reply
from gatekeeper.web.extract import Page, extract
from gatekeeper.web.extract.signs import refresh_target
from gatekeeper.web.pointer import thinned
from gatekeeper.web.types import Document, GiveUp, Job, Progress, SavedPage

_HTML = ("text/html", "application/xhtml+xml")
_MARKDOWN = ("text/markdown", "text/x-markdown")
_PDF = ("application/pdf", "application/x-pdf")
_UNDECLARED = ("", "application/octet-stream", "binary/octet-stream", "application/force-download")
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")


def save(job: Job, downloader: Downloader, env: Mapping[str, str], progress: Progress) -> SavedPage:
    """Raises `GiveUp` when the standard tool would do as well or better."""
    url, document = _PageReader(job, downloader, env, progress).read()
    progress("Saving", 0)
    source, found_at = _page_address(job.url), _page_address(url)
    title = lines.one_line(scrubbed(document.title, job.url, url), 200) or _name_in(redacted(url))
    if credentials_in(plain := urldefrag(url).url):  # a link within the page repeats its address
        document = replace(document, markdown=document.markdown.replace(plain, redacted(plain)))
    # A one-time link answers differently the second time, and both answers are kept.
    owner = store.page_id(source, document.markdown if credentials_in(source) else "")
    head = store.header(title, source, found_at, owner, datetime.now(UTC))
    fragment = "" if _is_route(url) else unquote(urlsplit(url).fragment)
    as_is = job.verbatim and document.method in ("text", "markdown")
    sheet = lines.lay_out(head, document, fragment, as_is=as_is)
    content = sheet.text.encode("utf-8", "replace")
    try:
        path = store.write(job, title, owner, content)
        summary_path = str(_keep_summary(job, title)) if job.summary else ""
    except OSError as error:
        raise GiveUp("not_saved", str(error)) from error
    return SavedPage(
        path=str(path),
        title=title,
        url=url,
        method=document.method,
        lines=content.count(b"\n"),
        size=len(content),
        headings=len(sheet.headings),
        outline=thinned(sheet.headings),
        fragment=lines.one_line(fragment if sheet.fragment_line else scrubbed(fragment, url), 60),
        fragment_line=sheet.fragment_line,
        notes=document.notes,
        summary_path=summary_path,
    )


def _keep_summary(job: Job, title: str) -> Path:
    """The standard tool asked first, so its result may be all that is left of a one-time link."""
    title, source = f"Summary of {title}", _page_address(job.url)
    owner = store.page_id(f"summary:{source}", job.summary)
    text = store.header(title, source, source, owner, datetime.now(UTC)) + f"{job.summary}\n"
    return store.write(job, title, owner, text.encode("utf-8", "replace"))


@dataclass(frozen=True)
class _PageReader:
    job: Job
    downloader: Downloader
    env: Mapping[str, str]
    progress: Progress

    def read(self) -> tuple[str, Document]:
        """The address at which the content was found, and the content."""
        try:
            url, document = self._follow()
        except GiveUp as reason:
            if reason.why == "empty_page" and self.downloader.unapproved:
                raise GiveUp("loads_not_permitted", self._unapproved()) from reason
            raise
        if self.downloader.unapproved:
            note = f"Parts may be missing: it loads from {self._unapproved()}, not yet approved."
            document = replace(document, notes=(*document.notes, note))
        return url, document

    def _unapproved(self) -> str:
        return lines.one_line(", ".join(sorted(self.downloader.unapproved)), 100)

    def _follow(self) -> tuple[str, Document]:
        url = self.job.url
        for _ in range(MOST_REDIRECTS):
            reply = self.downloader.fetch(url, progress=self.progress, screen=self._screen)
            refresh = reply.headers.get("refresh", "")
            if _kind(reply) != "html":
                if not (target := refresh_target(refresh, reply.url, scant=True)):
                    return reply.url, self._other(reply)
            else:
                self.progress("Extracting", len(reply.body))
                page = extract(_text(reply), reply.url, refresh=refresh, whole=self.job.verbatim)
                if not (target := page.redirect):
                    return self._html(reply, page)
            url = _with_fragment(target, reply.url)
        raise GiveUp("too_many_redirects")

    def _screen(self, head: Reply) -> None:
        """Give up on the headers if they tell enough: the body may be long, or never end."""
        if any(name in head.headers for name in _CHALLENGE_HEADERS):
            raise GiveUp("bot_challenge")
        if head.status not in PAGE_STATUSES:
            why = "login_wall" if head.status == 401 else "http_error"
            raise GiveUp(why, f"HTTP {head.status}")
        if head.media_type not in _UNDECLARED and "refresh" not in head.headers:
            self._require_wanted(head)

    def _require_wanted(self, reply: Reply) -> None:
        if _kind(reply) == "other" and not (self.job.save_text or self.job.verbatim):
            raise GiveUp("plain_text" if reply.media_type == "text/plain" else "raw_file")

    def _html(self, reply: Reply, page: Page) -> tuple[str, Document]:
        if page.is_shell and page.has_scripts and not page.wall:
            try:
                rendered = self._rendered(reply)
                if rendered.is_empty and not page.is_slight:
                    raise GiveUp("render_failed", "its scripts left it empty")
                page = rendered
            except Moved as moved:
                return moved.reply.url, self._other(moved.reply)
            except GiveUp as reason:
                if page.is_slight or reason.why not in ("no_browser", "render_failed"):
                    raise
                page = page.noting(f"Content may be missing: {reason}.")
        if page.wall:
            raise GiveUp(page.wall)
        if page.is_empty:
            raise GiveUp("empty_page")
        return page.url, page.document

    def _rendered(self, reply: Reply) -> Page:
        chromium = find_chromium(self.env)
        if not chromium:
            raise GiveUp("no_browser")
        self.progress("Rendering", len(reply.body))
        from gatekeeper.web.render import render

        page = render(reply, self.downloader, chromium, whole=self.job.verbatim)
        return replace(page, document=replace(page.document, method="rendered"))

    def _other(self, reply: Reply) -> Document:
        kind = _kind(reply)
        if kind == "pdf":
            self.progress("Extracting", len(reply.body))
            from gatekeeper.web.pdf import read_pdf

            return read_pdf(reply.body)
        self._require_wanted(reply)
        text = _text(reply)
        if "\0" in text or (kind != "markdown" and text.count("\ufffd") > len(text) // 20):
            raise GiveUp("raw_file", "it is not text")
        if not text.strip():
            raise GiveUp("empty_page")
        if kind == "markdown":
            return Document(lines.markdown_title(text), text, "markdown")
        return Document("", text, "text")


def _kind(reply: Reply) -> str:
    """html, markdown, pdf or other. The first bytes count only when the server names no type."""
    declared = reply.media_type
    if declared in _HTML:
        return "html"
    if declared in _MARKDOWN:
        return "markdown"
    if declared in _PDF or (declared in _UNDECLARED and reply.body[:5] == b"%PDF-"):
        return "pdf"
    if not declared and reply.body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "html"
    return "other"


def _text(reply: Reply) -> str:
    return html_to_unicode(reply.headers.get("content-type"), reply.body, url=reply.url)[1]


def _is_route(url: str) -> bool:
    """Whether the fragment chooses a page of a script's site, as in `/#/guide`."""
    return urlsplit(url).fragment.startswith(("/", "!"))


def _page_address(url: str) -> str:
    return url if _is_route(url) else urldefrag(url).url


def _with_fragment(target: str, origin: str) -> str:
    fragment = urlsplit(origin).fragment
    return f"{target}#{fragment}" if fragment and "#" not in target else target


def _name_in(url: str) -> str:
    parts = urlsplit(url)
    return lines.one_line(unquote(PurePosixPath(parts.path).name), 200) or parts.netloc
