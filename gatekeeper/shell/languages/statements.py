"""SQL as text: its statements, and which of them only read or lose data."""

from __future__ import annotations

import re
from collections.abc import Iterator

TEXT_AND_COMMENTS = re.compile(
    r"""'(?:[^'\\]|\\.)*+'?|"[^"]*+"?|--[^\n]*+|/\*(?!!)(?:[^*]|\*(?!/))*+(?:\*/)?""", re.DOTALL
)
_EXECUTES = re.compile(r"\bexec(?:ute)?\s++(?:immediate\s++|format)?\(?'([^']*+)'")
_DESTROYS = re.compile(
    r"\bdrop\s+(?:database|schema|table|keyspace|owned|user|role|tablespace|column|partition"
    r"|measurement|series|warehouse|stage|constraint\s.{0,99}cascade)\b"
    r"|(?:^|\bbegin\s+)truncate\b|\bdetach\s+delete\b|^flush(?:all|db)\b"
    r"|^alter\s+table(?=\s++\S++\s++drop\s++(?!primary)\S++$)"
)
_CHANGES_ROWS = re.compile(
    r"(?:^|[()]\s*+)(?:delete\s++(?:\w++\s++)?from|update\s++(?:\S++\s++){1,3}set(?=[^=]{0,200}=))\b"
)
_SOME_ROWS = re.compile(r"\b(?:where\s++(?!(?:1\s*=\s*1|true|1)\s*$)|limit\b)|^[^(]{0,300}\bjoin\b")
_READS = re.compile(r"(?:select|with|show|describe|desc|explain|values|table|from|summarize)\b")
_READING_PRAGMA = re.compile(
    r"pragma\s+(?:\w+_(?:x?info|list|check)\b[^=]*|(?!optimize|wal_|incr)\w+)"
)
_WRITES = re.compile(
    r"\b(?:insert|update|delete|merge|into|create|writefile|load_extension|edit)\b"
)


def split(text: str) -> Iterator[str]:
    """The statements in lower case, with no comments, and with `x` for each quoted text."""
    text = text.lower()
    # Databases differ on whether a backslash escapes a quote, so both readings are judged.
    for reading in dict.fromkeys((text, text.replace("\\", "/"), *_EXECUTES.findall(text))):
        yield from filter(None, map(str.strip, TEXT_AND_COMMENTS.sub(_blank, reading).split(";")))


def only_reads(statement: str) -> bool:
    reads = _READS.match(statement) and not _WRITES.search(statement)
    return bool(reads or _READING_PRAGMA.fullmatch(statement))


def loss(statement: str) -> str | None:
    """How a statement loses data, if it does."""
    if only_reads(statement):
        return None
    if match := _DESTROYS.search(statement):
        return " ".join(match[0].upper().split()[:2])
    if _CHANGES_ROWS.search(statement) and not _SOME_ROWS.search(statement):
        return "it changes every row"
    return None


def _blank(match: re.Match[str]) -> str:
    return "x" if match[0][0] in "'\"" else " "
