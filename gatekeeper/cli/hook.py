"""`gatekeeper hook`: what the hooks run on a machine where `install` has not been run."""

from __future__ import annotations

import sys
from contextlib import suppress

import click

from gatekeeper.daemon.client import gatekeeper_client
from gatekeeper.folders import data_folder
from gatekeeper.hosts.client import gatekeeper_host
from gatekeeper.hosts.launcher import add_client, hosts_variables


@click.command("hook", hidden=True, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, required=True, metavar="EVENT [POLICY [HOST [DEMAND]]]")
def command(arguments: tuple[str, ...]) -> None:
    """Set up this user's hook client, and answer the event on standard input.

    \b
    Example:
      gatekeeper hook PreToolUse < event.json
    """
    with suppress(OSError):  # without the copy, the next hook comes this slow way again
        add_client(data_folder())
    gatekeeper_host.VARIABLES = hosts_variables()
    sys.modules["gatekeeper_host"] = gatekeeper_host
    gatekeeper_client.main(list(arguments))
