"""PowerShell. Its cmdlets are described as programs are, and others are judged as in bash."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from contextlib import suppress

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages.powershell.runner import Runner
from gatekeeper.shell.roles import running
from gatekeeper.shell.values import DECODED, HOLE, Value, files_behind, joined


def judge(call: ProgramCall, values: list[Value]) -> None:
    """The text after `-Command`, or on the standard input."""
    call.add("execute")
    text = joined([*values, *call.values("argument")])
    for path in files_behind([text]):
        if found := call.findings.scripts.read(path):
            with call.shell.inside(path):
                run(call, Value(found), (), path)
    if text.text.strip(HOLE + "\n "):
        run(call, text, (), None)
    else:
        running.check_hidden(call, [text])


def encoded(call: ProgramCall, values: list[Value]) -> None:
    running.check_hidden(call, [Value(HOLE, frozenset({DECODED}))])
    with suppress(ValueError):
        run(call, Value(base64.b64decode(values[0].text).decode("utf-16-le")), (), None)


def run(call: ProgramCall, text: Value, arguments: Sequence[Value], path: str | None) -> None:
    scope = call.scope.copy()
    if path:
        scope.arguments = scope.variables["$args"] = tuple(arguments)
        scope.variables["$psscriptroot"] = (Value(path.rpartition("/")[0]),)
    Runner(call.shell, scope).script(text.text)
