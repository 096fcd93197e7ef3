"""Begins, ends and reads the pause. The audit log has a line for each change."""

from __future__ import annotations

import time
from contextlib import closing
from pathlib import Path

from gatekeeper.core.approvals.remembering import PAUSE, pause_left
from gatekeeper.core.decision import Details
from gatekeeper.core.state import EVERY_SESSION, Note
from gatekeeper.store.audit import AuditEntry
from gatekeeper.store.ledger import Ledger


def seconds_left(folder: Path) -> float:
    with closing(Ledger(folder)) as ledger:
        return pause_left(ledger.peek(EVERY_SESSION).notes, time.time())


def set_pause(folder: Path, seconds: float) -> None:
    """For that long from now. With 0, it ends."""
    now = time.time()
    with closing(Ledger(folder)) as ledger:
        assert ledger.audit is not None
        details = Details(fields={"seconds": seconds} if seconds else {})
        ledger.audit.record(AuditEntry("pause" if seconds else "resume", details=details))
        ledger.note(EVERY_SESSION, {PAUSE: Note([now, now + seconds] if seconds else None, True)})
