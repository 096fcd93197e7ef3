"""What a host's settings files say of the gate, as seen from the working folder."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field
from functools import cached_property

from gatekeeper.host import DEFAULT_HOST, HOSTS
from gatekeeper.hosts.installation import Installation, Json, SettingsError, installation_of
from gatekeeper.hosts.registered import HookEntry, entry_of, handlers_in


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
        words += ["--host", self.installation.host] * (self.installation.host != DEFAULT_HOST)
        words += ["--scope", scope] * (scope in ("managed", "project"))
        if scope != "local" and path == self.installation.of(scope).path:
            return f"Run `{shlex.join(words)}`."
        words += ["--policy", self.policy] if self.policy else []
        return f"Remove the gate's hooks from {path}, and run `{shlex.join(words)}`."


def read_registrations(kind: type[Installation]) -> list[Registration]:
    return [*map(read_registration, kind.loaded_here())]


def hosts_with_hooks() -> list[str]:
    """Those with a file that has our hooks, or that may have and cannot be read."""

    def has_hooks(kind: type[Installation]) -> bool:
        files = map(read_registration, [*kind.loaded_here(), kind.of("project")])
        return any(e.entries or (e.problem and kind.host == DEFAULT_HOST) for e in files)

    return [host for host in HOSTS if has_hooks(installation_of(host))]


def read_registration(installation: Installation) -> Registration:
    try:
        return Registration(installation, installation.read() or {})
    except SettingsError as error:
        return Registration(installation, problem=str(error))
    except OSError as error:
        return Registration(installation, problem=f"{installation.path}: {error.strerror}")
