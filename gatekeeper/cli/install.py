"""`gatekeeper install`: registers the hooks."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from gatekeeper.cli.common import Failure, json_option, policy_option, print_json, say, shorten_path
from gatekeeper.daemon.resident import stop_gates
from gatekeeper.folders import home_of, state_folder
from gatekeeper.hosts import sharing
from gatekeeper.hosts.claude.installation import CLIENT_SOURCE, SCOPES, Installation
from gatekeeper.policy import layers
from gatekeeper.policy.layers import Loaded, Source
from gatekeeper.policy.places import layer_folder
from gatekeeper.policy.problems import PolicyError
from gatekeeper.policy.sources import PACK, PACKS_FOLDER
from gatekeeper.runtime.dry_run import invocation_here, sound_scene
from gatekeeper.runtime.gate import Gate

scope_option = click.option(
    "--scope",
    type=click.Choice(SCOPES),
    default="user",
    show_default=True,
    help="Whose Claude Code settings: yours, this repository's, or this machine's.",
)


@click.command("install")
@scope_option
@policy_option
@json_option
def command(scope: str, policy: str | None, as_json: bool) -> None:
    """Add the gate's hooks to Claude Code's settings.

    Everything else in the file is kept, and running it again changes nothing. The hooks record
    the policy's path, so an edit to the policy counts from the next call on.

    \b
    Examples:
      gatekeeper install
      gatekeeper install --policy ~/policies/team.yaml
      gatekeeper install --scope project
      sudo gatekeeper install --scope managed
    """
    with changing(scope) as installation:
        loaded = _sound_policy(installation, policy)
        policy = loaded.source.path if policy else None
        if scope == "project" and policy:
            policy = _portable(installation, loaded)
        changed = installation.install(policy)
    warnings = _obstacles(installation, loaded) if scope == "managed" else []
    if as_json:
        done = {"settings": str(installation.path), "changed": changed, "policy": policy}
        print_json(done | {"warnings": warnings})
        return
    say(("Installed" if changed else "Already installed", "bold green"), f" in {installation.path}")
    _describe(scope, policy, loaded)
    for warning in warnings:
        say(("warning: ", "bold yellow"), warning, stderr=True)
    named = f"--policy {shlex.quote(policy)} " if policy else ""
    say(f"Try: gatekeeper check {named}Read file_path=.env")


@contextmanager
def changing(scope: str) -> Iterator[Installation]:
    """The installation that a command is about to change."""
    installation = Installation.of(scope)
    if scope == "project" and installation.path.parent.parent == Path.home().resolve():
        raise Failure("The home folder is no project. Run this inside a repository.")
    try:
        yield installation
    except PermissionError:
        if scope != "managed":
            raise
        folder = installation.path.parent
        raise Failure(f"Only root can change {folder}. Run this again with sudo.") from None
    stop_gates(state_folder())  # one that is running knows nothing of newly installed actions


def _sound_policy(installation: Installation, policy: str | None) -> Loaded:
    """The policy that is named, or else the scope's own layer. A broken one denies every call."""
    if policy or installation.scope == "user":
        return sound_scene(Gate(None), invocation_here(policy, alone=True), os.getcwd()).loaded[0]
    source = Source(layers.MANAGED, layers.MANAGED_FOLDER)
    if installation.scope == "project":
        source = Source(layers.PROJECT, str(installation.path.parents[1] / layers.PROJECT_FOLDER))
    loaded = layers.load(source, home_of(os.environ))
    if loaded.errors:
        raise PolicyError(loaded.errors)
    return loaded


def _own_files(loaded: Loaded) -> list[Path]:
    paths = map(Path, loaded.files.contents)
    return [path for path in paths if not path.resolve().is_relative_to(PACKS_FOLDER.resolve())]


def _portable(installation: Installation, loaded: Loaded) -> str:
    """The policy as a team's shared file can name it."""
    root, policy = installation.path.parent.parent, loaded.source.path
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
            ("the gatekeeper package", CLIENT_SOURCE.parent / "server.py"),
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
        say("It is in monitor mode. `gatekeeper log --summary` shows what it would do.")
    if scope != "project" and os.path.isdir(here := layer_folder(layers.PROJECT)):
        say(f"In this project, {shorten_path(here)} applies too.")
    if policy and scope != "user":
        say("For these hooks it replaces each person's own ~/.config/gatekeeper.")
    if scope == "project":
        say("Commit the settings. Everyone on the team needs `gatekeeper` on their PATH.")
