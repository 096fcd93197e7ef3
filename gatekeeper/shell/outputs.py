"""What a command prints, as far as its description and its words tell."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from gatekeeper.shell.builtins import assign
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.parsing.scanner import unescape
from gatekeeper.shell.roles.files import listed_paths
from gatekeeper.shell.roles.git import current_branch
from gatekeeper.shell.values import (
    ANY_DEPTH,
    DECODED,
    DIFF,
    DOWNLOAD,
    ENVIRONMENT,
    HOLE,
    OUTPUT,
    PROCESSES,
    RECODED,
    SECRET,
    WHOLESALE,
    Value,
    Values,
    bounded,
    joined,
    naming,
    origins_of,
    split_lines,
)
from gatekeeper.shell.variables import NUMBER

_CONVERSION = re.compile(r"%[-+ #0-9.]{0,20}[a-zA-Z]")


def output(call: ProgramCall) -> Values:
    """What the command prints, unless that goes into a variable."""
    if call.output is not None:
        return call.output
    prints = call.behaviour.prints
    printed = PRINTS[prints][0](call) if prints else _opaque(call)
    for name in call.values("result"):
        assign(call.findings, name.text, printed, call.scope)
    return () if call.values("result") else printed


def _opaque(call: ProgramCall, *origins: str) -> Values:
    return (Value(HOLE, frozenset({*call.origins, *origins, *naming(call.stdin), OUTPUT})),)


def _opaque_from(origin: str) -> Callable[[ProgramCall], Values]:
    return lambda call: _opaque(call, origin)


def _shown(call: ProgramCall, line: Value) -> Values:
    if SECRET in line.origins and HOLE in line.text:
        call.add("read", {"secret"}, "it prints a secret")
    return (line,)


def _arguments(call: ProgramCall) -> Values:
    line = joined(call.operands)
    return _shown(call, line.with_text(unescape(line.text)) if "escapes" in call.roles else line)


def _format(call: ProgramCall) -> Values:
    if not (operands := call.operands):
        return ()
    first, *between = _CONVERSION.split(unescape(operands[0].text))
    texts = [value.text for value in operands[1:]]
    call.findings.allowance.spend(text=len(operands[0].text) * len(texts) // (len(between) or 1))
    pieces = []
    for start in range(0, len(texts) or 1, len(between) or len(texts) or 1):
        filled = texts[start : start + len(between)] + [""] * len(between)
        pieces += [first, *(a + b for a, b in zip(filled, between, strict=False))]
    return _shown(call, joined(operands).with_text("".join(pieces)))


def _input(call: ProgramCall) -> Values:
    files = [value for value in call.values("read") if value.text != "-"]
    if not files:
        # What feeds a pipe has been judged, so this is for a heredoc.
        if call.shell.pipe_start is None and not call.values("write"):
            _shown(call, joined(call.stdin))
        return call.stdin or _opaque(call)
    contents = (
        call.findings.recall(file, call.scope)
        or _opaque(call, *origins_of(call.findings.on_disk(file, call.scope)))
        for file in files
    )
    return bounded(piece for content in contents for piece in content)


def _lines(call: ProgramCall) -> Values:
    if call.values("read") or not call.stdin:
        return _opaque(call)
    origins = frozenset(call.origins)
    return tuple(
        # Some of what `*` matches is no longer the whole folder.
        Value(text[:-1] + HOLE, origins) if text.endswith("/*") else Value(text, origins, glob)
        for text, _, glob in split_lines(call.stdin)
    )


def _assembled(call: ProgramCall) -> Values:
    return (Value(HOLE, origins_of(call.values(*call.roles)).union(call.origins)),)


def _parents(call: ProgramCall) -> Values:
    return tuple(value.with_text(_parent(value.text)) for value in call.operands)


def _name(call: ProgramCall) -> Values:
    return tuple(
        each.with_text(os.path.basename(each.text.rstrip("/"))) for each in call.operands[:1]
    )


def _parent(path: str) -> str:
    return HOLE if path[:1] in (HOLE, "") else os.path.dirname(path.rstrip("/")) or "."


def _absolute(call: ProgramCall) -> Values:
    values = call.operands or [Value(".")]
    paths = (path for value in values for path in call.absolute(value))
    return bounded(Value(os.path.normpath(path), origins_of(values)) for path in paths)


def _project(call: ProgramCall) -> Values:
    roots = call.findings.place.project
    return tuple(
        Value(next((root for root in roots if (folder + "/").startswith(root + "/")), folder))
        for folder in call.scope.folders
    )


def _temporary(call: ProgramCall) -> Values:
    folder = (*call.findings.place.tmp, "/tmp")[0]
    return (Value(f"{folder}/tmp.{len(call.findings.acts)}"),)


PRINTS: dict[str, tuple[Callable[[ProgramCall], Values], str]] = {
    "arguments": (_arguments, "Its operands, as `echo` does."),
    "format": (_format, "Its operands through a format, as `printf` does."),
    "assembled": (_assembled, "Text that is made of its arguments alone."),
    "input": (_input, "Its files or its input, unchanged."),
    "lines": (_lines, "Some of the lines of its input."),
    "paths": (listed_paths, "Paths at or below its operands."),
    "absolute": (_absolute, "The absolute path of its operand, or of the working directory."),
    "parent": (_parents, "The folder that holds its operand."),
    "name": (_name, "Its operand's name."),
    "project": (_project, "The root of the repository."),
    "repository": (lambda _: (Value(".git"),), "The repository's own folder."),
    "branch": (current_branch, "The name of the branch that is checked out."),
    "everything": (
        lambda _: (Value("./*", frozenset({ANY_DEPTH}), glob=True),),
        "Any file here, tracked or not.",
    ),
    "changes": (_opaque_from(DIFF), "A patch of the uncommitted work."),
    "download": (_opaque_from(DOWNLOAD), "Something from the network."),
    "temporary": (_temporary, "A new path in the temporary folder."),
    "word": (lambda _: (NUMBER,), "A harmless word, such as a date, a count or an id."),
    "environment": (_opaque_from(ENVIRONMENT), "Environment variables."),
    "all-ids": (
        lambda _: (NUMBER._replace(origins=frozenset({WHOLESALE})),),
        "The ids of all that runs.",
    ),
    "processes": (_opaque_from(PROCESSES), "A list of running processes."),
    "decoded": (_opaque_from(DECODED), "Its input in another encoding."),
    "recoded": (_opaque_from(RECODED), "Its input, unpacked or unscrambled."),
}
