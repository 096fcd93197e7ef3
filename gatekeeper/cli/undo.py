"""`gatekeeper undo`: lists the copies that the gate kept, and puts them back."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice

import click

from gatekeeper.cli.common import Failure, json_option, print_json, say
from gatekeeper.core.paths import is_within
from gatekeeper.folders import StateError, state_folder
from gatekeeper.store.copies import Copy, KeptPath, UndoStore
from gatekeeper.undo.keeping import in_words
from gatekeeper.undo.restoring import pending, restore

_LISTED = 20


@click.command("undo")
@click.argument("name", required=False, metavar="[ID]")
@click.option("--last", is_flag=True, help="Put back this project's newest copy.")
@click.option("--dry-run", is_flag=True, help="Name each file, and change nothing.")
@click.option("--all", "everything", is_flag=True, help="List every copy of every project.")
@click.option("--clear", is_flag=True, help="Remove the copy ID, or with --all every copy.")
@json_option
def command(
    name: str | None, last: bool, dry_run: bool, everything: bool, clear: bool, as_json: bool
) -> None:
    """List the copies of files that calls deleted or overwrote, or put one back.

    What an undo replaces is kept first, so an undo can be undone.

    \b
    Examples:
      gatekeeper undo
      gatekeeper undo --last
      gatekeeper undo 3fa81c07 --dry-run
    """
    chosen = bool(name) + last + everything
    if chosen > 1:
        raise click.UsageError("Give only one of ID, --last and --all.")
    if (clear and (dry_run or not chosen)) or (dry_run and not (name or last)):
        raise click.UsageError("--dry-run needs ID or --last; --clear needs those or --all.")
    store = UndoStore(state_folder())
    store.prune()
    if clear:
        _clear(store.copies() if everything else [_chosen(store, name)], as_json)
    elif not (name or last):
        _list(store, everything, as_json)
    elif dry_run:
        _show(_chosen(store, name), as_json)
    else:
        _restore(store, _chosen(store, name), as_json)


def _useful(store: UndoStore, everywhere: bool) -> Iterator[tuple[Copy, list[KeptPath]]]:
    """The copies that have something to put back, the newest first."""
    here = os.path.realpath(os.getcwd())
    for copy in store.copies():
        with suppress(StateError):
            project = copy.origin.project
            is_near = everywhere or is_within(here, project) or is_within(project, here.rstrip("/"))
            if is_near and (entries := list(pending(copy))):
                yield copy, entries


def _chosen(store: UndoStore, name: str | None) -> Copy:
    if name is None:
        for copy, _ in _useful(store, everywhere=False):
            return copy
        raise Failure("This project has nothing to put back. `gatekeeper undo --all` lists others.")
    for copy in store.copies():
        if copy.id == name:
            return copy
    raise Failure(f"No copy has the id {name}. `gatekeeper undo --all` lists them.")


def _list(store: UndoStore, everything: bool, as_json: bool) -> None:
    found = list(islice(_useful(store, everything), None if everything else _LISTED))
    for copy, entries in found:
        if as_json:
            print_json(_record(copy, entries))
        else:
            when = datetime.fromtimestamp(copy.at).strftime("%Y-%m-%d %H:%M")
            say((copy.id, "bold"), f"  {when}  ", (copy.origin.by, "cyan"), f"  {_named(entries)}")
    if not as_json:
        more = " `--all` lists older ones too." * (len(found) == _LISTED and not everything)
        say(f"\nPut one back: gatekeeper undo ID.{more}" if found else "Nothing to put back.")


def _show(copy: Copy, as_json: bool) -> None:
    entries = list(pending(copy))
    if as_json:
        print_json(_record(copy, entries))
        return
    for entry in sorted(entries):
        verb = "replace" if os.path.lexists(entry.path) and entry.kind != "stash" else "put back"
        say(f"Would {'remove' if entry.kind == 'absent' else verb} {_named([entry])}")
    if not entries:
        say("Everything in that copy is already in place.")


def _restore(store: UndoStore, copy: Copy, as_json: bool) -> None:
    done, failed, replaced = restore(store, copy)
    if as_json:
        failures = {entry.path: why for entry, why in failed}
        print_json(_record(copy, done) | {"failed": failures, "undo": replaced and replaced.id})
    else:
        for verb, removes in (("Put back", False), ("Removed", True)):
            if own := [entry for entry in done if (entry.kind == "absent") == removes]:
                say(f"{verb} {_named(own)}.")
        for entry, why in failed:
            say(("Not put back: ", "red"), f"{_named([entry])}: {why}", stderr=True)
        if replaced:
            say(f"To undo this: gatekeeper undo {replaced.id}")
        elif not done and not failed:
            say("Everything in that copy is already in place.")
    if failed:
        sys.exit(1)


def _clear(copies: Sequence[Copy], as_json: bool) -> None:
    for copy in copies:
        copy.remove()
    if as_json:
        print_json({"cleared": [copy.id for copy in copies]})
    else:
        say("Removed the copy." if len(copies) == 1 else f"Removed {len(copies):,} copies.")


def _named(entries: Sequence[KeptPath]) -> str:
    shown = [entry for entry in entries if entry.kind != "folder"] or entries
    names = [f'the stash "{e.detail}"' if e.kind == "stash" else e.path for e in shown]
    return in_words(names, os.path.realpath(os.getcwd()))


def _record(copy: Copy, entries: Sequence[KeptPath]) -> dict[str, object]:
    return {
        "id": copy.id,
        "time": datetime.fromtimestamp(copy.at).astimezone().isoformat(timespec="seconds"),
        **copy.origin._asdict(),
        "bytes": copy.size,
        "files": sorted(entry.path for entry in entries if entry.kind not in ("folder", "stash")),
        "stashes": [entry.text for entry in entries if entry.kind == "stash"],
    }
