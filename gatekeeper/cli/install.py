"""`gatekeeper install`: registers the hooks."""

from __future__ import annotations

import os
from pathlib import Path

import click

from gatekeeper.cli.common import Failure, json_option, policy_option, print_json, say
from gatekeeper.policy.sources import PACK
from gatekeeper.runtime.dry_run import invocation_here, sound_scene
from gatekeeper.runtime.folders import state_folder
from gatekeeper.runtime.gate import Gate
from gatekeeper.runtime.installation import SCOPES, Installation
from gatekeeper.runtime.resident import stop_gates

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
    """
    installation, invocation = Installation.of(scope), invocation_here(policy, alone=True)
    scene = sound_scene(Gate(None), invocation, os.getcwd())
    policy = invocation.policy
    if scope == "project":
        policy = _portable(installation, policy)
    changed = installation.install(policy)
    stop_gates(state_folder())  # one that is running knows nothing of newly installed actions
    if as_json:
        print_json({"settings": str(installation.path), "changed": changed, "policy": policy})
        return
    say(("Installed" if changed else "Already installed", "bold green"), f" in {installation.path}")
    if policy or scope == "user":
        own = policy or scene.loaded[0].files.contents
        folder = scene.loaded[0].source.path
        say(
            f"Policy: {policy or folder}"
            if own
            else f"Policy: builtin:coding; add yours in {folder}"
        )
    if scope == "project":
        say("Commit that file. Everyone on the team needs `gatekeeper` on their PATH.")
    say("Try: gatekeeper check " + f"--policy {policy} " * bool(policy) + "Read file_path=.env")


def _portable(installation: Installation, policy: str | None) -> str | None:
    """The policy as a team's shared file can name it."""
    root = installation.path.parent.parent
    if root == Path.home().resolve():
        raise Failure("The home folder is no project. Run this inside a repository.")
    if policy is None or policy.startswith(PACK):
        return policy
    if not Path(policy).resolve().is_relative_to(root):
        raise Failure(f"{policy} is outside {root}, so others would not have it. Move it inside.")
    return str(Path(policy).resolve().relative_to(root))
