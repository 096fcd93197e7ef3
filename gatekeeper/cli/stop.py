"""`gatekeeper stop`: ends the resident gate."""

from __future__ import annotations

import click

from gatekeeper.cli.common import json_option, print_json, say
from gatekeeper.daemon.resident import stop_gates
from gatekeeper.folders import state_folder


@click.command("stop")
@json_option
def command(as_json: bool) -> None:
    """End the resident gate. The next hook starts it again, and nothing is lost.

    \b
    Example:
      gatekeeper stop
    """
    stopped = stop_gates(state_folder())
    if as_json:
        print_json({"stopped": stopped})
    else:
        say("Stopped the resident gate." if stopped else "No resident gate is running.")
