"""`gatekeeper uninstall`: removes the hooks."""

from __future__ import annotations

import click

from gatekeeper.cli.common import json_option, print_json, say
from gatekeeper.cli.install import scope_option
from gatekeeper.runtime.folders import state_folder
from gatekeeper.runtime.installation import Installation
from gatekeeper.runtime.resident import stop_gates


@click.command("uninstall")
@scope_option
@json_option
def command(scope: str, as_json: bool) -> None:
    """Remove what `install` added to Claude Code's settings.

    Policies, the ledger, the audit log and saved pages are kept.

    \b
    Example:
      gatekeeper uninstall --scope project
    """
    installation = Installation.of(scope)
    changed = installation.uninstall()
    stop_gates(state_folder())
    if as_json:
        print_json({"settings": str(installation.path), "changed": changed})
    else:
        say(f"{'Removed from' if changed else 'Not installed in'} {installation.path}")
