"""`gatekeeper hook`: what a project's shared settings run on a machine that has no client yet."""

from __future__ import annotations

import os

import click

from gatekeeper.folders import data_folder
from gatekeeper.hosts.claude.installation import client_command, copy_client


@click.command("hook", hidden=True)
@click.argument("event")
@click.argument("policy", required=False)
def command(event: str, policy: str | None) -> None:
    """Set up this user's hook client, then have it answer the event on standard input.

    \b
    Example:
      gatekeeper hook PreToolUse < event.json
    """
    try:
        copy_client(data_folder())
    except OSError as error:  # status 1, since 2 would reject a prompt
        raise click.ClickException(f"cannot write to {data_folder()}: {error.strerror}") from None
    client = [*client_command(data_folder()), event, policy or ""]
    os.execv(client[0], client)
