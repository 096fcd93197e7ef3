"""PowerShell. Its cmdlets are described as programs are, and others are judged as in bash."""

from __future__ import annotations

from collections.abc import Sequence

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages.powershell.runner import Runner
from gatekeeper.shell.values import Value


def run(call: ProgramCall, text: Value, arguments: Sequence[Value], path: str | None) -> None:
    scope = call.scope.copy()
    if path:
        scope.arguments = scope.variables["$args"] = tuple(arguments)
        scope.variables["$psscriptroot"] = (Value(path.rpartition("/")[0]),)
    Runner(call.shell, scope).script(text.text)
