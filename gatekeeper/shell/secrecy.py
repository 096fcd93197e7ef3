"""Secrets that a line uses without showing them, as in `KEY=$(grep KEY .env) npm test`.

A read that fills a variable shows no more than `source .env` does. It is hidden until the value
goes to a command that may print it, store it or send it away.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from gatekeeper.core.acts import UNRESOLVED, Act
from gatekeeper.shell.values import Value, Values

_HIDDEN = "hidden "  # an origin, followed by the number of the read
_ENV_FILE = re.compile(r"\.env([.-][\w.-]+)?|\.dev\.vars")
_PUBLIC_FILE = re.compile("example|sample|template|dist|defaults")


class Secrecy:
    def __init__(self, acts: list[Act]) -> None:
        self._acts = acts
        self._hidden: dict[str, Act] = {}  # each read as it was, by its origin

    def hide(self, start: int, values: Values) -> Values:
        """Hide the reads from `start` on, and mark the values that came of them."""
        added = range(start, len(self._acts))
        if not all(_only_takes_in(self._acts[at]) for at in added):
            return values
        origins = set()
        for at in added:
            act = self._acts[at]
            if act.effect == "read" and (act.path or "secret" in act.tags):
                origins.add(origin := f"{_HIDDEN}{at}")
                self._hidden.setdefault(origin, act)
                self._acts[at] = act._replace(tags=act.tags - {"secret"} | {"keys-only"})
        return tuple(value._replace(origins=value.origins | origins) for value in values)

    def show(self, values: Iterable[Value]) -> None:
        for value in values if self._hidden else ():
            self._restore(value.origins & self._hidden.keys())

    def show_all(self) -> None:
        self._restore(list(self._hidden))

    def follow(self, given: Sequence[Value], start: int) -> None:
        """Show what a command was given, unless its acts, from `start` on, only use it."""
        if self._hidden:
            acts = self._acts[start:]
            if not (any(act.effect in ("execute", "fetch") for act in acts) and _stay_here(acts)):
                self.show(given)

    def _restore(self, origins: Iterable[str]) -> None:
        for origin in origins:
            self._acts[int(origin.removeprefix(_HIDDEN))] = self._hidden.pop(origin)


def is_env_file(path: str) -> bool:
    """Whether the file is a place for secrets, so that reading it is guarded in its turn."""
    name = os.path.basename(path)
    return _ENV_FILE.fullmatch(name) is not None and not _PUBLIC_FILE.search(name)


def _only_takes_in(act: Act) -> bool:
    return act.effect in ("read", "fetch")


def _stay_here(acts: list[Act]) -> bool:
    return all(
        "loopback" in act.tags
        or not (
            act.host or act.effect == "send" or (act.effect == "fetch" and UNRESOLVED in act.tags)
        )
        for act in acts
    )
