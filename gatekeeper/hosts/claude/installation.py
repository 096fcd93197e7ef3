"""Registers the gate in a Claude Code settings file, and takes it out again."""

from __future__ import annotations

import json
import os
import py_compile
import shlex
import sys
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from gatekeeper.facts import project
from gatekeeper.folders import StateError, data_folder, home_of, replace_file
from gatekeeper.hosts.claude import settings
from gatekeeper.hosts.claude.events import BEFORE_A_CALL
from gatekeeper.hosts.claude.registered import EVENTS
from gatekeeper.policy.files import Files
from gatekeeper.store.marker_files import QUIET

Json = dict[str, Any]

SCOPES = ("user", "project", "managed")
SAVED_PAGES = "Read(~/.claude/web-fetch/**)"
_PACKAGE = Path(__file__).parents[2]
CLIENT_FILES = {
    "gatekeeper_host.py": _PACKAGE / "hosts/claude/client/gatekeeper_host.py",
    "gatekeeper/store/marker_files.py": _PACKAGE / "store/marker_files.py",
    "gatekeeper/hosts/claude/client/last_resort.py": _PACKAGE
    / "hosts/claude/client/last_resort.py",
    "gatekeeper_rescue.py": _PACKAGE / "daemon/client/gatekeeper_rescue.py",
    "gatekeeper_client.py": _PACKAGE / "daemon/client/gatekeeper_client.py",
}
CLIENT_SOURCE = Path(__file__).parents[2] / "daemon/client"
LAUNCHER = "hook"
TIMEOUT = 120  # seconds; above all of the client's own deadlines together
# Not `python client.py`: Python exits 2 if a script is missing, and that rejects every prompt.
# As a module, the client's bytecode is cached too.
BOOT = "import sys;sys.path[:0]=sys.argv[1:2];import gatekeeper_client as c;c.main()"
# These come after every call. In a quiet conversation a shell answers for a tenth of the cost.
_SKIPPABLE = ("PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionRequest")
_UNLESS_QUIET = (
    f'[ -f "${{XDG_STATE_HOME:-$HOME/.local/state}}/gatekeeper/{QUIET}/$CLAUDE_CODE_SESSION_ID" ] '
    "&& exit; "
)
# A team's settings name no path. Each person's launcher does, and `gatekeeper hook` writes it.
_PORTABLE = (
    f'h="${{XDG_DATA_HOME:-$HOME/.local/share}}/gatekeeper/{LAUNCHER}"; '
    '[ -f "$h" ] && . "$h"; command -v gatekeeper >/dev/null && exec gatekeeper hook "$@"'
)
_WANTED = (
    "; echo 'This project uses gatekeeper, which is not on PATH. The user must install it.' "
    ">&2; exit "
)
# Without gatekeeper, a call is refused (2), a prompt goes on with a notice (1), the rest is silent.
_OTHERWISE = dict.fromkeys(BEFORE_A_CALL, f"{_WANTED}2") | {"UserPromptSubmit": f"{_WANTED}1"}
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

    def install(self, policy: str | None) -> bool:
        """Returns whether the settings changed."""
        before = self.read()
        after = without_gate(before)
        copy_client(self.client_folder)
        if after == (before or {}):
            self._keep_original(None if before is None else self.path.read_bytes())
        for event in EVENTS:
            groups = after.setdefault("hooks", {}).setdefault(event, [])
            group = {"hooks": [self.handler(event, policy)]}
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

    def handler(self, event: str, policy: str | None) -> Json:
        arguments = [event, *filter(None, [policy])]
        guard = _UNLESS_QUIET * (event in _SKIPPABLE)
        command = [*client_command(self.client_folder), *arguments]
        if self.scope == "project":
            script = guard + _PORTABLE + _OTHERWISE.get(event, "; exit 0")
            command = ["/bin/sh", "-c", script, "gatekeeper", *arguments]
        elif guard:
            command = ["/bin/sh", "-c", guard + 'exec "$@"', "gatekeeper", *command]
        handler = {
            "type": "command",
            "command": command[0],
            "args": command[1:],
            "timeout": TIMEOUT,
        }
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


def is_ours(handler: Any) -> bool:
    arguments = handler.get("args") if isinstance(handler, dict) else None
    return isinstance(arguments, list) and any(
        "import gatekeeper_client" in str(each) or "exec gatekeeper hook" in str(each)
        for each in arguments
    )


def without_gate(values: Json | None) -> Json:
    """A copy of the settings without our handlers, or the groups that held only those."""
    values = deepcopy(values or {})
    for groups in values.get("hooks", {}).values():
        for group in list(groups) if isinstance(groups, list) else ():
            handlers = group.get("hooks") if isinstance(group, dict) else None
            if isinstance(handlers, list) and any(map(is_ours, handlers)):
                group["hooks"] = [handler for handler in handlers if not is_ours(handler)]
                if not group["hooks"]:
                    groups.remove(group)
    return values


def client_command(folder: Path) -> list[str]:
    return [sys.executable, "-I", "-S", "-c", BOOT, str(folder)]


def copy_client(folder: Path) -> None:
    """Out of the package, so that the hook can still explain itself once the package is gone."""
    umask = os.umask(0o022)  # in the managed scope, every user runs these files
    try:
        for name in CLIENT_FILES:
            replace_file(folder / name, CLIENT_FILES[name].read_bytes())
            py_compile.compile(str(folder / name))
        python, command = shlex.quote(sys.executable), shlex.join(client_command(folder))
        script = f'[ -x {python} ] && exec {command} "$@"\n'
        replace_file(folder / LAUNCHER, os.fsencode(script))
    finally:
        os.umask(umask)
