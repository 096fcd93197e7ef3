"""A person's view of the holds in the ledger."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from gatekeeper.claude.events import HookEvent
from gatekeeper.core import progress
from gatekeeper.core.holds import hold_id
from gatekeeper.core.lifecycle import Signal
from gatekeeper.core.state import Record
from gatekeeper.core.verdicts import Decision
from gatekeeper.runtime import database
from gatekeeper.runtime.audit import AuditLog
from gatekeeper.runtime.ledger import Ledger


def waiting_holds(folder: Path, now: float) -> dict[str, Record]:
    """By their ids, oldest first. A call that several layers hold is one hold."""
    if not (folder / database.FILE).exists():
        return {}
    with Ledger(folder).open("", now) as page:
        return {hold_id(hold): hold for hold in page.holds()}


def settle(folder: Path, ids: Collection[str], signal: Signal, now: float) -> None:
    ledger, audit = Ledger(folder), AuditLog(folder)
    for name, held in waiting_holds(folder, now).items():
        if name not in ids:
            continue
        with ledger.open(held.session, now) as page:
            for hold in page.holds():
                if hold.key == held.key:
                    progress.move(page.state(hold.layer), hold, signal)
        call = {"session_id": held.session, "tool_name": held.tool, "tool_use_id": held.id}
        facts = {"hold": name, "outcome": str(signal)}
        audit.record(HookEvent("settle", call), Decision(facts=facts), None)
