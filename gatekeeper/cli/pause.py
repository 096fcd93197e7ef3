"""`gatekeeper pause`: silences the questions of the user's own rules for a while."""

from __future__ import annotations

import time

import click

from gatekeeper.cli.common import Length, say
from gatekeeper.folders import state_folder
from gatekeeper.store.pausing import set_pause

_LONGEST = 86400


@click.command("pause")
@click.argument("length", type=Length(), default="10m", metavar="[LENGTH]")
def command(length: float) -> None:
    """Silence the questions of your own rules and packs, for 10 minutes or LENGTH.

    It covers all your conversations. Denials, holds, masks, copies, protect_gate and the project's
    and managed policies go on.

    \b
    Examples:
      gatekeeper pause
      gatekeeper pause 2h
    """
    if length > _LONGEST:
        raise click.UsageError("A pause lasts a day at most. For longer, use `gatekeeper allow`.")
    set_pause(state_folder(), length)
    form = "%H:%M:%S" if length < 600 else "%H:%M" if length < _LONGEST / 2 else "%a %H:%M"
    end = time.strftime(form, time.localtime(time.time() + length))
    say(f"Your rules ask nothing until {end}, or until `gatekeeper resume`.")
    say("Denials, holds, masks, copies, protect_gate and other people's policies go on.")
