"""The scripts on disk that a command runs. The caller says which of them are to be judged."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from gatekeeper.shell.limits import (
    MAX_SCRIPT_DEPTH,
    MAX_SCRIPT_LENGTH,
    MAX_SCRIPTS,
    Allowance,
    check_depth,
)
from gatekeeper.shell.values import HOLE

# From an absolute path to its text, or to None if the file is trusted or cannot be read.
ReadScript: TypeAlias = Callable[[str], str | None]


class ScriptFiles:
    def __init__(self, read: ReadScript | None) -> None:
        self.allowance = Allowance()  # their own, so that a long script is no question
        self.open: list[str] = []  # those being judged, outermost first
        self.words: tuple[str, ...] = ()  # the arguments of the innermost
        self._read = read
        self._texts: dict[str, str | None] = {}
        self._depth = 0

    def read(self, path: str) -> str | None:
        """The text to judge, as far as the limits reach."""
        if self._read is None or len(self.open) >= MAX_SCRIPT_DEPTH or HOLE in path:
            return None
        if path not in self._texts:
            found = sum(text is not None for text in self._texts.values())
            text = self._read(path) if found < MAX_SCRIPTS and len(self._texts) < 500 else None
            self._texts[path] = text and _cleaned(text)
        return self._texts[path]

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Bounds a file that includes itself, be it on disk or written by the line."""
        self._depth += 1
        try:
            check_depth(self._depth)
            yield
        finally:
            self._depth -= 1


def _cleaned(text: str) -> str | None:
    if len(text) > MAX_SCRIPT_LENGTH:
        text = text[: text.rfind("\n", 0, MAX_SCRIPT_LENGTH) + 1]
    if HOLE in text.partition("\n")[0][:200]:
        return None  # a compiled program
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace(HOLE, "")
