"""The scripts on disk that a command runs. The caller says which of them are trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from gatekeeper.shell.limits import (
    MAX_SCRIPT_DEPTH,
    MAX_SCRIPT_LENGTH,
    MAX_SCRIPTS,
    MAX_TRUSTED_COMMANDS,
    MAX_TRUSTED_LENGTH,
    Allowance,
    check_depth,
)
from gatekeeper.shell.secrecy import is_env_file
from gatekeeper.shell.values import HOLE


class ScriptText(NamedTuple):
    text: str
    is_trusted: bool = False  # it is not judged, and is read only for the scripts that it runs


ReadScript: TypeAlias = Callable[[str], ScriptText | None]  # from an absolute path


class ScriptFiles:
    def __init__(self, read: ReadScript | None) -> None:
        # By trust. They are not the line's, so that a long script is no question.
        self.allowances = {False: Allowance(), True: Allowance()}
        self.allowances[True].commands = MAX_TRUSTED_COMMANDS
        self.open: list[tuple[str, str]] = []  # each path, and the task in it; outermost first
        self.words: tuple[str, ...] = ()  # the arguments of the innermost
        self._read = read
        self._found: dict[str, ScriptText] = {}
        self._asked: set[str] = set()
        self._depth = 0

    def read(self, path: str, *, trusted_too: bool = False) -> str | None:
        """The text to judge, as far as the limits reach."""
        if self._read is None or len(self.open) >= MAX_SCRIPT_DEPTH or HOLE in path:
            return None
        if is_env_file(path) or path.endswith(".env"):
            return None  # its values must not find their way into acts
        if path not in self._asked and len(self._found) < MAX_SCRIPTS:
            self._asked.add(path)
            if found := self._read(path):
                self._found[path] = found._replace(text=_cleaned(found.text))
        text, is_trusted = self._found.get(path, ScriptText(""))
        if is_trusted and (not trusted_too or len(text) > MAX_TRUSTED_LENGTH):
            return None
        return text or None

    def is_trusted(self, path: str) -> bool:
        return path in self._found and self._found[path].is_trusted

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Bounds a file that includes itself, be it on disk or written by the line."""
        self._depth += 1
        try:
            check_depth(self._depth)
            yield
        finally:
            self._depth -= 1


def _cleaned(text: str) -> str:
    if len(text) > MAX_SCRIPT_LENGTH:
        text = text[: text.rfind("\n", 0, MAX_SCRIPT_LENGTH) + 1]
    if HOLE in text.partition("\n")[0][:200]:
        return ""  # a compiled program
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace(HOLE, "")
