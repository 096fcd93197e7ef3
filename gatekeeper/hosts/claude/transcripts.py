"""What only a running conversation's transcript tells: the words before a call, and its folders."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from gatekeeper.core.events import CallProposed
from gatekeeper.hosts.reading import lines_backwards, tail, text_at, value_at

PATIENCE = 1.0  # seconds; Claude Code writes the transcript up to a tenth of a second late
_PAUSE = 0.01
_FOLDERS = "additionalWorkingDirectories"
_CHUNK = 1 << 20
_FIRST_TAIL = 256 * 1024  # only the end is read, so a long conversation costs no more


def said_before(event: CallProposed, *, wait: bool) -> str | None:
    """The text that precedes the call in its own message, if there is any."""
    path, call_id = event.transcript, event.call.id
    if not path or not call_id:
        return None
    if agent := event.agent_id:
        path = f"{path.removesuffix('.jsonl')}/subagents/agent-{agent}.jsonl"
    size = _FIRST_TAIL + 8 * len(json.dumps(event.call.args))
    deadline = time.monotonic() + PATIENCE * wait
    while (text := _search(tail(path, size), call_id)) is None and time.monotonic() < deadline:
        time.sleep(_PAUSE)
        size = max(size, 16 * _FIRST_TAIL)  # large results of its batch may have come after it
    return text or None


def added_folders(path: str) -> tuple[str, ...]:
    """Those that the conversation's last account of its environment lists, as for `--add-dir`."""
    return _folder_watch(path).read() if path else ()


class _FolderWatch:
    """Reads each part of a transcript once, however often it is asked."""

    def __init__(self, path: str) -> None:
        self.path, self.offset = path, 0
        self.folders: tuple[str, ...] = ()

    def read(self) -> tuple[str, ...]:
        flags = os.O_RDONLY | os.O_NONBLOCK
        with suppress(OSError, ValueError), open(os.open(self.path, flags), "rb") as file:
            offset = file.seek(self.offset)
            while b"\n" in (data := file.read(_CHUNK)) or len(data) == _CHUNK:
                whole = data.rfind(b"\n") + 1 or len(data)  # the last line may be half written
                self._scan(data[:whole])
                self.offset = offset = file.seek(offset + whole)
        return self.folders

    def _scan(self, data: bytes) -> None:
        for line in data.split(b"\n") if _FOLDERS.encode() in data else ():
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                entry = json.loads(line) if _FOLDERS.encode() in line else {}
                if (entry["type"], entry["attachment"]["type"]) == ("attachment", "environment"):
                    self.folders = folders_in(entry["attachment"])


def folders_in(environment: Any) -> tuple[str, ...]:
    listed = map(str, environment["snapshot"][_FOLDERS])
    return tuple(each for each in listed if each.startswith("/") and each.isprintable())


_folder_watch = lru_cache(maxsize=256)(_FolderWatch)


def _search(data: bytes, call_id: str) -> str | None:
    """None if the call is not there yet; empty if nothing was said."""
    if call_id.encode(errors="replace") not in data:
        return None
    own: Any = None
    for message in _messages_backwards(data):
        if own is not None and message.get("id") != own.get("id"):
            break
        for block in reversed(message["content"]):
            if not isinstance(block, dict):
                continue
            if block.get("type") == "tool_use" and block.get("id") == call_id:
                own = message
            elif own is not None and isinstance(text := block.get("text"), str) and text.strip():
                return text
    return None if own is None else ""


def _messages_backwards(data: bytes) -> Iterator[dict[str, Any]]:
    for entry in lines_backwards(data, b'"assistant"'):
        content = value_at(entry, "message", "content")
        if text_at(entry, "type") == "assistant" and isinstance(content, list):
            yield entry["message"]
