"""Download with httpx: each hop judged, the time and the decoded size bounded."""

from __future__ import annotations

import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace

import httpx

from gatekeeper.core.hosts import normalise_host
from gatekeeper.version import __version__
from gatekeeper.web import addresses
from gatekeeper.web.transport import IS_PRIVATE, MAY_BE_PRIVATE, GuardedTransport, Resolver
from gatekeeper.web.types import SIZE_LIMIT, TIME_LIMIT, GiveUp, Judge, Progress

MOST_REDIRECTS = 10
PAGE_STATUSES = (200, 203)
CONNECT_SECONDS = 5.0  # for each address, so that a dead one leaves time for the next
HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; gatekeeper/{__version__})",
    "Accept": "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8",
    "Accept-Encoding": "gzip",
}


@dataclass(frozen=True)
class Reply:
    url: str  # where the redirects ended, with the fragment that they carried
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def media_type(self) -> str:
        declared: str = self.headers.get("content-type", "")
        return declared.split(";")[0].split(",")[0].strip().lower()


class Moved(GiveUp):
    """A script sent the browser on to something that is not HTML, such as a PDF."""

    def __init__(self, reply: Reply) -> None:
        super().__init__("raw_file")
        self.reply = reply


class Downloader:
    """Makes every request for one page, the browser's included."""

    def __init__(
        self,
        judge: Judge,
        env: Mapping[str, str],
        *,
        seconds: float = TIME_LIMIT,
        resolve: Resolver = addresses.resolve,
    ) -> None:
        self._judge = judge
        self._page_is_private = False
        self._page_used_tls = False
        self.unapproved: set[str] = set()  # hosts that the page was not allowed to load from
        self._deadline = time.monotonic() + seconds
        self._client = httpx.Client(
            transport=GuardedTransport(env, resolve), headers=HEADERS, trust_env=False
        )

    def seconds_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise GiveUp("too_slow")
        return left

    def fetch(
        self,
        url: str,
        *,
        is_page: bool = True,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        progress: Progress | None = None,
        screen: Callable[[Reply], None] | None = None,
    ) -> Reply:
        """The reply at the end of the redirects, whatever its status. Raises `GiveUp`.

        `screen` sees the reply before its body is read, and may give up then.
        """
        try:
            request = self._client.build_request(method, url, headers=headers, content=content)
            used_tls = self._page_used_tls
            for _ in range(MOST_REDIRECTS + 1):
                with closing(self._send(request, is_page, used_tls)) as response:
                    used_tls = request.url.scheme == "https"
                    if response.next_request is None:
                        if is_page:
                            self._page_is_private = response.extensions[IS_PRIVATE]
                            self._page_used_tls = used_tls
                        head = Reply(str(request.url), response.status_code, response.headers, b"")
                        if screen:
                            screen(head)
                        return replace(head, body=self._read(response, progress))
                    request = response.next_request
        except (httpx.InvalidURL, UnicodeError) as error:
            raise GiveUp("bad_url", str(error)) from error
        except httpx.ReadTimeout as error:
            raise GiveUp("too_slow") from error
        except (httpx.HTTPError, OSError) as error:
            raise GiveUp("unreachable", str(error)) from error
        except zlib.error as error:
            raise GiveUp("unreadable", str(error)) from error
        raise GiveUp("too_many_redirects")

    def _send(self, request: httpx.Request, is_page: bool, after_tls: bool) -> httpx.Response:
        """Plain http is only for a named host, and never follows on from https."""
        url = request.url
        if url.scheme not in ("http", "https") or url.userinfo or not url.raw_host:
            raise GiveUp("bad_url")
        # Judged as httpx spells it, so that the host which is judged is the host which is dialled.
        refusal, named = self._judge(str(url), is_page)
        if url.scheme == "http" and not refusal and (after_tls or not named):
            request.url = url.copy_with(scheme="https", port=None if url.port == 80 else url.port)
            refusal, named = self._judge(str(request.url), is_page)
        if refusal:
            host = normalise_host(url.raw_host.decode("ascii"))
            if refusal == "host_not_permitted" and not is_page:
                self.unapproved.add(host)
            # The first address was judged before the job began, so this one is a redirect.
            why = "redirect_not_permitted" if refusal == "host_not_permitted" else refusal
            raise GiveUp(why, host)
        # A page from outside may lead to a named host inside, but not read from it or post to it.
        private = named and (self._page_is_private or (is_page and request.method == "GET"))
        left = self.seconds_left()
        timeout = httpx.Timeout(left, connect=min(left, CONNECT_SECONDS))
        request.extensions = {"timeout": timeout.as_dict(), MAY_BE_PRIVATE: private}
        return self._client.send(request, stream=True)

    def _read(self, response: httpx.Response, progress: Progress | None) -> bytes:
        declared = response.headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > SIZE_LIMIT:
            raise GiveUp("too_large")
        body = bytearray()
        for chunk in _decoded(
            self._in_time(response), response.headers.get("content-encoding", "")
        ):
            body += chunk
            if len(body) > SIZE_LIMIT:
                raise GiveUp("too_large")
            if progress:
                progress("Downloading", len(body))
        return bytes(body)

    def _in_time(self, response: httpx.Response) -> Iterator[bytes]:
        for chunk in response.iter_raw():
            self.seconds_left()
            yield chunk


def _decoded(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Inflate in bounded steps. httpx would inflate each chunk whole, however large it grows."""
    encoding = encoding.strip().lower()
    if encoding in ("", "identity"):
        yield from chunks
        return
    if encoding not in ("gzip", "x-gzip", "deflate"):
        raise GiveUp("unreadable", "it is compressed in a way that was not asked for")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    for chunk in chunks:
        while chunk:
            if inflater.eof:  # gzip allows one member after another
                inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
            yield inflater.decompress(chunk, 2**20)
            chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    yield inflater.flush()
    if not inflater.eof:
        raise GiveUp("unreadable", "the reply was cut short")
