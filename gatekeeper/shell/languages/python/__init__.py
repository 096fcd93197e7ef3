"""Python, read with `ast`. It is always `execute`; only what it plainly does is added."""

from __future__ import annotations

from collections.abc import Sequence

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages import inline
from gatekeeper.shell.languages.python.evaluation import Evaluator
from gatekeeper.shell.values import Value


def run(call: ProgramCall, code: Value, arguments: Sequence[Value], path: str | None) -> None:
    scope, call.scope = call.scope, call.scope.copy()  # it may change folder
    try:
        is_valid = Evaluator(call, arguments, path).main(code.text)
    finally:
        call.scope = scope
    if not is_valid and path is None:  # another version of Python may accept it
        inline.judge(call, [code])
