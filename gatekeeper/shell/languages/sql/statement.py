"""What one SQL statement does to one table."""

from __future__ import annotations

from typing import NamedTuple

from gatekeeper.core.acts import UNRESOLVED, Act
from gatekeeper.shell.values import HOLE


class Statement(NamedTuple):
    effect: str  # read, write, destroy or unknown
    kind: str  # such as INSERT, DROP TABLE or DELETE of every row
    table: str = ""  # or the schema, user or other thing that it names; "" if that is not plain
    context: str = ""  # what earlier statements chose, as `USE shop` does
    sources: tuple[str, ...] = ()  # the files and URLs that it reads
    output: str = ""  # the file that it writes, on the machine that runs it
    is_alarming: bool = False  # it was not understood, and may lose data

    def act(self, database: str | None) -> Act:
        """`database` is None if it is not known. The act then has no subject."""
        tags = {"database", "destructive"} if self.is_alarming else {"database"}
        if self.effect == "unknown":
            reasons = {HOLE: "is not known until it runs", "PROGRAM": "runs a program"}
            note = reasons.get(self.kind, "could not be parsed")
            tags |= {UNRESOLVED} if self.kind == HOLE else set()
            return Act("unknown", tags=frozenset(tags), note=f"the SQL {note}")
        note = f"{self.kind} on {self.table}" if self.table else self.kind
        place = " ".join(filter(None, (database, self.context)))
        subject = f"{note} in {place}" if place else note
        if database is None or not self.table or HOLE in subject:
            subject = ""
        note = note.replace(HOLE, "…")[:120]
        return Act(self.effect, tags=frozenset(tags), note=note, subject=subject)
