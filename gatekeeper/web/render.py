"""Run a page's scripts in Chromium, which has no network of its own.

Every request is intercepted and made by the `Downloader`, behind its guard. Whatever interception
cannot see (WebSockets, WebRTC, prefetching, the browser's own updates) goes to a proxy whose
name never resolves.
"""

from __future__ import annotations

import asyncio
import json
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from urllib.parse import urldefrag

from playwright.async_api import Browser, Error, Playwright, Request, Route, async_playwright
from playwright.async_api import Page as Tab

from gatekeeper.web.download import MOST_REDIRECTS, PAGE_STATUSES, Downloader, Moved, Reply
from gatekeeper.web.extract import Page
from gatekeeper.web.snapshot import is_partial, open_sections, snapshot, stretch
from gatekeeper.web.types import SIZE_LIMIT, GiveUp

MOST_REQUESTS = 300
MOST_BYTES = 3 * SIZE_LIMIT  # for all that a page loads
POLL = 0.15  # seconds between looks at the page
SETTLED = 0.5  # seconds without change after which a page with content is taken
SETTLED_WHILE_LOADING = 2.5  # the same while a request is still open
PATIENCE = 4.0  # seconds without change after which a page with no content is given up
SPARE = 4.0  # seconds that are left for extracting and saving
DEPTH = 2  # of collapsed sections within others
LONGEST = 15.0  # seconds after which a restless page is taken as it is

_FLAGS = (
    "--proxy-server=http://no-network.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--dns-prefetch-disable",
    "--no-pings",
    "--js-flags=--max-old-space-size=512",
)
_NO_PEERS = """for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"])
    delete globalThis[name];"""
_TEXT_SIZE = "document.documentElement.textContent.length + document.querySelectorAll('*').length"
_NEEDED = frozenset({"document", "script", "stylesheet", "xhr", "fetch", "other"})
_METHODS = frozenset({"GET", "HEAD", "POST", "OPTIONS"})
# These describe one connection or one encoding of the body, which the downloader chooses itself.
_NOT_RELAYED = frozenset(
    {"host", "connection", "accept-encoding", "content-encoding", "content-length", "alt-svc"}
    | {"transfer-encoding", "user-agent", "location", "link"}
)


def render(reply: Reply, downloader: Downloader, chromium: str, *, whole: bool = False) -> Page:
    """The page once its scripts have run. `whole` is as for `extract`. Raises `GiveUp`."""
    try:
        return asyncio.run(_render(reply, downloader, chromium, whole))
    except Error as error:
        raise GiveUp("render_failed", error.message.partition("\n")[0]) from error


async def _render(reply: Reply, downloader: Downloader, chromium: str, whole: bool) -> Page:
    async with async_playwright() as playwright:
        browser = await _launch(playwright, chromium)
        context = await browser.new_context(service_workers="block", accept_downloads=False)
        await context.add_init_script(_NO_PEERS)
        tab = await context.new_page()
        relay = _Relay(tab, reply, downloader)
        try:
            await context.route("**/*", relay.handle)
            await tab.goto(reply.url, wait_until="commit")
            deadline = time.monotonic() + downloader.seconds_left() - SPARE
            page = await _settled(tab, relay, min(LONGEST, deadline - time.monotonic()), whole)
            return await _unfolded(tab, relay, page, deadline, whole)
        finally:
            relay.close()
            await browser.close()


async def _launch(playwright: Playwright, chromium: str) -> Browser:
    launch = partial(
        playwright.chromium.launch,
        executable_path=chromium,
        args=_FLAGS,
        env={"PATH": os.defpath, "HOME": tempfile.gettempdir(), "TMPDIR": tempfile.gettempdir()},
    )
    if os.geteuid() != 0:
        with suppress(Error):  # the sandbox needs user namespaces, which containers often lack
            return await launch(chromium_sandbox=True)
    return await launch()


async def _settled(tab: Tab, relay: _Relay, seconds: float, whole: bool, url: str = "") -> Page:
    """Wait until the page has content and has stopped changing, or until waiting is no use."""
    started = changed = time.monotonic()
    state, page = None, None
    while True:
        await asyncio.sleep(POLL)
        if relay.failure:
            raise relay.failure
        now = time.monotonic()
        late = now - started > seconds
        try:
            current = (tab.url, relay.finished, await tab.evaluate(_TEXT_SIZE))
            if current != state:
                state, changed, page = current, now, None
            if late or now - changed >= (SETTLED_WHILE_LOADING if relay.open else SETTLED):
                page = page or await snapshot(tab, url or tab.url, whole=whole)
        except Error:
            if late or tab.is_closed():
                raise
            continue  # the page is between two documents
        if page and (late or not page.is_shell or (now - changed > PATIENCE and not relay.open)):
            return page


