"""Brings a ledger of an earlier format up to date, inside the caller's transaction."""

from __future__ import annotations

import json
import sqlite3
import time

from gatekeeper.core.purposes import schedules
from gatekeeper.store.encoding import dumps


def from_version_1(connection: sqlite3.Connection) -> None:
    execute = connection.execute
    # Only a second delivery read these, and a call that other policies answered is judged anew.
    execute("UPDATE calls SET answer = NULL WHERE answer IS NOT NULL")
    execute("DELETE FROM origins WHERE pool = 'asked'")
    for row, data in execute("SELECT rowid, data FROM conversations").fetchall():
        try:
            request = json.loads(data)
            request["number"] = request.pop("request")
        except (ValueError, KeyError, AttributeError):
            raise sqlite3.DatabaseError("a row cannot be read") from None
        execute("UPDATE conversations SET data = ? WHERE rowid = ?", (dumps(request), row))
    execute("ALTER TABLE marks RENAME TO notes")
    execute("ALTER TABLE notes RENAME COLUMN digest TO key")
    execute("ALTER TABLE notes ADD COLUMN value TEXT")
    until = time.time() + schedules.LIFETIME
    for session, digest in execute("SELECT session, key FROM notes").fetchall():
        note = (f"{schedules.KIND}:{digest}", dumps({"prompt": digest, "until": until}))
        query = "UPDATE notes SET key = ?, value = ? WHERE session = ? AND key = ?"
        execute(query, (*note, session, digest))
    execute("PRAGMA user_version = 2")
