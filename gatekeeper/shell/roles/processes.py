"""Roles of words that name processes."""

from __future__ import annotations

import re

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.values import GATE, PROCESSES, WHOLESALE, Value

_GATE = re.compile(r"atekeep", re.IGNORECASE)  # also in `grep [g]atekeeper`
_DECORATION = re.compile(r"\\b|\.[*+]|[\[\]()^$\\?*]")


def ids(call: ProgramCall, values: list[Value]) -> None:
    _aim(call, values, wholesale=any(WHOLESALE in value.origins for value in values))


def names(call: ProgramCall, values: list[Value]) -> None:
    _aim(call, values, wholesale=True)


def patterns(call: ProgramCall, values: list[Value]) -> None:
    _aim(call, values, wholesale=_is_wide(call, values))


def searched(call: ProgramCall, values: list[Value]) -> None:
    """A search through a list of processes, which `kill` may be given next."""
    if any(_GATE.search(value.text) for value in values):
        call.origins.add(GATE)
    if PROCESSES in call.origins and "invert" not in call.roles:
        if _is_wide(call, values):
            call.origins.add(WHOLESALE)
        else:
            call.origins -= {PROCESSES, WHOLESALE}


def _aim(call: ProgramCall, values: list[Value], *, wholesale: bool) -> None:
    """A program that writes signals the processes. Any other prints them."""
    at_gate = any(GATE in value.origins or _GATE.search(value.text) for value in values)
    if not call.declares("write"):
        call.origins |= {GATE} if at_gate else {WHOLESALE} if wholesale else set()
    elif at_gate or wholesale:
        call.add("write", {"gate" if at_gate else "wholesale"})


def _is_wide(call: ProgramCall, patterns: list[Value]) -> bool:
    """Whether a pattern is no more than the name of a program that many people run."""
    shared = call.shell.programs.find(".shared")
    assert shared is not None
    choices = (choice for pattern in patterns for choice in pattern.text.split("|"))
    return any(
        not name or shared.subcommand(name.rpartition("bin/")[2].lower()[:100])
        for name in (_DECORATION.sub("", choice).strip(" .") for choice in choices)
    )
