"""What Claude Code's settings files say of the gate, as seen from the working folder."""

from __future__ import annotations

import os
import shlex
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gatekeeper.hosts.claude.installation import Installation, Json, SettingsError
from gatekeeper.hosts.claude.registered import HookEntry, entry_of, handlers_in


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
        for event, group, handler in handlers_in(self.values):
            if entry_of(handler) and group.get("matcher") in (None, "", "*"):
                found.setdefault(event, []).append(handler)
        return found

    @cached_property
    def entries(self) -> list[HookEntry]:
        found = (entry_of(handler) for _, _, handler in handlers_in(self.values))
        return list(dict.fromkeys(filter(None, found)))

    @property
    def policy(self) -> str | None:
        return self.entries[0].policy

    @property
    def is_old(self) -> bool:
        return any(entry.is_old for entry in self.entries)

    @property
    def repair(self) -> str:
        """How to write these hooks afresh. `install` keeps their policy."""
        scope, path = self.installation.scope, self.installation.path
        words = ["sudo"] * (scope == "managed") + ["gatekeeper", "install"]
        words += ["--scope", scope] * (scope in ("managed", "project"))
        if scope != "local" and path == Installation.of(scope).path:
            return f"Run `{shlex.join(words)}`."
        words += ["--policy", self.policy] if self.policy else []
        return f"Remove the gate's hooks from {path}, and run `{shlex.join(words)}`."


def read_registrations() -> list[Registration]:
    """Every file that Claude Code reads if it starts here, the one whose values win first."""
    managed, local, user = map(Installation.of, ("managed", "local", "user"))
    parts = sorted(managed.path.with_suffix(".d").glob("*.json"), reverse=True)
    here = Path.cwd() / local.path.parent.name
    others = [Installation("local", here / local.path.name), local]
    others += [Installation("project", here / user.path.name), user]
    # In the home folder the project's file is the user's, and the later name stays.
    distinct = {os.path.realpath(each.path): each for each in others}
    files = [*(Installation("managed", part) for part in parts), managed, *distinct.values()]
    return [*map(read_registration, files)]


def read_registration(installation: Installation) -> Registration:
    try:
        return Registration(installation, installation.read() or {})
    except SettingsError as error:
        return Registration(installation, problem=str(error))
    except OSError as error:
        return Registration(installation, problem=f"{installation.path}: {error.strerror}")
