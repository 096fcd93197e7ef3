"""`gatekeeper install`: registers the hooks."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from gatekeeper.authoring.places import layer_folder, load_layer
from gatekeeper.cli.common import Failure, json_option, policy_option, print_json, say, shorten_path
from gatekeeper.core.model import MANAGED, PROJECT
from gatekeeper.daemon.resident import stop_gates
from gatekeeper.folders import state_folder
from gatekeeper.host import DEFAULT_HOST, HOSTS
from gatekeeper.hosts import sharing
from gatekeeper.hosts.diagnosis.hooks import outdated
from gatekeeper.hosts.installation import SCOPES, Installation, installation_of
from gatekeeper.hosts.launcher import PACKAGE
from gatekeeper.hosts.registered import HookEntry, needs_managed_policy, registered_policies
from gatekeeper.hosts.registrations import read_registrations
from gatekeeper.policy import layers
from gatekeeper.policy.layers import Loaded, Source
from gatekeeper.policy.problems import PolicyError
from gatekeeper.policy.sources import PACK, PACKS_FOLDER, is_policy_file
from gatekeeper.workspace import workspace_here

scope_option = click.option(
    "--scope",
    type=click.Choice(SCOPES),
    default="user",
    show_default=True,
    help="Whose settings: yours, this repository's, or this machine's.",
)
host_option = click.option(
    "--host",
    type=click.Choice(HOSTS),
    default=DEFAULT_HOST,
    show_default=True,
    help="Which agent.",
)


@click.command("install")
@host_option
@scope_option
@policy_option
@click.option("--no-policy", is_flag=True, help="Drop the --policy that the hooks have now.")
@json_option
def command(host: str, scope: str, policy: str | None, no_policy: bool, as_json: bool) -> None:
    """Add the gate's hooks to an agent's settings.

    Everything else in the file is kept, and running it again changes nothing. The hooks record
    the policy's path, so an edit to the policy counts from the next call on. Installing again
    keeps that path, unless you give --policy or --no-policy.

    \b
    Examples:
      gatekeeper install
      gatekeeper install --policy ~/policies/team.yaml
      gatekeeper install --host codex
      gatekeeper install --scope project
      sudo gatekeeper install --scope managed
    """
    if policy and no_policy:
        raise click.UsageError("Give either --policy or --no-policy.")
    with changing(host, scope) as installation:
        before = installation.read() or {}
        if not policy and not no_policy:
            policy = _installed_policy(installation, registered_policies(before))
        loaded = _sound_policy(installation, policy)
        policy = loaded.source.path if policy else None
        if scope == "project" and policy:
            policy = _portable(installation, loaded)
        is_managed = scope == "managed" and _has_managed_policy()
        changed = installation.install(HookEntry(policy, is_managed))
    warnings = _obstacles(installation, loaded) if scope == "managed" else []
    if needs_managed_policy(before) and not is_managed:
        warnings += [f"The policy in {layers.MANAGED_FOLDER} has gone. The hooks now do without."]
    warnings += installation.warnings()
    files = read_registrations(type(installation))
    warnings += [f"{old.text} {old.repair}" for old in map(outdated, files) if old]
    if as_json:
        done = {"settings": str(installation.path), "changed": changed, "policy": policy}
        print_json(done | {"warnings": warnings})
        return
    say(("Installed" if changed else "Already installed", "bold green"), f" in {installation.path}")
    _describe(scope, policy, loaded)
    for warning in warnings:
        say(("warning: ", "bold yellow"), warning, stderr=True)
    say("Try: gatekeeper check Read file_path=.env")


@contextmanager
def changing(host: str, scope: str) -> Iterator[Installation]:
    """The installation that a command is about to change."""
    installation = installation_of(host).of(scope)
    if scope == "project" and installation.root == Path.home().resolve():
        raise Failure("The home folder is no project. Run this inside a repository.")
    try:
        yield installation
    except PermissionError:
        if scope != "managed":
            raise
        folder = installation.path.parent
        raise Failure(f"Only root can change {folder}. Run this again with sudo.") from None
    stop_gates(state_folder())  # one that is running knows nothing of newly installed actions


def _installed_policy(installation: Installation, names: list[str | None]) -> str | None:
    """The --policy that the hooks have now, as it would be given from here."""
    if len(named := [name for name in names if name]) > 1:
        raise Failure(f"The hooks name {' and '.join(named)}. Choose one with --policy.")
    if not named or named[0].startswith(PACK):
        return named[0] if named else None
    path = installation.root / named[0]  # only a project's is relative
    if not path.exists():
        raise Failure(f"The hooks name {path}, which has gone. Give --policy or --no-policy.")
    return str(path)


def _has_managed_policy() -> bool:
    return any(is_policy_file(path.name) for path in Path(layers.MANAGED_FOLDER).glob("*"))


def _sound_policy(installation: Installation, policy: str | None) -> Loaded:
    """The policy that is named, or else the scope's own layer. A broken one denies every call."""
    if policy or installation.scope == "user":
        return workspace_here(policy, alone=True).require_sound().loaded[0]
    source = Source(MANAGED, layers.MANAGED_FOLDER)
    if installation.scope == "project":
        source = Source(PROJECT, str(installation.root / layers.PROJECT_FOLDER))
    loaded = load_layer(source)
    if loaded.errors:
        raise PolicyError(loaded.errors)
    return loaded


def _own_files(loaded: Loaded) -> list[Path]:
    paths = map(Path, loaded.files.contents)
    return [path for path in paths if not path.resolve().is_relative_to(PACKS_FOLDER.resolve())]


def _portable(installation: Installation, loaded: Loaded) -> str:
    """The policy as a team's shared file can name it."""
    root, policy = installation.root, loaded.source.path
    if policy.startswith(PACK):
        return policy
    for path in (Path(policy), *_own_files(loaded)):
        if not path.resolve().is_relative_to(root):
            raise Failure(f"{path} is outside {root}, so others would not have it. Move it inside.")
    return str(Path(policy).resolve().relative_to(root))


def _obstacles(installation: Installation, loaded: Loaded) -> list[str]:
    return sharing.obstacles(
        [
            ("the interpreter", sys.executable),
            ("the gatekeeper package", PACKAGE / "daemon/server.py"),
            ("the settings", installation.path),
            ("the hook client", installation.client_folder),
            *(("the policy", path) for path in _own_files(loaded)),
        ]
    )


def _describe(scope: str, policy: str | None, loaded: Loaded) -> None:
    folder = loaded.source.path
    if policy or _own_files(loaded):
        say(f"Policy: {policy or folder}")
    else:
        say(f"Policy: builtin:coding; add yours in {folder}")
    if any(layer.monitor for layer in loaded.layers):
        part = "It" if loaded.draft.monitors else "A part of it"
        say(f"{part} is in monitor mode. `gatekeeper log --summary` shows what it would do.")
    if scope != "project" and os.path.isdir(here := layer_folder(PROJECT)):
        say(f"In this project, {shorten_path(here)} applies too.")
    if policy and scope != "user":
        say("For someone with no hooks of their own, it replaces ~/.config/gatekeeper.")
    if scope == "project":
        say("Commit the settings. Everyone on the team needs `gatekeeper` on their PATH.")
