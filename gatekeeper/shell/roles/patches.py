"""Roles of patches, whose text names the files that they change."""

from __future__ import annotations

import os
import re

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.values import DIFF, HOLE, Value, origins_of

_HEADER = re.compile(  # but not the two ranges of lines in a context diff
    r"^(?:---|\*\*\*) (?![\d,]++ \*{4})([^\t\r\n]++).*+\n(?:\+\+\+|---) ([^\t\r\n]++)", re.MULTILINE
)


def files(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        call.read(value)
        applied(call, list(call.text_of(value)))


def applied(call: ProgramCall, values: list[Value]) -> None:
    names_file = "write" in call.behaviour.operands and call.operands
    if names_file or not call.declares("write"):
        return
    call.add("write")  # a rename or a binary file has no such header
    on_disk = (text for _, text in call.scripts_in(*values, trusted_too=True))
    text = "\n".join([*(value.text for value in values), *on_disk])
    # With no `-p`, git drops the `a/` and `b/`, and `patch` takes the name alone.
    given = "".join(call.texts("strip")[-1:])
    strip = int(given[:4]) if given.isdecimal() else 1 if call.behaviour.repository else -1
    folder = "".join(f"{value.text}/" for value in call.values("into")[-1:])
    paths = (path for header in _HEADER.findall(text) for path in _changed(header, strip))
    for path in dict.fromkeys(paths):
        if path and HOLE not in path:
            call.touch("write", Value(folder + path))


def _changed(header: tuple[str, str], strip: int) -> tuple[str, ...]:
    """Either name may be the file's, unless the first is where the author kept an original."""
    names = (name.strip('"') for name in header)
    old, new = ("/".join(e.split("/")[strip:]) * (e != "/dev/null") for e in names)
    is_original = os.path.isabs(old) and new[:1] not in ("", "/") and not os.path.lexists(old)
    return (new,) if is_original else (old, new)


def undone(call: ProgramCall, values: list[Value]) -> None:
    """`git diff | git apply -R` leaves no copy of the work."""
    applied(call, values)
    if DIFF in origins_of(values):
        call.add("destroy", {"uncommitted"})
