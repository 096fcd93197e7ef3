"""Checks the hooks in Claude Code's settings."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from gatekeeper.hosts.claude.installation import ROOT_ONLY, USER_SCOPE, ClaudeInstallation
from gatekeeper.hosts.diagnosis import hooks
from gatekeeper.hosts.diagnosis.findings import ERROR, WARNING, Diagnosis
from gatekeeper.hosts.registrations import Registration, read_registration


def check_settings(files: list[Registration]) -> Iterator[Diagnosis]:
    yield from hooks.unreadable(files)
    team = read_registration(ClaudeInstallation.of("project"))
    root_only = ROOT_ONLY.format(root=team.installation.root)
    yield from filter(None, map(hooks.outdated, files if team in files else [*files, team]))
    if not (installed := [each for each in files if each.handlers]):
        if team.handlers:
            text = f"Nothing guards this folder. {root_only}"
            yield Diagnosis(ERROR, "hooks_root_only", text, USER_SCOPE)
        else:
            yield hooks.missing("claude")
        return
    switches = [(each, _switched_off(each, files)) for each in installed]
    yield from hooks.check_installed(switches)
    if [each for each, switch in switches if not switch] == [team]:
        yield Diagnosis(WARNING, "hooks_root_only", root_only, USER_SCOPE)
    elif team.handlers and team.policy and team not in files:
        text = f"The hooks that name {team.policy} do not run here. {root_only}"
        yield Diagnosis(WARNING, "hooks_root_only", text, "Start Claude Code there.")


def _switched_off(own: Registration, files: list[Registration]) -> hooks.Switch | None:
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
