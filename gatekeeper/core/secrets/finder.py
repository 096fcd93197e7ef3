"""Finds every kind of secret in a text, and masks them in a result of any shape."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from gatekeeper.core.patterns import Pattern
from gatekeeper.core.secrets import formats
from gatekeeper.core.secrets.formats import Formats, Span
from gatekeeper.core.secrets.known import KnownSecrets, to_bytes

# A mask holds no space or quote, so JSON and tables stay readable. Its brackets may get escaped.
MASK = re.compile(r"masked-secret:[\w.-]+(?=\\*\]|%5[Dd])")
_MASK_BYTES = re.compile(rb"\[masked-secret:[\w.-]+\]")
_LINE = re.compile(rb"[^\r\n]+")
_SHORTEST = 4  # characters of a text that can hold a secret
_ENCODED_MEDIA = ("base64", "blob", "data", "image_data")


@dataclass(frozen=True)
class SecretFinder:
    known: KnownSecrets = field(default_factory=KnownSecrets)
    library: Formats = lambda data: []
    patterns: Mapping[str, Pattern] = field(default_factory=dict)  # the policy's own, by name

    def find(self, data: bytes) -> list[Span]:
        """In order, with overlapping ones joined under the name that says the most."""
        ranked = [
            *self.known.find(data),
            *self._by_pattern(data),
            *self.library(data),
            *formats.find(data),
        ]
        joined: list[Span] = []
        for span in sorted(ranked, key=lambda span: span.start):
            if joined and span.start < joined[-1].end:
                joined[-1] = joined[-1]._replace(end=max(span.end, joined[-1].end))
            elif not _MASK_BYTES.match(data, span.start):
                joined.append(span)
        return joined

    def _by_pattern(self, data: bytes) -> Iterator[Span]:
        text = data.decode(errors="surrogateescape") if self.patterns else ""
        for name, pattern in self.patterns.items():
            done = offset = 0
            for start, end in pattern.spans(text):
                first = offset + len(text[done:start].encode(errors="surrogateescape"))
                done, offset = end, first + len(text[start:end].encode(errors="surrogateescape"))
                yield Span(first, offset, name)


@dataclass
class Masking:
    """Masks one result, and keeps the names of what it hid."""

    finder: SecretFinder
    may_show: Callable[[bytes], bool] = lambda value: False
    names: list[str] = field(default_factory=list)  # one for each mask

    def json(self, value: Any) -> Any:
        """The value with its shape kept. Pictures and other encoded media are left alone."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list | tuple):
            return type(value)(map(self.json, value))
        if isinstance(value, dict):
            media = _media_keys(value)
            return {
                self._key(key, value): each if key in media else self.json(each)
                for key, each in value.items()
            }
        return value

    def _key(self, key: Any, among: dict[Any, Any]) -> Any:
        if not isinstance(key, str) or len(key) < 16 or (masked := self.text(key)) is key:
            return key
        return f"{masked}{len(self.names)}" if len(among) > 1 else masked  # keys must stay apart

    def text(self, text: str) -> str:
        if len(text) < _SHORTEST:
            return text
        data = to_bytes(text)
        masked = self.data(data)
        return text if masked is data else masked.decode(errors="surrogatepass")

    def data(self, data: bytes) -> bytes:
        pieces, done = [], 0
        for start, end, name in self.finder.find(data):
            if not self.may_show(data[start:end]):
                mask = b"[masked-secret:%s]" % re.sub(r"[^\w.-]", "_", name, flags=re.A).encode()
                pieces += [data[done:start], _LINE.sub(mask, data[start:end])]
                self.names.append(name)
                done = end
        return b"".join([*pieces, data[done:]]) if pieces else data


def _media_keys(value: dict[Any, Any]) -> tuple[str, ...]:
    if value.get("isImage") is True:
        return ("stdout",)
    kind = value.get("mimeType") or value.get("media_type") or value.get("type")
    is_media = isinstance(kind, str) and kind.startswith(("image", "audio", "application/pdf"))
    return _ENCODED_MEDIA if is_media else ("base64",) * ("filePath" in value)
