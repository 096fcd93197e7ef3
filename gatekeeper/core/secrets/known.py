"""The values of the project's own secrets, found in one pass in any of their spellings."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from gatekeeper.core.patterns import to_bytes
from gatekeeper.core.secrets.formats import Span

_SHORTEST_ENCODED = 8  # bytes of a value whose base64 is too long to turn up by chance
_BETWEEN = rb"[\s\\\"']{0,4}(?:[=:]|[\"'], ?\\?\"[Vv]alue\\?\":)?[\s\\\"']{0,4}\Z"


class KnownSecret(NamedTuple):
    name: str
    value: str
    weak: bool = False  # it could be an ordinary word, so it counts only right after its name

    def __repr__(self) -> str:
        return f"KnownSecret({self.name!r})"


class KnownSecrets:
    def __init__(self, secrets: Iterable[KnownSecret] = ()) -> None:
        by_spelling: dict[bytes, list[KnownSecret]] = {}
        for secret in secrets:
            for spelling in _spellings(secret):
                by_spelling.setdefault(spelling, []).append(secret)
        self._secrets = list(by_spelling.values())
        self._search = None
        if by_spelling:
            from ahocorasick_rs import BytesAhoCorasick, MatchKind

            self._search = BytesAhoCorasick(list(by_spelling), MatchKind.LeftmostLongest)

    def find(self, data: bytes) -> Iterator[Span]:
        for index, start, end in self._search.find_matches_as_indexes(data) if self._search else ():
            for secret in self._secrets[index]:
                if not secret.weak or _follows_its_name(secret.name, data, start, end):
                    yield Span(start, end, secret.name)
                    break


def _follows_its_name(name: str, data: bytes, start: int, end: int) -> bool:
    before, after = data[max(start - len(name) - 20, 0) : start], data[end : end + 1]
    if before.endswith(b":") and after == b"@":  # in a URL
        return True
    if after.isalnum() or after in (b"_", b"(") or before[-1:].isalnum():
        return False
    return re.search(re.escape(to_bytes(name)) + _BETWEEN, before) is not None


def _spellings(secret: KnownSecret) -> set[bytes]:
    """The value as it is, and as JSON, a URL, Python, a shell or base64 would write it."""
    value, data = secret.value, to_bytes(secret.value)
    if secret.weak:
        return {data}
    texts = {value}
    if not (value.isascii() and value.isalnum()):
        in_json = json.dumps(value, ensure_ascii=False)[1:-1]
        texts |= {in_json, json.dumps(value)[1:-1], json.dumps(in_json)[1:-1], repr(value)[1:-1]}
        texts |= {in_json.replace("/", "\\/"), value.replace("'", "'\\''")}
        texts |= {re.sub("[<>&]", lambda match: f"\\u{ord(match[0]):04x}", in_json)}
        texts |= {
            quote(data),
            quote(data, safe=""),
            quote_plus(data),
            re.sub('([$"])', r"\\\1", value),
        }
    spellings = set(map(to_bytes, texts))
    if len(data) >= _SHORTEST_ENCODED:
        spellings |= {b64encode(data), b64encode(data + b"\n")}
        # Inside a longer text, the value starts at one of three places in a group of bytes.
        for rest in (data, data[1:], data[2:]):
            spellings.add(b64encode(rest[: len(rest) // 3 * 3]))
    return spellings
