"""`gatekeeper uninstall`: removes the hooks."""

from __future__ import annotations

import click

from gatekeeper.cli.common import json_option, print_json, say
from gatekeeper.cli.install import changing, host_option, scope_option


@click.command("uninstall")
@host_option
@scope_option
@json_option
def command(host: str, scope: str, as_json: bool) -> None:
    """Remove what `install` added to an agent's settings.

    If nothing else in the file has changed, it is put back byte for byte.
    Policies, the ledger, the audit log and saved pages are kept.

    \b
    Example:
      gatekeeper uninstall --scope project
    """
    with changing(host, scope) as installation:
        changed = installation.uninstall()
    if as_json:
        print_json({"settings": str(installation.path), "changed": changed})
    else:
        say(f"{'Removed from' if changed else 'Not installed in'} {installation.path}")
