"""Registers the gate in a host's settings file, and takes it out again."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self

from gatekeeper.daemon.wire import NEEDS_MANAGED_POLICY
from gatekeeper.facts import project
from gatekeeper.folders import StateError, data_folder, home_of, replace_file
from gatekeeper.hosts.launcher import copy_client, hook_command
from gatekeeper.hosts.registered import HookEntry, entry_of
from gatekeeper.policy.files import Files

Json = dict[str, Any]

SCOPES = ("user", "project", "managed")
TIMEOUT = 120  # seconds; above all of the client's own deadlines together


class SettingsError(StateError):
    """The settings file cannot be changed safely. It has been left as it was."""


@dataclass(frozen=True)
class Installation:
    """One settings file. Each host's folder has a subclass, named INSTALLATION."""

    host: ClassVar[str]
    events: ClassVar[tuple[str, ...]]
    before_a_call: ClassVar[tuple[str, ...]] = ("PreToolUse",)
    managed_folder: ClassVar[str]
    sections: ClassVar[tuple[str, ...]] = ()  # that it adds to, beside the hooks; `a.b` is a list

    scope: str  # user, project or managed
    path: Path

    @classmethod
    def files(cls, home: str, root: str) -> Mapping[str, str]:
        """Each scope's."""
        raise NotImplementedError

    @classmethod
    def of(cls, scope: str) -> Self:
        """The installation of `scope`, as seen from the working folder."""
        home = home_of(os.environ)
        root = project.repository(os.getcwd(), home, Files())
        return cls(scope, Path(cls.files(home, root)[scope]))

    @classmethod
    def loaded_here(cls) -> list[Installation]:
        """Every file that the host reads if it starts here, the one whose values win first."""
        files = map(cls.of, ("managed", "project", "user"))
        return list({each.path: each for each in files}.values())

    @property
    def root(self) -> Path:
        """The project of a project's file."""
        return self.path.parents[1]

    @property
    def client_folder(self) -> Path:
        shared = Path(self.managed_folder) / "gatekeeper"
        return shared if self.scope == "managed" else data_folder()

    def command(self, event: str, entry: HookEntry, *first: str) -> str:
        arguments = [event, entry.policy or "", self.host]
        arguments += [NEEDS_MANAGED_POLICY] * entry.needs_managed_policy
        status = 2 if event in self.before_a_call else int(event == "UserPromptSubmit")
        return hook_command(arguments, self.scope, self.client_folder, first, status)

    def handler(self, event: str, entry: HookEntry) -> Json:
        raise NotImplementedError

    def group(self, handler: Json) -> Json:
        return {"hooks": [handler]}

    def weakness(self, handler: Json) -> str:
        """What lets a call get past this handler of an event before a call, if anything."""
        is_weak = handler.get("onFailure") != "block" or handler.get("async")
        return "lacks `onFailure: block` or is `async`" if is_weak else ""

    def warnings(self) -> list[str]:
        """What the user must know once the hooks are in the file."""
        return []

    def add_more(self, values: Json) -> None:
        """Add what the file needs beside the hooks."""

    def remove_more(self, values: Json, original: Json) -> None:
        """Take that out again, unless it was the user's own."""

    @property
    def _containers(self) -> tuple[str, ...]:
        return ("hooks", *self.sections, *(f"hooks.{event}" for event in self.events))

    def install(self, entry: HookEntry) -> bool:
        """Returns whether the settings changed."""
        before = self.read()
        after = without_gate(before)
        copy_client(self.client_folder)
        if after == (before or {}):
            self._keep_original(None if before is None else self.path.read_bytes())
        for event in self.events:
            groups = after.setdefault("hooks", {}).setdefault(event, [])
            group = self.group(self.handler(event, entry))
            old = (before or {}).get("hooks", {}).get(event, [])
            groups.insert(old.index(group) if group in old else len(groups), group)
        self.add_more(after)
        if after != before:
            self._write(after)
        return after != before

    def uninstall(self) -> bool:
        """Remove what `install` added, and no more. Returns whether it was installed."""
        before = self.read()
        if before is None or (after := without_gate(before)) == before:
            return False
        original = self._original()
        self.remove_more(after, theirs := _parsed(original))
        for name in reversed(self._containers):
            parent, _, key = name.rpartition(".")
            holder = after.get(parent, {}) if parent else after
            if _at(theirs, name) is _ABSENT and holder.get(key) in ([], {}):
                del holder[key]
        if after != theirs:
            self._write(after)
        elif original is not None:
            replace_file(self.path, original)
        else:  # `install` made the file; a link to it was there before
            self.path.resolve().unlink()
        self._keep_original(None)
        return True

    def read(self) -> Json | None:
        """The settings, or None if there is no such file."""
        try:
            data = self.path.read_bytes()
            found = _parsed(data)
        except FileNotFoundError:
            return None
        except json.JSONDecodeError as error:
            where = f"{self.path}:{error.lineno}:{error.colno}"
            raise SettingsError(f"{where}: not valid JSON: {error.msg}") from None
        except (ValueError, RecursionError):
            raise SettingsError(f"{self.path}: not readable as JSON; save it as UTF-8") from None
        for name in ("", *self._containers):
            wanted, word = (list, "a list") if "." in name else (dict, "an object")
            if (value := _at(found, name)) is not _ABSENT and not isinstance(value, wanted):
                raise SettingsError(f"{self.path}: {f'`{name}`' if name else 'it'} must be {word}")
        return dict(found)

    def _write(self, values: Json) -> None:
        text = json.dumps(values, indent=2, ensure_ascii=False) + "\n"
        replace_file(self.path, text.encode(errors="backslashreplace"))

    # A copy of the file as it was lets `uninstall` put back its very bytes, and tells which of
    # the empty sections and rules were the user's own.

    @property
    def _copy(self) -> Path:
        name = sha256(os.fsencode(self.path)).hexdigest()[:16]
        return self.client_folder / f"settings-{name}.before"

    def _original(self) -> bytes | None:
        with suppress(FileNotFoundError, ValueError):
            data = self._copy.read_bytes()
            return data if isinstance(_parsed(data), dict) else None
        return None

    def _keep_original(self, data: bytes | None) -> None:
        if data is None:
            self._copy.unlink(missing_ok=True)
        else:
            replace_file(self._copy, data, 0o600)  # settings can hold keys


def installation_of(host: str) -> type[Installation]:
    kind: type[Installation] = import_module(f"gatekeeper.hosts.{host}.installation").INSTALLATION
    return kind


_ABSENT = object()


def _parsed(data: bytes | None) -> Any:
    return json.loads(data) if data and data.strip() else {}


def _at(values: Any, name: str) -> Any:
    for key in filter(None, name.split(".")):
        values = values.get(key, _ABSENT) if isinstance(values, dict) else _ABSENT
    return values


def without_gate(values: Json | None) -> Json:
    """A copy of the settings without our handlers, or the groups that held only those."""
    values = deepcopy(values or {})
    for groups in values.get("hooks", {}).values():
        for group in list(groups) if isinstance(groups, list) else ():
            handlers = group.get("hooks") if isinstance(group, dict) else None
            if entry_of(group):
                groups.remove(group)
            elif isinstance(handlers, list) and any(map(entry_of, handlers)):
                group["hooks"] = [handler for handler in handlers if not entry_of(handler)]
                if not group["hooks"]:
                    groups.remove(group)
    return values
