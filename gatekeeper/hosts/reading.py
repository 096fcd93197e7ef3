"""Reads the hosts' own files. One that is missing or malformed counts as empty."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gatekeeper.policy.files import Files


def read_settings(files: Files, path: str) -> dict[str, Any]:
    try:
        settings = json.loads(files.read(path))
    except (OSError, ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def json_files(files: Files, folder: str) -> list[str]:
    with suppress(OSError):
        return [f"{folder}/{name}" for name in files.names(folder) if name.endswith(".json")]
    return []


def tail(path: str, size: int) -> bytes:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
            return file.read(size)
    except (OSError, ValueError):
        return b""


def lines_backwards(data: bytes, clue: bytes) -> Iterator[Any]:
    """The lines of JSON that hold `clue`. The first may be cut, and the last half written."""
    end = len(data)
    while (found := data.rfind(clue, 0, end)) >= 0:
        start, stop = data.rfind(b"\n", 0, found) + 1, data.find(b"\n", found)
        end = start
        with suppress(ValueError, RecursionError):
            yield json.loads(data[start : stop if stop >= 0 else None])


def value_at(row: object, *keys: str) -> Any:
    for key in keys:
        row = row.get(key) if isinstance(row, dict) else None
    return row


def text_at(row: object, *keys: str) -> str:
    return value if isinstance(value := value_at(row, *keys), str) else ""
