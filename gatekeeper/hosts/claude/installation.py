"""Registers the gate in a Claude Code settings file, and takes it out again."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from gatekeeper.facts import project
from gatekeeper.folders import StateError, data_folder, home_of, replace_file
from gatekeeper.hosts.claude import settings
from gatekeeper.hosts.claude.launcher import copy_client, hook_command
from gatekeeper.hosts.claude.registered import BEFORE_A_CALL, EVENTS, HookEntry, entry_of
from gatekeeper.policy.files import Files

Json = dict[str, Any]

SCOPES = ("user", "project", "managed")
SAVED_PAGES = "Read(~/.claude/web-fetch/**)"
TIMEOUT = 120  # seconds; above all of the client's own deadlines together
_CONTAINERS = ("", "hooks", "permissions", "permissions.allow", *(f"hooks.{e}" for e in EVENTS))


class SettingsError(StateError):
    """The settings file cannot be changed safely. It has been left as it was."""


@dataclass(frozen=True)
class Installation:
    scope: str  # user, project or managed
    path: Path  # the settings file

    @classmethod
    def of(cls, scope: str) -> Installation:
        """The installation of `scope`, as seen from the working folder."""
        home = home_of(os.environ)
        root = project.repository(os.getcwd(), home, Files())
        files = settings.settings_files(settings.config_folder(os.environ, home), root)
        return cls(scope, Path(files[scope]))

    @property
    def client_folder(self) -> Path:
        shared = Path(settings.MANAGED_FOLDER) / "gatekeeper"
        return shared if self.scope == "managed" else data_folder()

    def install(self, entry: HookEntry) -> bool:
        """Returns whether the settings changed."""
        before = self.read()
        after = without_gate(before)
        copy_client(self.client_folder)
        if after == (before or {}):
            self._keep_original(None if before is None else self.path.read_bytes())
        for event in EVENTS:
            groups = after.setdefault("hooks", {}).setdefault(event, [])
            group = {"hooks": [self.handler(event, entry)]}
            old = (before or {}).get("hooks", {}).get(event, [])
            groups.insert(old.index(group) if group in old else len(groups), group)
        allowed = after.setdefault("permissions", {}).setdefault("allow", [])
        allowed += [SAVED_PAGES] * (SAVED_PAGES not in allowed)
        if after != before:
            self._write(after)
        return after != before

    def uninstall(self) -> bool:
        """Remove what `install` added, and no more. Returns whether it was installed."""
        before = self.read()
        if before is None or (after := without_gate(before)) == before:
            return False
        original = self._original()
        theirs = _present(_parsed(original))
        allowed = after.get("permissions", {}).get("allow", [])
        if SAVED_PAGES in allowed and SAVED_PAGES not in theirs:
            allowed.remove(SAVED_PAGES)
        for name in reversed(_CONTAINERS[1:]):
            parent, _, key = name.rpartition(".")
            holder = after.get(parent, {}) if parent else after
            if name not in theirs and holder.get(key) in ([], {}):
                del holder[key]
        if after != _parsed(original):
            self._write(after)
        elif original is not None:
            replace_file(self.path, original)
        else:  # `install` made the file; a link to it was there before
            self.path.resolve().unlink()
        self._keep_original(None)
        return True

    def handler(self, event: str, entry: HookEntry) -> Json:
        command = hook_command(event, entry, self.scope, self.client_folder)
        handler = {"type": "command", "command": command, "timeout": TIMEOUT}
        return handler | ({"onFailure": "block"} if event in BEFORE_A_CALL else {})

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
        for name in _CONTAINERS:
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


_ABSENT = object()


def _parsed(data: bytes | None) -> Any:
    return json.loads(data) if data and data.strip() else {}


def _at(values: Any, name: str) -> Any:
    for key in filter(None, name.split(".")):
        values = values.get(key, _ABSENT) if isinstance(values, dict) else _ABSENT
    return values


def _present(values: Json | None) -> list[str]:
    allowed = (values or {}).get("permissions", {}).get("allow", [])
    containers = [name for name in _CONTAINERS[1:] if _at(values, name) is not _ABSENT]
    return containers + [SAVED_PAGES] * (SAVED_PAGES in allowed)


def without_gate(values: Json | None) -> Json:
    """A copy of the settings without our handlers, or the groups that held only those."""
    values = deepcopy(values or {})
    for groups in values.get("hooks", {}).values():
        for group in list(groups) if isinstance(groups, list) else ():
            handlers = group.get("hooks") if isinstance(group, dict) else None
            if isinstance(handlers, list) and any(map(entry_of, handlers)):
                group["hooks"] = [handler for handler in handlers if not entry_of(handler)]
                if not group["hooks"]:
                    groups.remove(group)
    return values
