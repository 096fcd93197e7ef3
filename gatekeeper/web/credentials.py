"""Tokens and signatures in an address: whether it seems to hold any, and how to show it without."""

from __future__ import annotations

import re
from urllib.parse import unquote

HIDDEN = "REDACTED"

_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|signature|hmac|nonce|ticket|jwt|session|invit|verif"
    r"|(?:key|sig|code|auth|otp|pwd|pin|sid|hash)$",
    re.IGNORECASE,
)
_PARAMETER = re.compile(r"(?<![^/?&;#=])([^/?&;#=]*)=([^?&;#]+)")
_WORD = re.compile(r"[\w%+=~-]{16,}", re.ASCII)
_HEX = re.compile(r"[0-9a-f]{20}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])")
_PARTS = re.compile(r"([^/?#]*//)?([^/?#]*)([^?#]*)(\?[^#]*)?(#.*)?", re.DOTALL)


def credentials_in(url: str) -> list[str]:
    """The parts of an address that look like credentials, by their name or by their randomness."""
    _, authority, *rest = _split(url)
    text = "".join(rest)
    found = [value for name, value in _PARAMETER.findall(text) if _SECRET_NAME.search(name)]
    found += filter(_looks_random, _WORD.findall(text))
    user = authority.rpartition("@")[0]
    return [user, *found] if user else found


def redacted(url: str) -> str:
    """The address with no user, no query values, and nothing else that looks like a credential."""
    scheme, authority, path, query, fragment = _split(url)
    route, mark, route_query = fragment.partition("?")
    fragment = _path(route) + _query(mark + route_query)
    return scheme + authority.rpartition("@")[2] + _path(path) + _query(query) + fragment


def scrubbed(text: str, *urls: str) -> str:
    """`text` without the credentials of `urls`, such as a title that repeats its address."""
    for url in urls:
        for found in sorted(credentials_in(url), key=len, reverse=True):
            for spelling in (found, unquote(found)):
                text = re.sub(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", HIDDEN, text)
    return text


def _split(url: str) -> tuple[str, ...]:
    parts = _PARTS.fullmatch(url)
    assert parts  # every part may be empty
    return parts.groups("")


def _path(path: str) -> str:
    path = _PARAMETER.sub(
        lambda found: f"{found[1]}={HIDDEN}" if _SECRET_NAME.search(found[1]) else found[0], path
    )
    return _WORD.sub(lambda word: HIDDEN if _looks_random(word[0]) else word[0], path)


def _query(query: str) -> str:
    """Any value may be a secret, and so may a parameter that is nothing but a value."""
    shown = []
    for parameter in query[1:].split("&"):
        name, _, value = parameter.partition("=")
        shown.append(f"{_path(name)}={HIDDEN}" if value.strip("=") else parameter and HIDDEN)
    return query[:1] + "&".join(shown)


def _looks_random(word: str) -> bool:
    """Words and names seldom change between small letters, capitals and digits; tokens do."""
    word = unquote(word)
    changes = len(_CHANGE_OF_KIND.findall(word))
    has_digit = any(char.isdigit() for char in word)
    return bool(_HEX.search(word)) or changes >= max(5, len(word) / (4 if has_digit else 3))
