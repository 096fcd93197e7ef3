"""What SQL does. sqlglot is slow to import, so it is loaded when SQL is first met."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.shell.languages.sql.statement import Statement
from gatekeeper.shell.limits import Allowance

__all__ = ["Statement", "read_sql"]


def read_sql(text: str, allowance: Allowance) -> Iterator[Statement]:
    """The distinct things that the statements of `text` do, in order. It may hold holes."""
    from gatekeeper.shell.languages.sql.effects import SqlReader

    seen = set()
    for statement in SqlReader(allowance).script(text.removeprefix("\ufeff")):
        if statement not in seen:
            seen.add(statement)
            yield statement
