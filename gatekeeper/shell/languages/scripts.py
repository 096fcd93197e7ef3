"""Files and tasks that are run. Each is `execute`, and is judged by its text where that is seen."""

from __future__ import annotations

import os
import re
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress

from gatekeeper.shell import variables
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages import inline, makefile, package_json, powershell, python
from gatekeeper.shell.roles import running
from gatekeeper.shell.values import DECODED, DOWNLOAD, HOLE, Value, files_behind, joined, origins_of

_INTERPRETER = re.compile(r"#![ \t]*+(?:\S*/env(?:[ \t]++-\S++)*+[ \t]++)?(?:\S*/)?(\S++)")
_BY_SUFFIX = {".py": "python", ".ps1": "powershell"}
_PARSED = {"python": python.run, "powershell": powershell.run}


def tasks(call: ProgramCall, values: list[Value]) -> None:
    call.add("execute")
    running.judge_names(call, (value.text for value in values))


def files(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        run_file(call, value, call.values("argument"))


def shell_files(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        if call.behaviour.inside == "shell":  # source
            start = len(call.findings.acts)
            call.touch("read", value)
            call.findings.secrecy.load(start)
        run_file(call, value, call.values("argument"))


def python_code(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        _code(call, "python", value, call.values("argument"))


def powershell_code(call: ProgramCall, values: list[Value]) -> None:
    _code(call, "powershell", joined([*values, *call.values("argument")]), ())


def encoded_powershell(call: ProgramCall, values: list[Value]) -> None:
    running.check_hidden(call, [Value(HOLE, frozenset({DECODED}))])
    with suppress(ValueError):
        powershell.run(call, Value(b64decode(values[0].text).decode("utf-16-le")), (), None)


def _code(call: ProgramCall, language: str, code: Value, arguments: Sequence[Value]) -> None:
    """Code in a word, or on the standard input."""
    call.add("execute")
    for path, text in call.scripts_in(code):
        with call.shell.inside(path, arguments):
            _PARSED[language](call, Value(text), arguments, path)
    if code.is_unseen:
        running.check_hidden(call, [code])
    else:
        _PARSED[language](call, code, arguments, None)


def unasked(call: ProgramCall) -> None:
    """The files that a program runs though no word names them, such as hooks and Makefiles."""
    runs = call.behaviour.runs
    if "package.json" in runs:
        package_json.judge(call)
    elif "Makefile" in runs:
        makefile.judge(call)
    elif runs:
        call.findings.allowance.spend(text=len(call.findings.written))
        for path in list(call.findings.written):
            if os.path.basename(path) in runs:
                run_file(call, Value(path))
    elif call.behaviour.stdin == "python" and (words := call.values("command")):
        name = words[0].text  # python -m tools.tidy
        if not name.endswith(".py"):
            for suffix in (".py", "/__main__.py"):
                _judge(call, Value(name.replace(".", "/") + suffix), words[1:])


def run_file(call: ProgramCall, file: Value, arguments: Sequence[Value] = ()) -> None:
    if running.run_url(call, file):
        return
    tags = {"downloaded"} if DOWNLOAD in origins_of(call.contents(file)) else set()
    count = len(call.findings.acts)
    call.touch("execute", file, tags=tags)
    if len(call.findings.acts) == count:
        call.add("execute", tags)
    if not tags:
        _judge(call, file, arguments)


def _judge(call: ProgramCall, file: Value, arguments: Sequence[Value]) -> None:
    written, scripts = call.findings.recall(file, call.scope), call.findings.scripts
    running.check_hidden(call, written)
    effects, output = set(call.effects), call.output
    for path in files_behind(written or call.findings.on_disk(file, call.scope, expand=True)):
        text = None if (path, "") in scripts.open else scripts.read(path, trusted_too=True)
        followed = ("script",) if scripts.is_trusted(path) else ("script", *_PARSED)
        if text and _language(call, file, text) in followed:
            with call.shell.inside(path, arguments):
                _run(call, file, Value(text), arguments)
            if scripts.is_trusted(path):
                call.effects, call.output = effects, output
    if not (code := Value(joined(written, "\n").text)).is_unseen:
        with call.shell.inside(file.shown, arguments, on_disk=False):
            _run(call, file, code, arguments)


def _language(call: ProgramCall, file: Value, text: str) -> str | None:
    """The role that the file's interpreter gives to code on its input."""
    if "shell-file" in call.roles:
        return "script"
    if "run" in call.roles:
        return call.behaviour.stdin
    by_suffix = _BY_SUFFIX.get(os.path.splitext(file.text)[1])
    if not (line := _INTERPRETER.match(text)):
        return by_suffix or "script"
    spec = call.shell.programs.find(line[1])
    return (spec and spec.behaviour.stdin) or by_suffix or ("python" if line[1] == "uv" else None)


def _run(call: ProgramCall, file: Value, text: Value, arguments: Sequence[Value]) -> None:
    language = _language(call, file, text.text)
    if language in _PARSED:
        _PARSED[language](call, text, arguments, call.absolute(file)[0])
    elif language != "script":
        inline.judge(call, [text])
    elif call.behaviour.inside == "shell":
        scope, outer = call.scope, call.scope.variables.get("BASH_SOURCE", (file,))
        scope.variables["BASH_SOURCE"], given = (file,), scope.arguments
        scope.arguments = tuple(arguments) or given
        before = scope.variables.copy()
        running.run_script(call, text, scope)
        scope.variables["BASH_SOURCE"], scope.arguments = outer, given
        for name in filter(variables.is_secret, scope.variables):
            if scope.variables[name] is not before.get(name):  # it stays a secret, unseen
                scope.variables[name] = variables.inherited(name)
    else:
        scope = call.scope.copy()
        scope.arguments, scope.functions = tuple(arguments), {}
        scope.variables["0"] = scope.variables["BASH_SOURCE"] = (file,)
        running.run_script(call, text, scope)
