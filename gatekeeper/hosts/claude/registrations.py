"""What Claude Code's settings files say of the gate, as seen from the working folder."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gatekeeper.folders import data_folder
from gatekeeper.hosts.claude.events import PRE_TOOL_USE
from gatekeeper.hosts.claude.installation import (
    LAUNCHER,
    Installation,
    Json,
    SettingsError,
    is_ours,
)

_BY_PRECEDENCE = ("managed", "local", "project", "user")


@dataclass
class Registration:
    """One settings file."""

    installation: Installation
    values: Json = field(default_factory=dict)
    problem: str = ""  # why it cannot be read

    @cached_property
    def handlers(self) -> dict[str, list[Json]]:
        """Ours, by event. One under a matcher is left out, since it misses some calls."""
        found: dict[str, list[Json]] = {}
        for event, groups in self.values.get("hooks", {}).items():
            for group in groups if isinstance(groups, list) else ():
                if isinstance(group, dict) and group.get("matcher") in (None, "", "*"):
                    listed = group["hooks"] if isinstance(group.get("hooks"), list) else []
                    for handler in filter(is_ours, listed):
                        found.setdefault(event, []).append(handler)
        return found

    @property
    def _sample(self) -> tuple[str, list[str]]:
        event = PRE_TOOL_USE if PRE_TOOL_USE in self.handlers else next(iter(self.handlers))
        return event, command_of(self.handlers[event][0])

    @property
    def policy(self) -> str | None:
        """The hooks' --policy, which follows the event's name."""
        event, command = self._sample
        return command[-1] if command[-2] == event else None

    @property
    def is_portable(self) -> bool:
        """Whether each person's launcher says where the client is."""
        return _client_in(self._sample[1]) is None

    @property
    def client(self) -> tuple[str, Path] | None:
        """The interpreter and the client's folder. None if the first hook is yet to set them up."""
        if not self.is_portable:
            return _client_in(self._sample[1])
        with suppress(OSError, ValueError):
            return _client_in(shlex.split(os.fsdecode((data_folder() / LAUNCHER).read_bytes())))
        return None

    @property
    def reinstall(self) -> str:
        """The command that writes these hooks afresh."""
        scope = self.installation.scope
        words = ["sudo"] * (scope == "managed") + ["gatekeeper", "install"]
        words += ["--scope", scope] * (scope in ("managed", "project"))
        return shlex.join(words + (["--policy", self.policy] if self.policy else []))


def command_of(handler: Json) -> list[str]:
    return [str(word) for word in (handler.get("command"), *handler["args"])]


def _client_in(words: list[str]) -> tuple[str, Path] | None:
    """From `PYTHON -I -S -c BOOT FOLDER`, wherever that stands among the words."""
    for index, word in enumerate(words[:-1]):
        if index >= 4 and "import gatekeeper_client" in word:
            return words[index - 4], Path(words[index + 1])
    return None


def read_registrations() -> list[Registration]:
    """Every settings file, the one whose values win first."""
    managed, *others = map(Installation.of, _BY_PRECEDENCE)
    parts = sorted(managed.path.with_suffix(".d").glob("*.json"), reverse=True)
    # In the home folder the project's file is the user's, and the later name stays.
    distinct = {os.path.realpath(each.path): each for each in others}
    files = [*(Installation("managed", part) for part in parts), managed, *distinct.values()]
    return [_read(installation) for installation in files]


def _read(installation: Installation) -> Registration:
    try:
        return Registration(installation, installation.read() or {})
    except SettingsError as error:
        return Registration(installation, problem=str(error))
    except OSError as error:
        return Registration(installation, problem=f"{installation.path}: {error.strerror}")
