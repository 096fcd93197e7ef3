"""Secrets that their surroundings give away, where the library of vendors' formats is silent."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gatekeeper.core.secrets import looks


class Span(NamedTuple):
    """Where a secret stands in a text's bytes. It holds no part of the value."""

    start: int
    end: int
    name: str  # the secret's name in a protected file, or its format


Formats = Callable[[bytes], list[Span]]

PRIVATE_KEY = "private-key"
URL_PASSWORD = "url-password"
CREDENTIAL = "credential"  # only the word before it says that it is a secret

_KEY_START = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_END = re.compile(rb"-----END [A-Z0-9 ]{0,30}PRIVATE KEY")
_BREAK = re.compile(rb"\r?\n|(?:\\{1,4}[rn])+")
_BASE64 = re.compile(rb"(?:[A-Za-z0-9+/=]|\\/)++")
_KEY_LINE, _KEY_HEADERS, _LONGEST_KEY = 40, 4, 20_000
_USERINFO = re.compile(rb"://[^\s:/@\"'`<>\\]{0,100}:([^\s/\"'`<>\\]{3,200})@[\w\[]")
# Vendors lengthen their keys without notice, and the library knows exact lengths only.
_PREFIXED = {
    "anthropic-key": rb"sk-ant-[\w-]{24,}+",
    "openai-key": rb"sk-(?:proj|svcacct|admin)-[\w-]{24,}+",
    "huggingface-token": rb"hf_[A-Za-z0-9]{30,}+",
    "stripe-webhook-secret": rb"whsec_[A-Za-z0-9+/]{24,}+",
    "google-client-secret": rb"GOCSPX-[\w-]{24,}+",
    "google-refresh-token": rb"1//0[\w-]{40,}+",
    "google-access-token": rb"ya29\.[\w.-]{40,}+",
    "slack-token": rb"xox[abeprs]-\d[A-Za-z0-9-]{24,}+",
    # Alone it opens nothing, and a signed link needs it.
    "aws-key-id": rb"A(?<!Credential=A)(?<!KeyId=A)[KS]IA[A-Z0-9]{16}\b",
}
_PREFIXES = [(name, re.compile(source)) for name, source in _PREFIXED.items()]
_ANNOUNCED = [
    re.compile(rb"uthorization\\?[\"']?: ?\\?[\"']?(?:[Bb]earer|Basic|[Tt]oken) ([\w+/=.~-]++)"),
    re.compile(
        rb"=(?:(?<=PASSWORD=)|(?<=SECRET=)|(?<=TOKEN=)|(?<=API_KEY=)|(?<=SECRET_KEY=))"
        rb"\\?[\"']?([\w+/=.~-]++)(?![(\[])"
    ),
    re.compile(rb"assword\\?[\"']?(?:: ?|=)\\?[\"']?([\w+/=.~-]++)(?![(\[])"),
    re.compile(  # a container's variable, as Kubernetes and ECS list it
        rb"_(?:PASSWORD|SECRET|TOKEN|API_KEY|SECRET_KEY)\\?\"?(?:,|\\n|\s){1,40}+\\?\"?"
        rb"value\\?\"?: ?\\?[\"']?([\w+/=.~-]++)"
    ),
]


def find(data: bytes) -> Iterator[Span]:
    if b"PRIVATE KEY" in data:
        yield from _private_keys(data)
    for match in _USERINFO.finditer(data):
        password = match[1].decode(errors="replace")
        if len(password) >= 8 and not (looks.is_placeholder(password) or looks.is_plain(password)):
            yield Span(*match.span(1), URL_PASSWORD)
    for name, pattern in _PREFIXES:
        for match in pattern.finditer(data):
            value, before = match[0].decode(), data[max(match.start() - 3, 0) : match.start()]
            if _starts_a_word(before) and (
                looks.is_random(value) or (value.isupper() and not looks.is_placeholder(value))
            ):
                yield Span(*match.span(), name)
    for pattern in _ANNOUNCED:
        for match in pattern.finditer(data):
            if looks.is_random(match[1].decode()):
                yield Span(*match.span(1), CREDENTIAL)


def _starts_a_word(before: bytes) -> bool:
    """Also after an escape, such as `\\n` or `%20`."""
    return not before[-1:].isalnum() or before[-2:-1] == b"\\" or before[:1] == b"%"


def _private_keys(data: bytes) -> Iterator[Span]:
    """The lines of each key, also if it is cut short or has a prefix such as `id_rsa:2:`."""
    starts = list(_KEY_START.finditer(data))
    for start, limit in zip(starts, [*(s.start() for s in starts[1:]), len(data)], strict=False):
        limit = min(limit, start.end() + _LONGEST_KEY)
        end = _KEY_END.search(data, start.end(), limit)
        yield from _key_lines(data, start.end(), end.start() if end else limit, closed=bool(end))


def _key_lines(data: bytes, start: int, end: int, *, closed: bool) -> Iterator[Span]:
    breaks = [match.span() for match in _BREAK.finditer(data, start, end)]
    begun, skipped = False, 0
    for (_, first), (last, _) in zip([(0, start), *breaks], [*breaks, (end, 0)], strict=True):
        runs = [match.span() for match in _BASE64.finditer(data, first, last)]
        full = [(a, b) for a, b in runs if b - a >= _KEY_LINE and _is_drawn(data[a:b])]
        yield from (Span(a, b, PRIVATE_KEY) for a, b in full)
        if full:
            begun = True
        elif begun:  # the last line is shorter
            if closed and runs and (runs[-1][1] - runs[-1][0]) % 4 == 0:
                yield Span(*runs[-1], PRIVATE_KEY)
            return
        elif (skipped := skipped + 1) > _KEY_HEADERS:
            return


def _is_drawn(line: bytes) -> bool:
    return not (line.islower() or line.isupper()) and len(set(line)) > 8
