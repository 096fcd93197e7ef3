"""Checks the hooks in Claude Code's settings, and the client that they start."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gatekeeper.hosts.claude.diagnosis.findings import ERROR, OK, WARNING, Finding
from gatekeeper.hosts.claude.events import BEFORE_A_CALL
from gatekeeper.hosts.claude.installation import CLIENT_FILES
from gatekeeper.hosts.claude.registered import EVENTS
from gatekeeper.hosts.claude.registrations import Registration


def check_settings(files: list[Registration]) -> Iterator[Finding]:
    for each in files:
        if each.problem:
            repair = "Correct the file. Until then Claude Code may ignore all of it."
            yield Finding(ERROR, "settings_unreadable", each.problem, repair)
    if not (installed := [each for each in files if each.handlers]):
        text = "No settings file that applies here has the gate's hooks."
        yield Finding(ERROR, "hooks_missing", text, "Run `gatekeeper install`.")
        return
    switches = [(each, _switched_off(each, files)) for each in installed]
    active = [each for each, switch in switches if not switch]
    for each, switch in switches:
        if switch:
            yield Finding(WARNING if active else ERROR, "hooks_disabled", *switch)
        else:
            yield _completeness(each)
    yield from _doubling(active)


def _switched_off(own: Registration, files: list[Registration]) -> tuple[str, str] | None:
    """The cause and the repair. Only managed settings can switch managed hooks off."""
    managed = [each for each in files if each.installation.scope == "managed"]
    is_managed = own.installation.scope == "managed"
    effect = f"so the hooks in {own.installation.path} do not run."
    if setter := _setting("disableAllHooks", managed if is_managed else files):
        return f"{setter} sets disableAllHooks, {effect}", "Remove that key."
    if not is_managed and (setter := _setting("allowManagedHooksOnly", managed)):
        repair = "Have an admin run `sudo gatekeeper install --scope managed`."
        return f"{setter} sets allowManagedHooksOnly, {effect}", repair
    return None


def _setting(key: str, files: list[Registration]) -> Path | None:
    """The file that turns `key` on. The first to name it decides."""
    first = next((each for each in files if key in each.values), None)
    return first.installation.path if first and first.values[key] is True else None


def _completeness(own: Registration) -> Finding:
    path, repair = own.installation.path, f"Run `{own.reinstall}`."
    if missing := [event for event in EVENTS if event not in own.handlers]:
        text = f"{path} has no hook for {', '.join(missing)}, or only one under a matcher."
        return Finding(ERROR, "hooks_incomplete", text, repair)
    handlers = (handler for event in BEFORE_A_CALL for handler in own.handlers[event])
    if any(each.get("onFailure") != "block" or each.get("async") for each in handlers):
        text = f"A hook in {path} lacks `onFailure: block` or is `async`, so calls can get past it."
        return Finding(ERROR, "hooks_fail_open", text, repair)
    return Finding(OK, "hooks", f"The hooks are in {path}.")


def _doubling(active: list[Registration]) -> Iterator[Finding]:
    cost = "A call still counts once, but takes longer and is logged twice."
    for each in active:
        if any(len(handlers) > 1 for handlers in each.handlers.values()):
            text = f"{each.installation.path} has a hook twice. {cost}"
            yield Finding(WARNING, "hooks_doubled", text, f"Run `{each.reinstall}`.")
    if len(active) > 1:
        paths = " and ".join(str(each.installation.path) for each in active)
        scope = active[-1].installation.scope
        repair = f"If one set is enough, run `gatekeeper uninstall --scope {scope}`."
        yield Finding(WARNING, "hooks_doubled", f"The hooks are in {paths}. {cost}", repair)


def check_client(own: Registration) -> Iterator[Finding]:
    repair, client = f"Run `{own.reinstall}`.", own.client
    is_runnable = client is not None and os.access(client[0], os.X_OK)
    if own.is_portable and not is_runnable:  # the hook sets the client up, if it finds the command
        if not shutil.which("gatekeeper"):
            text = "The project's hooks look for `gatekeeper` on PATH, and it is not there."
            yield Finding(ERROR, "not_on_path", text, f"Add its folder to PATH. Or: {repair}")
        return
    assert client is not None
    python, folder = client
    if not is_runnable:
        text = f"The hooks run {python}, which is gone or cannot be run."
        yield Finding(ERROR, "interpreter_moved", text, repair)
    elif os.path.dirname(python) != os.path.dirname(sys.executable):
        text = f"The hooks run {python}, but this gatekeeper runs under {sys.executable}."
        yield Finding(WARNING, "interpreter_differs", text, f"To use this one: {repair}")
    copies = [_content(folder / name) for name in CLIENT_FILES]
    if None in copies:
        text = f"The hook client in {folder} is missing or unreadable."
        yield Finding(ERROR, "client_missing", text, repair)
    elif copies != [*map(_content, CLIENT_FILES.values())]:
        text = f"The hook client in {folder} is not that of this release."
        yield Finding(WARNING, "client_stale", text, repair)


def _content(path: Path) -> bytes | None:
    with suppress(OSError, ValueError):
        return path.read_bytes()
    return None
