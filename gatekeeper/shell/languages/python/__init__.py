"""Python, read with `ast`. It is always `execute`; only what it plainly does is added."""

from __future__ import annotations

from collections.abc import Sequence

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages import inline
from gatekeeper.shell.languages.python.evaluation import Evaluator
from gatekeeper.shell.roles import running
from gatekeeper.shell.values import HOLE, Value, files_behind


def judge(call: ProgramCall, values: list[Value]) -> None:
    """Code in a word, or on the standard input."""
    call.add("execute")
    arguments = call.values("argument")
    for value in values:
        for path in files_behind([value]):
            if text := call.findings.scripts.read(path):
                with call.shell.inside(path, arguments):
                    run(call, Value(text), arguments, path)
        if value.text.strip(HOLE + "\n "):
            run(call, value, arguments, None)
        else:
            running.check_hidden(call, [value])


def run(call: ProgramCall, code: Value, arguments: Sequence[Value], path: str | None) -> None:
    scope, call.scope = call.scope, call.scope.copy()  # it may change folder
    try:
        is_valid = Evaluator(call, arguments, path).main(code.text)
    finally:
        call.scope = scope
    if not is_valid and path is None:  # another version of Python may accept it
        inline.judge(call, [code])
