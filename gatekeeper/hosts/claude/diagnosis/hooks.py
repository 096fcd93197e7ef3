"""Checks the hooks in Claude Code's settings, and the client that they start."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gatekeeper.hosts.claude.diagnosis.findings import ERROR, OK, WARNING, Finding
from gatekeeper.hosts.claude.installation import Installation
from gatekeeper.hosts.claude.launcher import CLIENT_FILES, NATIVE, PACKAGE, Launcher
from gatekeeper.hosts.claude.registered import BEFORE_A_CALL, EVENTS
from gatekeeper.hosts.claude.registrations import Registration, read_registration

ROOT_ONLY = "Claude Code loads a project's hooks only when it starts in {root}, not in a subfolder."
USER_SCOPE = "Run `gatekeeper install --scope user`, whose hooks load in every folder."


def check_settings(files: list[Registration]) -> Iterator[Finding]:
    for each in files:
        if each.problem:
            repair = "Correct the file. Until then Claude Code may ignore all of it."
            yield Finding(ERROR, "settings_unreadable", each.problem, repair)
    team = read_registration(Installation.of("project"))
    root_only = ROOT_ONLY.format(root=team.installation.path.parents[1])
    yield from filter(None, map(outdated, files if team in files else [*files, team]))
    if not (installed := [each for each in files if each.handlers]):
        if team.handlers:
            text = f"Nothing guards this folder. {root_only}"
            yield Finding(ERROR, "hooks_root_only", text, USER_SCOPE)
        else:
            text = "No settings file that applies here has the gate's hooks."
            yield Finding(ERROR, "hooks_missing", text, "Run `gatekeeper install`.")
        return
    switches = [(each, _switched_off(each, files)) for each in installed]
    active = [each for each, switch in switches if not switch]
    for each, switch in switches:
        if switch:
            yield Finding(WARNING if active else ERROR, "hooks_disabled", *switch)
        elif not each.is_old:
            yield _completeness(each)
    if active == [team]:
        yield Finding(WARNING, "hooks_root_only", root_only, USER_SCOPE)
    elif team.handlers and team.policy and team not in files:
        text = f"The hooks that name {team.policy} do not run here. {root_only}"
        yield Finding(WARNING, "hooks_root_only", text, "Start Claude Code there.")
    yield from _doubling(active)


def outdated(own: Registration) -> Finding | None:
    if not own.is_old:
        return None
    text = (
        f"The hooks in {own.installation.path} are of an earlier release. Another agent that "
        "reads them, such as Copilot, would run the text of a prompt as a script."
    )
    return Finding(ERROR, "hooks_outdated", text, own.repair)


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
    path, repair = own.installation.path, own.repair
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
            yield Finding(WARNING, "hooks_doubled", text, each.repair)
    # A team's hooks beside a person's are no fault: each set covers what the other cannot.
    if len(personal := [each for each in active if each.installation.scope != "project"]) > 1:
        paths = " and ".join(str(each.installation.path) for each in personal)
        repair = "If one set is enough, remove the other with `gatekeeper uninstall`."
        yield Finding(WARNING, "hooks_doubled", f"The hooks are in {paths}. {cost}", repair)


def check_client(own: Registration) -> Iterator[Finding]:
    folder, is_on_path = own.installation.client_folder, shutil.which("gatekeeper")
    launcher = Launcher.read(folder)
    if launcher is None or not os.access(launcher.python, os.X_OK):
        if is_on_path:  # the hook sets a client up by itself
            yield _which_client(str(PACKAGE))
        elif launcher:
            text = f"The hooks run {launcher.python}, which is gone or cannot be run."
            yield Finding(ERROR, "interpreter_moved", text, own.repair)
        else:
            text = "The hooks have no client on this machine, and `gatekeeper` is not on PATH."
            yield Finding(ERROR, "not_on_path", text, f"Add its folder to PATH. Or: {own.repair}")
        return
    if os.path.dirname(launcher.python) != os.path.dirname(sys.executable):
        text = f"The hooks run {launcher.python}, but this gatekeeper runs under {sys.executable}."
        yield Finding(WARNING, "interpreter_differs", text, f"To use this one: {own.repair}")
    copies = [_content(folder / name) for name in CLIENT_FILES]
    if None in copies:
        text = f"The hook client in {folder} is missing or unreadable."
        yield Finding(ERROR, "client_missing", text, own.repair)
    elif copies != [_content(PACKAGE / source) for source in CLIENT_FILES.values()]:
        text = f"The hook client in {folder} is not that of this release."
        yield Finding(WARNING, "client_stale", text, own.repair)
    else:
        yield _which_client(launcher.package)


def _which_client(package: str) -> Finding:
    text = "The hooks use the native client."
    if os.environ.get("GATEKEEPER_NATIVE") == "0":
        text = "The hooks use the Python client, because GATEKEEPER_NATIVE is 0."
    elif not os.access(f"{package}/{NATIVE}", os.X_OK):
        text = "The hooks use the Python client. For the faster one, reinstall with a C compiler."
    return Finding(OK, "client", text)


def _content(path: Path) -> bytes | None:
    with suppress(OSError, ValueError):
        return path.read_bytes()
    return None
