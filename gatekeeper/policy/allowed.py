"""Edits the file of `gatekeeper allow`, one line for each exception. What else is in it stays."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from gatekeeper.folders import StateError, replace_file
from gatekeeper.policy.problems import PolicyError
from gatekeeper.policy.shapes import Entry
from gatekeeper.policy.sources import read_policy

_HEADING = "# `gatekeeper allow` adds to this file. You can edit it too.\nversion: 1\nexceptions:\n"


class _OneLine(yaml.SafeDumper):
    """Text that is not printable goes in double quotes, where a line break is an escape."""

    def choose_scalar_style(self) -> str:
        text: str = getattr(self.event, "value", "")
        return str(super().choose_scalar_style()) if text.isprintable() else '"'


def as_line(exception: Mapping[str, Any]) -> str:
    options: dict[str, Any] = {"default_flow_style": True, "allow_unicode": True, "width": math.inf}
    return str(yaml.dump(dict(exception), Dumper=_OneLine, sort_keys=False, **options)).strip()


class AllowedFile:
    """Raises PolicyError if the file is broken, or would be."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.original = Path(path).read_bytes() if os.path.exists(path) else None
        data = _HEADING.encode() if self.original is None else self.original
        self.entries = self._read(data)
        self.text = data.decode(json.detect_encoding(data))

    def add(self, exceptions: Sequence[Mapping[str, Any]]) -> None:
        lines = self.text.splitlines()
        last = lines[self.entries[-1].at.line - 1] if self.entries else "  -"
        indent = last[: len(last) - len(last.lstrip())]
        added = [f"{indent}- {as_line(each)}" for each in exceptions]
        self._save([*lines, *added], len(self.entries) + len(added))

    def remove(self, unwanted: Sequence[Entry]) -> None:
        """An entry that was written by hand goes on for as long as its lines are indented."""
        lines = self.text.splitlines()
        for entry in sorted(unwanted, key=lambda each: each.at, reverse=True):
            start = end = entry.at.line - 1
            deeper = " " * (len(lines[start]) - len(lines[start].lstrip()) + 1)
            while end + 1 < len(lines) and lines[end + 1].startswith(deeper):
                end += 1
            del lines[start : end + 1]
        self._save(lines, len(self.entries) - len(unwanted))

    def restore(self) -> None:
        if self.original is None:
            os.unlink(self.path)
        else:
            replace_file(Path(self.path), self.original)

    def _save(self, lines: list[str], count: int) -> None:
        text = "\n".join([*lines, ""])
        try:
            is_right = len(self._read(text.encode(errors="backslashreplace"))) == count
        except PolicyError as error:
            raise StateError(self._by_hand(error.problems[0].text)) from None
        if not is_right:
            raise StateError(self._by_hand("it is not one list at the file's end"))
        replace_file(Path(self.path), text.encode(), 0o600)

    def _by_hand(self, cause: str) -> str:
        return f"`exceptions` in {self.path} cannot be changed ({cause}). Edit it by hand"

    def _read(self, data: bytes) -> list[Entry]:
        policy, report = read_policy(data, self.path)
        if errors := [each for each in report.problems if not each.warning]:
            raise PolicyError(errors)
        return list(policy.get("exceptions") or ())
