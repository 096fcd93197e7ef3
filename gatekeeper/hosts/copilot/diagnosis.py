"""Finds out why the gate does not guard Copilot in this folder as it should."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gatekeeper.folders import home_of
from gatekeeper.host import load_host
from gatekeeper.hosts.copilot.host import borrowed_files, config_folder
from gatekeeper.hosts.copilot.installation import CopilotInstallation
from gatekeeper.hosts.diagnosis import check_gate, hooks
from gatekeeper.hosts.diagnosis.findings import WARNING, Diagnosis
from gatekeeper.hosts.installation import Installation, Json
from gatekeeper.hosts.registered import registered_policies
from gatekeeper.hosts.registrations import read_registrations

_PROJECT_FILES = (".github/copilot/settings.json", ".github/copilot/settings.local.json")


def diagnose() -> Iterator[Diagnosis]:
    files, root = read_registrations(CopilotInstallation), CopilotInstallation.of("project").root
    yield from hooks.unreadable(files)
    if not (installed := [each for each in files if each.handlers]):
        missing = hooks.missing("copilot")
        if _is_trusted(root) and any(registered_policies(_read(e)) for e in _borrowed(root)):
            text = (
                f"Only this project's hooks for {load_host().title} guard Copilot, and only here."
            )
            missing = missing._replace(level=WARNING, text=text)
        yield missing
    yield from hooks.check_installed([(e, _switched_off(e.installation, root)) for e in installed])
    yield from check_gate(installed)


def _switched_off(own: Installation, root: Path) -> hooks.Switch | None:
    """Nothing outside their own file can switch managed hooks off."""
    effect, files = f"so the hooks in {own.path} do not run.", [own.path]
    if own.scope == "managed" and own.path.stat().st_uid:
        return f"Root does not own the file, {effect}", "Give it to root with `chown`."
    if own.scope != "managed":
        if _is_trusted(root):
            files += [*(root / name for name in _PROJECT_FILES), *_borrowed(root)]
        files += _users_files()
    if setter := next((each for each in files if _read(each).get("disableAllHooks") is True), None):
        return f"{setter} sets disableAllHooks, {effect}", "Remove that key."
    if own.scope == "project" and not _is_trusted(root):
        return f"Copilot does not trust {root}, {effect}", "Start `copilot` there, and trust it."
    return None


def _borrowed(root: Path) -> list[Path]:
    return [*map(Path, borrowed_files(str(root)))]


def _users_files() -> list[Path]:
    folder = config_folder(os.environ, home_of(os.environ))
    return [Path(folder, "settings.json"), Path(folder, "config.json")]


def _is_trusted(root: Path) -> bool:
    listed = (_read(file).get("trustedFolders") for file in _users_files())
    trusted = (str(folder) for each in listed if isinstance(each, list) for folder in each)
    return any(map(root.is_relative_to, trusted))


def _read(path: Path) -> Json:
    """Copilot starts some of its files with lines of comment."""
    with suppress(OSError, ValueError, RecursionError):
        values = json.loads(re.sub(rb"(?m)^\s*//.*", b"", path.read_bytes()))
        return values if isinstance(values, dict) else {}
    return {}
