"""Files and tasks that are run."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from gatekeeper.shell.call import Call
from gatekeeper.shell.languages import inline
from gatekeeper.shell.roles import running
from gatekeeper.shell.values import DOWNLOAD, Value, origins_of

_SHELL_LINE = re.compile(r"#!\S*(?:/| ?env )(?:ba|z|da)?sh\b")


def tasks(call: Call, values: list[Value]) -> None:
    call.add("execute")
    running.judge_names(call, (value.text for value in values))


def files(call: Call, values: list[Value]) -> None:
    for value in values:
        run_file(call, value)


def shell_files(call: Call, values: list[Value]) -> None:
    for value in values:
        if call.by.command[0] in ("source", "."):
            start = len(call.findings.acts)
            call.touch("read", value)
            call.findings.secrecy.load(start)
        run_file(call, value, call.values("argument"))


def written_hooks(call: Call) -> None:
    """The files that a program runs unasked, such as git's hooks, if this line wrote them."""
    if call.behaviour.runs:
        call.findings.allowance.spend(text=len(call.findings.written))
        for path in list(call.findings.written):
            if os.path.basename(path) in call.behaviour.runs:
                run_file(call, Value(path))


def run_file(call: Call, file: Value, arguments: Sequence[Value] = ()) -> None:
    """Run a file. If this line wrote or downloaded it, what it holds is judged too."""
    if running.run_url(call, file):
        return
    content = call.findings.recall(file, call.scope)
    tags = {"downloaded"} if DOWNLOAD in origins_of(call.contents(file)) else set()
    count = len(call.findings.acts)
    call.touch("execute", file, tags=tags)
    if len(call.findings.acts) == count:
        call.add("execute", tags)
    for piece in () if tags else content:
        if _is_shell_text(call, piece):
            scope = running.new_shell(call.scope, arguments)
            scope.variables["0"] = scope.variables["BASH_SOURCE"] = (file,)
            running.run_script(call, piece, scope)
        else:
            inline.judge(call, [piece])


def _is_shell_text(call: Call, text: Value) -> bool:
    """A file that is run by its path goes to the shell, unless its first line names another."""
    if "shell-file" in call.roles:
        return True
    if "run" in call.roles:
        return False
    return not text.text.startswith("#!") or _SHELL_LINE.match(text.text) is not None
