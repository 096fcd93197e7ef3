"""Vendors' formats of secrets, from the Kingfisher library. It only scans: nothing goes online.

Loading its rules takes a third of a second, and some seconds the first time on a machine. So
they are loaded in the resident gate's first lull, or when a text holds what could be a token.
"""

from __future__ import annotations

import re
import string
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gatekeeper.core.secrets import looks
from gatekeeper.core.secrets.formats import Span

if TYPE_CHECKING:
    from kingfisher_sdk import Finding, Scanner

_KINDS = {string.ascii_lowercase: "a", string.ascii_uppercase: "A", string.digits: "0", "+-_": "_"}
_AS_KINDS = bytes(
    ord(next((kind for members, kind in _KINDS.items() if chr(byte) in members), " "))
    for byte in range(256)
)
_RUN = re.compile(rb" ([^ ]{16,}+)")
# Names of accounts and keys meant to be public; and what `core.secrets.formats` places better.
_LEFT_OUT = re.compile(
    r"(?:-id|-(?:public|pub)-(?:api-)?(?:key|token)|-url(?<!webhook-url)|-host|-name|-username"
    r"|-domain|-address|-repository)$|^(?:private-key|generic-credential-uri|curl-auth-.*"
    r"|mongodb-connection-string|gcp-service-account|kubernetes-secret-yaml|hashicorp-tf-password"
    r"|posthog-project-api-key|new-relic-browser-api-token|mapbox-api-token"
    r"|gcp-application-default-credentials)$"
)
_SHARED_FORMATS = {"kimi-api-key": "api-key"}  # many vendors start their keys with `sk-`
_ANNOUNCES = re.compile(rb"(?i)(?:key|token|secret|passw|auth(?!or\b)|credential)[^\n]*\Z")
# The model must send a listing's bookmark back, and the library takes some for keys.
_PAGING = re.compile(rb"(?i)(?:page|paging|pagination|next|continuation|sync)_?token[\s\"':=]+\Z")
_BLOCK, _OVERLAP = 1 << 16, 1 << 13  # bytes; the library slows down on many findings in one text
_lock = threading.Lock()
_scanner: Scanner | None = None


def vendor_formats(
    data: bytes, state: Path | None = None, before_loading: Callable[[], None] = lambda: None
) -> list[Span]:
    """The compiled rules are kept in the gate's `state` folder, or else in the user's cache."""
    spans = []
    for offset in range(0, len(data), _BLOCK):
        block = data[offset : offset + _BLOCK + _OVERLAP]
        if _may_hold_a_token(block):
            if _scanner is None:
                before_loading()
            found = _scan(load(state), block)
            spans += [Span(offset + a, offset + b, name) for a, b, name in found]
    return spans


def _may_hold_a_token(data: bytes) -> bool:
    for match in _RUN.finditer(b" " + data.translate(_AS_KINDS)):
        run = match[1]
        if run.count(b"aA") > 3 or run.count(b"0a") + run.count(b"0A") + run.count(b"0000") > 1:
            return True
    return False


def _scan(scanner: Scanner, data: bytes) -> Iterator[Span]:
    # The library would take a BOM or NULs for another encoding, and knows no escaped line end.
    plain = b"\n" + data.replace(b"\0", b"\n").replace(b"\\n", b" \n").replace(b'\\"', b' "')
    values: dict[bytes, str] = {}
    for finding in scanner.scan(plain + b"\n"):
        name = re.sub(r"^\w+\.(?:secrets/)?|\.\d+$", "", finding.rule_id)
        start, end = finding.location["start_offset"], finding.location["end_offset"]
        if _is_secret(name, finding, plain[max(start - 80, 0) : start]):
            values.setdefault(plain[start:end], _SHARED_FORMATS.get(name, name))
    for value, name in values.items():  # it may stand again, without the words that gave it away
        start = plain.find(value)
        while start > 0:
            yield Span(start - 1, min(start - 1 + len(value), len(data)), name)
            start = plain.find(value, start + len(value))


def _is_secret(name: str, finding: Finding, before: bytes) -> bool:
    if _LEFT_OUT.search(name) or len(finding.secret) < 12 or looks.is_placeholder(finding.secret):
        return False
    if _PAGING.search(before):
        return False
    # Many formats are a vendor's name and then some digits, which a commit or a digest fits too.
    needs_a_name = looks.is_hash(finding.secret) or looks.is_plain(finding.secret)
    return not needs_a_name or _ANNOUNCES.search(before) is not None


def load(state: Path | None) -> Scanner:
    global _scanner
    with _lock:
        if _scanner is None:
            from kingfisher_sdk import Rules, Scanner

            _scanner = Scanner(Rules(cache_dir=state and state / "secret-formats"))
        return _scanner
