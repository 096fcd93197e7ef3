"""Gives each act its `line`: the command that leads to it, with all that sets its meaning.

`cd api && DB=test npx prisma migrate reset` is one line, wherever in a longer one it stands.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gatekeeper.core.acts import Act, PathRoots
from gatekeeper.shell.values import HOLE, Scope, Value, Values

_MOST_PARTS = 16  # variables, or files that were sourced
_LONGEST = 2000
_SETTING = ("source", ".", "eval")  # they can set variables that the line does not show


class Lines:
    def __init__(self, acts: list[Act], place: PathRoots) -> None:
        self.acts, self.root = acts, place.project[0] if place.project else None
        self.sourced: list[str] = []
        self.outer: tuple[Sequence[Value], Scope] | None = None  # it stands for all that it runs

    @contextmanager
    def command(self, words: Sequence[Value], scope: Scope, stdin: Values) -> Iterator[None]:
        if self.outer:
            yield
            return
        start, line = len(self.acts), "" if stdin else self._spelt(words, scope)
        self.outer = words, scope
        try:
            yield
        finally:
            self.outer = None
        if words[0].text in _SETTING or (words[0].text == "export" and HOLE in _joined(words)):
            self.sourced.append(_joined(words))
        if line:
            self.acts[start:] = [act._replace(line=line) for act in self.acts[start:]]

    def way_to(self, program: str, scope: Scope) -> list[str]:
        """What may choose the server of a program that runs now, besides its own words."""
        if self.outer is None:
            return self.sourced
        (words, outside), found = self.outer, list(self.sourced)
        texts = [each.text for each in words]
        wrappers = texts[: texts.index(program)] if program in texts else texts[:1]
        found += (each for each in wrappers if not each.startswith("-") or "=" in each)
        variables = outside.variables.items() if scope.site else ()  # such as DOCKER_HOST
        return found + [f"{name}={_joined(each)}" for name, each in variables if name.isupper()]

    def _spelt(self, words: Sequence[Value], scope: Scope) -> str:
        folder, *others = scope.folders
        variables = scope.variables
        if others or max(len(variables), len(self.sourced)) > _MOST_PARTS:
            return ""
        if any(len(each) != 1 or len(each[0].text) > _LONGEST for each in variables.values()):
            return ""
        steps = [f"cd {shlex.quote(folder.removeprefix(f'{self.root}/'))}"] * (folder != self.root)
        settings = (f"{name}={_joined(each)} " for name, each in sorted(variables.items()))
        line = " && ".join([*steps, *self.sourced, "".join(settings) + _joined(words)])
        return "" if HOLE in line or len(line) > _LONGEST else line


def _joined(words: Sequence[Value]) -> str:
    return " ".join(each.text if each.glob else shlex.quote(each.text) for each in words)
