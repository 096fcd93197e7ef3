"""Finds every kind of secret in a text, and masks them in a result of any shape."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from gatekeeper.core.patterns import Pattern, to_bytes
from gatekeeper.core.secrets import formats
from gatekeeper.core.secrets.formats import Formats, Span
from gatekeeper.core.secrets.known import KnownSecrets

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
    patterns: Sequence[tuple[str, Pattern]] = ()  # the policies' own, each with its name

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
        for name, pattern in self.patterns:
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
    hidden: dict[int, str] = field(default_factory=dict)  # the name of each distinct value

    def json(self, value: Any) -> Any:
        """The value with its shape kept. Pictures and other encoded media are left alone."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list | tuple):
            return [self.json(each) for each in value]
        if isinstance(value, dict):
            media, masked = _media_keys(value), dict[Any, Any]()
            for key, each in value.items():
                name = self.text(key) if isinstance(key, str) and len(key) > 15 else key
                name = f"{name}{len(masked)}" if name in masked else name  # two under one mask
                masked[name] = each if key in media else self.json(each)
            return masked
        return value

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
                self.hidden.setdefault(hash(data[start:end]), name)
                done = end
        return b"".join([*pieces, data[done:]]) if pieces else data


def _media_keys(value: dict[Any, Any]) -> tuple[str, ...]:
    if value.get("isImage") is True:
        return ("stdout",)
    kind = value.get("mimeType") or value.get("media_type") or value.get("type")
    is_media = isinstance(kind, str) and kind.startswith(("image", "audio", "application/pdf"))
    return _ENCODED_MEDIA if is_media else ("base64",) * ("filePath" in value)
