"""Secrets that a line uses without showing them, as in `export $(cat .env)`.

Such a read counts in full if the line may show it after all: by a trace, by a copy that is sent
aside, or by listing the environment.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from gatekeeper.core.acts import Act
from gatekeeper.shell.limits import Allowance
from gatekeeper.shell.vocabulary import COMMANDS

_ENV_FILE = re.compile(r"\.env([.-][\w.-]+)?|\.dev\.vars")
_PUBLIC_FILE = re.compile("example|sample|template|dist|defaults")


class Secrecy:
    def __init__(self, acts: list[Act], allowance: Allowance) -> None:
        self.tracing = False  # the shell prints what it runs, as after `set -x`
        self._acts = acts
        self._allowance = allowance
        self._aside = 0  # how many acts there were when output last left its pipe
        self._loaded: list[Act] = []  # the reads that filled the environment

    def sent_aside(self) -> None:
        """Note output that goes to the terminal or another descriptor, and not down the pipe."""
        self._aside = len(self._acts)

    def hide(self, start: int, change: Callable[[frozenset[str]], frozenset[str]]) -> None:
        """Change the tags of the acts from `start` on, if what they read has gone nowhere else."""
        acts = self._acts[start:]
        self._allowance.spend(text=10 * len(acts))
        copied = self._aside > start or any(act.effect in ("write", "send") for act in acts)
        options = (f"{''.join(act.command[:1])}@{flag}" for act in acts for flag in act.flags)
        if not (copied or self.tracing or any(COMMANDS.has("prints_aside", o) for o in options)):
            self._acts[start:] = [act._replace(tags=change(act.tags)) for act in acts]

    def load(self, start: int) -> None:
        """The reads from `start` on go into the environment."""
        self._loaded += (act for act in self._acts[start:] if act.effect == "read" and act.path)
        self.hide(start, lambda tags: tags | {"keys-only"})

    def show_environment(self) -> None:
        self._acts += self._loaded
        self._loaded.clear()


def is_env_file(path: str) -> bool:
    """Whether the file is a place for secrets, so that reading it is guarded in its turn."""
    name = os.path.basename(path)
    return _ENV_FILE.fullmatch(name) is not None and not _PUBLIC_FILE.search(name)
