"""Checks what the gate depends on: the policies, its state and a browser."""

from __future__ import annotations

import os
import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from gatekeeper.folders import StateError, make_private, state_folder
from gatekeeper.hosts.diagnosis.findings import ERROR, OK, WARNING, Diagnosis
from gatekeeper.policy.sources import IMPLIED_PACK
from gatekeeper.store import audit
from gatekeeper.store.settling import holds_in
from gatekeeper.store.sqlite import database
from gatekeeper.web.chromium import SETTING, find_chromium
from gatekeeper.workspace import Invocation, Workspaces, workspace_here


def check_policies(names: list[str | None]) -> Iterator[Diagnosis]:
    """Every layer that applies here, under each --policy that a hook names."""
    here, workspaces = Invocation.here(None), Workspaces(frozen=True)
    for name in dict.fromkeys(names):
        for loaded in workspaces.get(replace(here, policies=(name,))).loaded:
            path = loaded.source.path
            if pulled := loaded.pulled:
                yield Diagnosis(OK, "revision", f"The {loaded.source.role} layer has {pulled}.")
            if errors := loaded.errors:
                more = f", and {len(errors) - 1} more" * (len(errors) > 1)
                option = f" --policy {shlex.quote(path)}" * loaded.source.required
                text = f"Every call is refused while a policy is broken: {errors[0]}{more}."
                repair = f"Correct what `gatekeeper validate{option}` reports."
                yield Diagnosis(ERROR, "policy_broken", text, repair)
            elif any(layer.monitor for layer in loaded.layers):
                tried = [*loaded.draft.trials, *(f"`{each}`" for each in loaded.draft.tried)]
                path = path if loaded.draft.monitors else " and ".join(tried)
                text = f"{path} is in monitor mode: its verdicts are logged, and change nothing."
                repair = "When `gatekeeper log --summary` looks right, remove `mode: monitor`."
                yield Diagnosis(WARNING, "policy_monitored", text, repair)
            elif loaded.layers:
                shown = path if loaded.source.required or os.path.exists(path) else IMPLIED_PACK
                yield Diagnosis(OK, "policy", f"The {loaded.source.role} policy is {shown}.")


def check_state() -> Iterator[Diagnosis]:
    folder = state_folder()
    try:
        make_private(folder)
        _check_writable(folder)
    except StateError as error:
        yield Diagnosis(ERROR, "state_unusable", *_cause_and_repair(error))
        return
    policies = workspace_here(None).policies
    try:
        with holds_in(folder) as held:
            fault, holds = held.exchange(policies.layers), held.waiting()
        _check_ledger(folder)
    except StateError as error:
        yield Diagnosis(ERROR, "ledger_unusable", *_cause_and_repair(error))
        return
    yield Diagnosis(OK, "state", f"The ledger and the log are in {folder}.")
    if fault:
        yield Diagnosis(ERROR, "team_unreachable", *_cause_and_repair(fault))
    elif policies.teams:
        yield Diagnosis(OK, "team", f"The database of team {', '.join(policies.teams)} answers.")
    if holds:
        tools = ", ".join(sorted({hold.tool for hold in holds.values()}))
        text = f"Changes whose outcome is unknown: {len(holds)}, through {tools}."
        repair = "Find out what happened, then lift each hold with `gatekeeper settle`."
        yield Diagnosis(WARNING, "holds_waiting", text, repair)


def _check_writable(folder: Path) -> None:
    for path in (folder, folder / audit.FILE):
        if path.exists() and not (os.access(path, os.W_OK) and path.is_dir() == (path == folder)):
            raise StateError(f"{path} cannot be written. Make it writable, or move it aside")


def _check_ledger(folder: Path) -> None:
    """Damage may lie in a table that only a later call will read."""
    if database.was_made(folder):
        with closing(database.Database(folder)) as ledger, ledger.transaction() as connection:
            if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("it fails SQLite's check")  # leaves as a StateError


def _cause_and_repair(error: StateError) -> tuple[str, str]:
    cause, _, repair = str(error).rpartition(". ")
    if not cause:
        cause, repair = repair, "Check the disk and the folder's permissions"
    return f"{cause[0].upper()}{cause[1:]}.", f"{repair}."


def check_chromium() -> Diagnosis:
    if path := find_chromium(os.environ):
        return Diagnosis(OK, "chromium", f"Chromium is {path}.")
    cause = f"{SETTING} names no program" if os.environ.get(SETTING) else "There is no Chromium"
    text = f"{cause}, so pages that are built by script are left to the agent's own tool."
    return Diagnosis(
        WARNING, "no_chromium", text, f"Install Chromium, or set {SETTING} to its path."
    )
