"""The paths that a command such as `ls` or `find` lists."""

from __future__ import annotations

import os
from collections.abc import Sequence

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.secrecy import is_env_file
from gatekeeper.shell.values import ANY_DEPTH, HOLE, Value, Values, bounded


def listed_paths(call: ProgramCall, operands: Sequence[Value] = ()) -> Values:
    """Paths at or below those that the command was given."""
    roots = call.values("list", "read") or [Value(".")]
    deep = frozenset({ANY_DEPTH})
    return bounded(
        root if root.glob or _is_file(root.text) else Value(f"{root.text}/{HOLE}", deep)
        for root in roots
    )


def _is_file(path: str) -> bool:
    return bool(os.path.splitext(path)[1]) or is_env_file(path)
