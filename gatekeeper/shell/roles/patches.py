"""Roles of patches, whose text names the files that they change."""

from __future__ import annotations

import re

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.values import DIFF, HOLE, Value, origins_of

_HEADER = re.compile(r"^(?:---|\*\*\*) ([^\t\n]++).*+\n(?:\+\+\+|---) ([^\t\n]++)", re.MULTILINE)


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
    names = (name.strip('"') for header in _HEADER.findall(text) for name in header)
    paths = ("/".join(name.split("/")[strip:]) for name in names if name != "/dev/null")
    for path in dict.fromkeys(paths):
        if path and HOLE not in path:
            call.touch("write", Value(folder + path))


def undone(call: ProgramCall, values: list[Value]) -> None:
    """`git diff | git apply -R` leaves no copy of the work."""
    applied(call, values)
    if DIFF in origins_of(values):
        call.add("destroy", {"uncommitted"})
