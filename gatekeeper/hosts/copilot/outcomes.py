"""How a call ended, from the text of Copilot's events and from its log of the conversation."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.events import Failed, Lost, Outcome, Skipped
from gatekeeper.folders import replace_file
from gatekeeper.hosts.adapter import Ending
from gatekeeper.hosts.following import OpenCall, digest_of
from gatekeeper.hosts.reading import lines_backwards, tail, text_at, value_at

EXIT_STATUS = re.compile(r"completed with exit code [1-9]\d*>\Z")
_LOG_DELAY = 0.6  # seconds; Copilot writes its log a few tenths of a second late
_LOG_TAIL = 4 << 20
_LARGEST_SAVED = 32 << 20
_LARGEST_INLINE = 20_000  # characters
_SAVED = re.compile(
    r"Output too large to read at once \([^)]*\)\. Saved to: "
    r"(/.*/\d+-copilot-tool-output-[\w-]+\.txt)"
)
_NEVER_RAN = re.compile(r"Tool '[^']*' does not exist|Denied by |The user (rejected|denied)")
_STOPPED = re.compile(r"(?i)(?!MCP server ).*\b(abort|cancell?|interrupt)ed\b")


def failure(error: str, code: str = "") -> Outcome:
    if code in ("denied", "rejected") or _NEVER_RAN.match(error):
        return Skipped()
    return Lost(error) if _STOPPED.match(error[:200]) else Failed(error)


def logged_ending(call: OpenCall, *, wait: bool = False) -> Ending | None:
    deadline = time.monotonic() + _LOG_DELAY * (wait and os.path.exists(call.transcript))
    while (ending := _search_log(call)) is None and time.monotonic() < deadline:
        time.sleep(_LOG_DELAY / 10)
    return ending


def _search_log(call: OpenCall) -> Ending | None:
    """Its own start is the first with its arguments since the batch before it."""
    ends, own = {}, None
    for row in lines_backwards(tail(call.transcript, _LOG_TAIL), b'"tool.execution_'):
        kind, data = text_at(row, "type"), value_at(row, "data")
        if text_at(row, "timestamp") <= call.after:
            break
        if kind == "tool.execution_complete":
            ends[text_at(data, "toolCallId")] = data
        elif digest_of(text_at(data, "toolName"), value_at(data, "arguments")) == call.proposed:
            own = data
    if own is None or (end := ends.get(text_at(own, "toolCallId"))) is None:
        return None
    error = (text_at(end, "error", key) for key in ("message", "code"))
    return Signal.RESULT if value_at(end, "success") else (own["arguments"], failure(*error))


def texts_of(text: str) -> list[str]:
    """Copilot joins an MCP result's blocks, and its structured content, into one text."""
    found: list[str] = []
    rest = text.strip()
    with suppress(ValueError, RecursionError):
        while rest and len(found) < 1000:
            end = json.JSONDecoder().raw_decode(rest)[1]
            found.append(rest[:end])
            rest = rest[end:].lstrip()
    return [text] if rest or not found else found


class SavedOutput:
    """A result too large to show, which Copilot put in a file before the hook ran."""

    def __init__(self, path: str) -> None:
        self.path = path

    @classmethod
    def named_by(cls, text: str, env: Mapping[str, str]) -> SavedOutput | None:
        """A server can write such a notice too, so only Copilot's own kind of file counts."""
        if (notice := _SAVED.match(text)) is None or "\0" in notice[1]:
            return None
        name = os.path.basename(notice[1])
        own = os.path.realpath(env.get("TMPDIR") or "/tmp")
        return cls(notice[1]) if os.path.realpath(notice[1]) == f"{own}/{name}" else None

    def read(self) -> str | None:
        with suppress(OSError, ValueError):
            if os.path.getsize(self.path) <= _LARGEST_SAVED:
                return Path(self.path).read_text(encoding="utf-8")
        return None

    def replace(self, text: str) -> str:
        """The model can read the file, so it must hold no more than the model may."""
        Path(self.path).unlink(missing_ok=True)  # first, in case the disk has no room
        replace_file(Path(self.path), text.encode(errors="backslashreplace"), 0o600)
        return text if len(text) <= _LARGEST_INLINE else self.notice

    @property
    def notice(self) -> str:
        return f"The result is too large to show. It is in {self.path}"
