"""Asks git about a repository, without running any program that the repository configures.

No question takes a lock or reaches a remote, and all of one call's questions share a deadline.
"""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from functools import cached_property

from gatekeeper.core.paths import ancestors

SECONDS = 3.0  # for all that one call asks

_SETTINGS = ("core.fsmonitor=", "core.hooksPath=/dev/null", "core.untrackedCache=false")
_FILTER_OFF = ("clean=", "smudge=", "process=", "required=false")
_KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_ALLOW_PROTOCOL": "",  # a partial clone would fetch what it lacks
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


class NoAnswer(Exception):
    """There is no repository, or git failed or took too long."""


def work_tree(path: str) -> str | None:
    """The innermost folder at or above `path` that has a `.git`."""
    return next((each for each in ancestors(path) if os.path.lexists(f"{each}/.git")), None) or None


def environment() -> dict[str, str]:
    """The gate's variables, without those that would lead git to another repository or program."""
    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _KEPT_VARIABLES}
    folders = env.get("PATH", os.defpath).split(os.pathsep)
    return env | {"PATH": os.pathsep.join(filter(os.path.isabs, folders))}


class Git:
    """Git, as run in `folder`. Every method may raise `NoAnswer`."""

    def __init__(self, folder: str, deadline: float | None = None) -> None:
        self.folder = folder
        self.deadline = deadline or time.monotonic() + SECONDS

    @cached_property
    def settings(self) -> dict[str, list[str]]:
        """Each key of the configuration, with its values."""
        found: dict[str, list[str]] = {}
        for entry in self._run(["config", "--list", "-z"]).split("\0")[:-1]:
            key, has_value, value = entry.partition("\n")
            found.setdefault(key, []).append(value if has_value else "true")
        return found

    def setting(self, key: str) -> str:
        return self.settings.get(key, [""])[-1]

    def is_on(self, key: str) -> bool:
        return self.setting(key).lower() not in ("", "false", "no", "off", "0")

    def ask(self, *words: str, stdin: str = "", ok: tuple[int, ...] = (0,)) -> str:
        """For a command that reads no file of the working tree."""
        return self._run(list(words), stdin, ok)

    def ask_as_if_new(self, *words: str) -> str:
        """As if `git init` had just run in the folder, which stays as it is."""
        try:
            with tempfile.TemporaryDirectory() as empty:
                self._run(["init", "--quiet", "--bare", "--template=", empty])
                return self._run([f"--git-dir={empty}", "--work-tree=.", *words])
        except OSError as error:
            raise NoAnswer(type(error).__name__) from None

    def compare(self, *words: str) -> str:
        """For a command that reads the working tree, where git would run the files' filters."""
        filters = {key.rpartition(".")[0] for key in self.settings if key.startswith("filter.")}
        if any("=" in name for name in filters):
            raise NoAnswer("a filter cannot be turned off")
        off = [
            word for name in filters for each in _FILTER_OFF for word in ("-c", f"{name}.{each}")
        ]
        return self._run([*off, *words])

    def _run(self, words: list[str], stdin: str = "", ok: tuple[int, ...] = (0,)) -> str:
        settings = [word for each in _SETTINGS for word in ("-c", each)]
        try:
            done = subprocess.run(
                ["git", "-C", self.folder, "--no-pager", *settings, *words],
                input=os.fsencode(stdin),
                capture_output=True,
                env=environment() | _VARIABLES,
                timeout=self.deadline - time.monotonic(),
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise NoAnswer(type(error).__name__) from None
        if done.returncode not in ok:
            raise NoAnswer(os.fsdecode(done.stderr).strip())
        return os.fsdecode(done.stdout)
