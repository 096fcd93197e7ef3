"""Host names, normalised in one way for matching and for fetching."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote, urlsplit


def normalise_host(host: str) -> str:
    """Lower case and ASCII, with no brackets and no final dot."""
    host = host.strip().strip("[]")
    if not host.isascii():
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
    return host.lower().rstrip(".")


def url_host(url: str) -> str | None:
    """The host that a browser would contact for `url`; the scheme may be left out."""
    url = url.strip().replace("\\", "/")
    scheme, colon, rest = url.partition(":")
    if colon and (scheme.lower() in ("http", "https") or rest.startswith("//")):
        url = rest
    try:
        host = urlsplit("//" + url.lstrip("/")).hostname
    except ValueError:
        return None
    return normalise_host(unquote(host)) if host else None


def host_matches(host: str, patterns: Iterable[str]) -> bool:
    """Whether a normalised host is one of `patterns`: a name, `*.name` for those below, or `*`."""
    return any(
        pattern in (host, "*") or (pattern.startswith("*.") and host.endswith(pattern[1:]))
        for pattern in patterns
    )
