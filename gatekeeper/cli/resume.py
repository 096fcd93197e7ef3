"""`gatekeeper resume`: ends a pause."""

from __future__ import annotations

import click

from gatekeeper.cli.common import say
from gatekeeper.folders import state_folder
from gatekeeper.store.pausing import seconds_left, set_pause


@click.command("resume")
def command() -> None:
    """End a pause, so that your rules ask again.

    \b
    Example:
      gatekeeper resume
    """
    if seconds_left(state_folder()):
        set_pause(state_folder(), 0)
        say("The pause is over, and your rules ask again.")
    else:
        say("The gate is not paused.")