async def _unfolded(tab: Tab, relay: _Relay, page: Page, deadline: float, whole: bool) -> Page:
    """The page with its collapsed sections open. If that loses text, as it was."""

    async def fuller() -> Page:
        later = await _settled(tab, relay, deadline - time.monotonic(), whole, page.url)
        return max(page, later, key=lambda each: len(each.document.markdown))

    relay.only_reads = True
    with suppress(Error, GiveUp):
        if await stretch(tab):
            page = await fuller()
        for _ in range(DEPTH):
            if await open_sections(tab, (deadline - time.monotonic()) / 3):
                page = await fuller()
        if await is_partial(tab):
            return page.noting("Some of its rows or collapsed sections could not be opened.")
    return page


class _Relay:
    """Answers the browser's requests from the downloader."""

    def __init__(self, tab: Tab, first: Reply, downloader: Downloader) -> None:
        self.failure: GiveUp | None = None  # why the page itself could not be loaded
        self.only_reads = False  # our clicks may load a section, and may do nothing else
        self.open = 0
        self.finished = 0
        self._tab = tab
        self._downloader = downloader
        self._ready: Reply | None = first  # already downloaded, for the next navigation
        self._navigations = 0
        self._bytes = 0
        self._threads = ThreadPoolExecutor(6)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def handle(self, route: Route) -> None:
        with suppress(Error):  # the page has gone on without this request
            request = route.request
            is_page = self._is_page(request)
            is_barred = self.only_reads and (is_page or request.method != "GET")
            if is_barred or request.resource_type not in _NEEDED or request.method not in _METHODS:
                await route.abort()
                return
            self.open += 1
            try:
                await self._answer(route, is_page)
            except GiveUp as reason:
                if is_page:
                    self.failure = reason
                await route.abort()
            finally:
                self.open -= 1
                self.finished += 1

    def _is_page(self, request: Request) -> bool:
        with suppress(Error):  # a new window's first request has no frame yet
            return request.is_navigation_request() and request.frame == self._tab.main_frame
        return False

    async def _answer(self, route: Route, is_page: bool) -> None:
        is_fresh = is_page and self._ready is None  # else the browser was sent to it already
        reply = await (self._page(route.request) if is_page else self._fetch(route.request, False))
        if is_fresh and urldefrag(reply.url).url != route.request.url:
            # The browser would follow a 3xx unseen. It must still learn the address, since the
            # page's relative links and its origin depend on it.
            self._ready = reply
            address = json.dumps(reply.url).replace("<", "\\u003c")
            body = f"<script>location.replace({address})</script>"
            await route.fulfill(content_type="text/html", body=body)
            return
        await route.fulfill(status=reply.status, headers=_relayed(reply), body=reply.body)

    async def _page(self, request: Request) -> Reply:
        self._navigations += 1
        if self._navigations > MOST_REDIRECTS:
            raise GiveUp("too_many_redirects")
        ready, self._ready = self._ready, None
        reply = ready or await self._fetch(request, True)
        if reply.status not in PAGE_STATUSES:
            raise GiveUp("http_error", f"HTTP {reply.status}")
        if "html" not in (reply.media_type or "html"):
            raise Moved(reply)
        return reply

    async def _fetch(self, request: Request, is_page: bool) -> Reply:
        if self.open + self.finished > MOST_REQUESTS or self._bytes > MOST_BYTES:
            raise GiveUp("too_large")
        fetch = partial(
            self._downloader.fetch,
            request.url,
            is_page=is_page,
            method=request.method,
            headers={k: v for k, v in request.headers.items() if k not in _NOT_RELAYED},
            content=request.post_data_buffer,
        )
        reply = await asyncio.get_running_loop().run_in_executor(self._threads, fetch)
        self._bytes += len(reply.body)
        return reply


def _relayed(reply: Reply) -> dict[str, str]:
    headers = {name: value for name, value in reply.headers.items() if name not in _NOT_RELAYED}
    if cookies := reply.headers.get_list("set-cookie"):
        headers["set-cookie"] = "\n".join(cookies)  # httpx joins with commas; Playwright with lines
    # Where this is missing, Playwright adds one that lets any origin read the reply.
    headers.setdefault("access-control-allow-origin", "none")
    return headers
