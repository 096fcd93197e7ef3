"""`gatekeeper status`: one line that says whether the gate is on, paused or holding something."""

from __future__ import annotations

import math
from typing import Any

import click

from gatekeeper.cli.common import json_option, plural, print_json
from gatekeeper.folders import StateError, state_folder
from gatekeeper.hosts.registrations import hosts_with_hooks
from gatekeeper.policy.pulled import age
from gatekeeper.store.pausing import seconds_left
from gatekeeper.store.settling import holds_in
from gatekeeper.workspace import Workspace, workspace_here


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Say in one line whether the gate is on, paused or holding a call.

    It fits a status line, and its own status is always 0. `gatekeeper doctor` tests the hooks.

    \b
    Example:
      gatekeeper status
    """
    status = _status(workspace_here(None))
    if as_json:
        print_json(status)
    else:
        click.echo(f"gatekeeper: {' · '.join(_parts(status))}")


def _status(workspace: Workspace) -> dict[str, Any]:
    layers, left = workspace.policies.layers, math.ceil(seconds_left(state_folder()))
    try:
        with holds_in(state_folder()) as holds:
            held = sum(not hold.monitored for hold in holds.waiting().values())
    except StateError:
        held = None
    state = "paused" if left else "on"
    state = "broken" if any(each.broken for each in layers) else state
    is_hooked = workspace.settings.registered or hosts_with_hooks()
    return {
        "state": state if is_hooked else "off",
        "paused_seconds": left,
        "held": held,
        "monitor": any(each.monitor for each in layers),
        "pulled": [
            {"scope": each.source.role, **pulled.revision._asdict(), "checked": pulled.checked}
            for each in workspace.loaded
            if (pulled := each.pulled)
        ],
    }


def _parts(status: dict[str, Any]) -> list[str]:
    left, held = status["paused_seconds"], status["held"]
    first = {
        "on": "on",
        "off": "off (gatekeeper install)",
        "broken": "refusing all calls, as a policy is broken (gatekeeper validate)",
        "paused": f"paused, {f'{left}s' if left < 60 else f'{math.ceil(left / 60)}m'} left",
    }[status["state"]]
    parts = [first, *["a policy only monitors"] * status["monitor"]]
    parts += [
        f"policy {e['commit'][:12]}, pulled {age(e['checked'])} ago" for e in status["pulled"]
    ]
    if held is None:
        parts.append("its ledger cannot be read (gatekeeper doctor)")
    elif held:
        parts.append(f"holding {plural(held, 'call')} (gatekeeper settle)")
    return parts
