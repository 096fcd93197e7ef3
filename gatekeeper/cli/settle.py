"""`gatekeeper settle`: lists the calls whose outcome is unknown, and lifts their holds."""

from __future__ import annotations

from datetime import datetime
from typing import Any

import click

from gatekeeper.cli.common import Failure, json_option, policy_option, print_json, say
from gatekeeper.core.calls import holds
from gatekeeper.core.state import CallRecord
from gatekeeper.folders import state_folder
from gatekeeper.store.settling import holds_in, recover
from gatekeeper.workspace import workspace_here

_LISTED = "`gatekeeper settle` lists them"


@click.command("settle")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", "everything", is_flag=True, help="Settle every hold.")
@click.option(
    "--applied/--not-applied",
    default=None,
    help="What you found. After --applied, the same request cannot send the call again.",
)
@click.option(
    "--recover",
    "recovering",
    is_flag=True,
    help="Set a damaged ledger aside, and start a new one with its holds.",
)
@policy_option
@json_option
def command(
    ids: tuple[str, ...],
    everything: bool,
    applied: bool | None,
    recovering: bool,
    policy: str | None,
    as_json: bool,
) -> None:
    """List the changes whose outcome is unknown, or lift their holds.

    Look at the system itself first: the gate holds a call because nobody knows if it took effect.
    Under a policy with `team`, these are the whole team's holds.

    \b
    Examples:
      gatekeeper settle
      gatekeeper settle 3fa81c07 --not-applied
      gatekeeper settle --recover
    """
    if (ids and everything) or (applied is not None and not ids and not everything):
        raise click.UsageError("Name the holds to settle, or give --all.")
    if recovering and (ids or everything):
        raise click.UsageError("Recover first, and look at the holds before you settle them.")
    if recovering:
        _recover(as_json)
    layers = workspace_here(policy).policies.layers
    with holds_in(state_folder()) as held:
        fault, waiting = held.exchange(layers), held.waiting()
        if unknown := [each for each in ids if each not in waiting]:
            advice = f"It may be the team's, but {fault}" if fault else _LISTED
            raise Failure(f"No hold has the id {unknown[0]}. {advice}.")
        chosen = {name: hold for name, hold in waiting.items() if not ids or name in ids}
        if is_settling := bool(ids or everything):
            held.settle(chosen, applied)
            fault = fault or held.exchange(layers)
    for name, hold in chosen.items():
        if as_json:
            print_json(_entry(name, hold) | {"settled": is_settling})
        else:
            since = datetime.fromtimestamp(hold.at).strftime("%Y-%m-%d %H:%M")
            notes = ["another call was approved"] * bool(hold.narrowed) + [
                "monitored"
            ] * hold.monitored
            notes += [f"by {hold.made_by}"] * bool(hold.made_by)
            what = f"  {since}  {holds.name(hold)} on {' and '.join(hold.targets)}"
            say(
                "Settled " * is_settling,
                (name, "bold"),
                what,
                (f"  {'; '.join(notes)}".rstrip(), "dim"),
            )
    if fault:
        kept = " What you settled is kept here, and sent later." * (is_settling and bool(chosen))
        raise Failure(f"Only the holds known on this machine are shown: {fault}.{kept}")
    if not as_json and not chosen:
        say("No call is held.")
    elif not as_json and not is_settling:
        say("\nFind out what happened, then: gatekeeper settle ID --applied (or --not-applied)")


def _recover(as_json: bool) -> None:
    kept = recover(state_folder())
    if as_json:
        print_json({"recovered": kept is not None, "kept": kept and str(kept)})
    elif kept is None:
        say("The ledger is sound, so there is nothing to recover.")
    else:
        say(f"The damaged ledger is kept in {kept}.")
        say("The new one has every hold that could be found in it or in the audit log.")
        say("Budgets may start afresh. In an open conversation, send your prompt again.\n")


def _entry(name: str, hold: CallRecord) -> dict[str, Any]:
    return {
        "id": name,
        "time": datetime.fromtimestamp(hold.at).astimezone().isoformat(timespec="seconds"),
        "tool": hold.tool,
        "targets": hold.targets,
        "scope": hold.scope,
        "session": hold.session,
        "call": hold.id,
    } | ({"team": hold.team, "by": hold.made_by or None} if hold.team else {})
