"""`gatekeeper validate`: reports every problem in the policies."""

from __future__ import annotations

import click

from gatekeeper.cli.common import policy_option, say, scene_here


@click.command("validate")
@policy_option
def command(policy: str | None) -> None:
    """Report every problem in the policies.

    \b
    Example:
      gatekeeper validate --policy team.yaml
    """
    scene_here(policy)
    say("No problems.")
