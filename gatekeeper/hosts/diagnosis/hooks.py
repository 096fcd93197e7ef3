"""Checks the hooks in a host's settings, and the client that they start."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gatekeeper.host import DEFAULT_HOST, load_host
from gatekeeper.hosts.diagnosis.findings import ERROR, OK, WARNING, Diagnosis
from gatekeeper.hosts.launcher import NATIVE, PACKAGE, Launcher, client_files
from gatekeeper.hosts.registrations import Registration

Switch = tuple[str, str]  # why a file's hooks do not run, and the repair


def unreadable(files: list[Registration]) -> Iterator[Diagnosis]:
    for each in files:
        if each.problem:
            title = load_host(each.installation.host).title
            repair = f"Correct the file. Until then {title} may ignore all of it."
            yield Diagnosis(ERROR, "settings_unreadable", each.problem, repair)


def missing(host: str) -> Diagnosis:
    text = f"No settings file of {load_host(host).title} that applies here has the gate's hooks."
    option = f" --host {host}" * (host != DEFAULT_HOST)
    return Diagnosis(ERROR, "hooks_missing", text, f"Run `gatekeeper install{option}`.")


def check_installed(switches: list[tuple[Registration, Switch | None]]) -> Iterator[Diagnosis]:
    """Of each file that has our hooks, with what switches them off."""
    active = [each for each, switch in switches if not switch]
    for each, switch in switches:
        if switch:
            yield Diagnosis(WARNING if active else ERROR, "hooks_disabled", *switch)
        elif not each.is_old:
            yield _completeness(each)
    yield from _doubling(active)


def outdated(own: Registration) -> Diagnosis | None:
    if not own.is_old:
        return None
    text = (
        f"The hooks in {own.installation.path} are of an earlier release. Another agent that "
        "reads them, such as Copilot, would run the text of a prompt as a script."
    )
    return Diagnosis(ERROR, "hooks_outdated", text, own.repair)


def _completeness(own: Registration) -> Diagnosis:
    path, repair = own.installation.path, own.repair
    if absent := [event for event in own.installation.events if event not in own.handlers]:
        text = f"{path} has no hook for {', '.join(absent)}, or only one under a matcher."
        return Diagnosis(ERROR, "hooks_incomplete", text, repair)
    handlers = (each for event in own.installation.before_a_call for each in own.handlers[event])
    if weakness := max(map(own.installation.weakness, handlers)):
        text = f"A hook in {path} {weakness}, so calls can get past it."
        return Diagnosis(ERROR, "hooks_fail_open", text, repair)
    return Diagnosis(OK, "hooks", f"The hooks are in {path}.")


def _doubling(active: list[Registration]) -> Iterator[Diagnosis]:
    cost = "A call still counts once, but takes longer and is logged twice."
    for each in active:
        if any(len(handlers) > 1 for handlers in each.handlers.values()):
            text = f"{each.installation.path} has a hook twice. {cost}"
            yield Diagnosis(WARNING, "hooks_doubled", text, each.repair)
    # A team's hooks beside a person's are no fault: each set covers what the other cannot.
    if len(personal := [each for each in active if each.installation.scope != "project"]) > 1:
        paths = " and ".join(str(each.installation.path) for each in personal)
        repair = "If one set is enough, remove the other with `gatekeeper uninstall`."
        yield Diagnosis(WARNING, "hooks_doubled", f"The hooks are in {paths}. {cost}", repair)


def check_client(own: Registration) -> Iterator[Diagnosis]:
    folder, is_on_path = own.installation.client_folder, shutil.which("gatekeeper")
    launcher = Launcher.read(folder)
    if launcher is None or not os.access(launcher.python, os.X_OK):
        if is_on_path:  # the hook sets a client up by itself
            yield _which_client(str(PACKAGE))
        elif launcher:
            text = f"The hooks run {launcher.python}, which is gone or cannot be run."
            yield Diagnosis(ERROR, "interpreter_moved", text, own.repair)
        else:
            text = "The hooks have no client on this machine, and `gatekeeper` is not on PATH."
            yield Diagnosis(ERROR, "not_on_path", text, f"Add its folder to PATH. Or: {own.repair}")
        return
    if os.path.dirname(launcher.python) != os.path.dirname(sys.executable):
        text = f"The hooks run {launcher.python}, but this gatekeeper runs under {sys.executable}."
        yield Diagnosis(WARNING, "interpreter_differs", text, f"To use this one: {own.repair}")
    current = client_files()
    copies = {name: _content(folder / name) for name in current}
    if None in copies.values():
        text = f"The hook client in {folder} is missing or unreadable."
        yield Diagnosis(ERROR, "client_missing", text, own.repair)
    elif copies != current:
        text = f"The hook client in {folder} is not that of this release."
        yield Diagnosis(WARNING, "client_stale", text, own.repair)
    else:
        yield _which_client(launcher.package)


def _which_client(package: str) -> Diagnosis:
    text = "The hooks use the native client."
    if os.environ.get("GATEKEEPER_NATIVE") == "0":
        text = "The hooks use the Python client, because GATEKEEPER_NATIVE is 0."
    elif not os.access(f"{package}/{NATIVE}", os.X_OK):
        text = "The hooks use the Python client. For the faster one, reinstall with a C compiler."
    return Diagnosis(OK, "client", text)


def _content(path: Path) -> bytes | None:
    with suppress(OSError, ValueError):
        return path.read_bytes()
    return None
