"""The scripts in `package.json` that a package manager runs."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from itertools import islice

from gatekeeper.core.paths import ancestors
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.values import Value
from gatekeeper.shell.vocabulary import COMMANDS


def judge(call: ProgramCall) -> None:
    if not COMMANDS["other_package"].isdisjoint(call.by.flags):
        return None
    words = call.values("task", "command", "argument")
    subcommand = call.by.command[-1] if len(call.by.command) > 1 else "run"
    if "task..." in call.behaviour.operands:  # npm-run-all and its like
        return _find(call, dict.fromkeys((word.text for word in words), ()))
    if subcommand.startswith("run"):
        name, words = words[0].text if words else "install", words[1:]
    else:
        name = COMMANDS.data["short_for_script"].get(subcommand, subcommand)
    names = [f"pre{name}", name, f"post{name}", *(["prepare"] if name == "install" else ())]
    if "--ignore-scripts" in call.by.flags or (name == "install" and call.by.operands):
        names = [] if name == "install" else [name]
    return _find(call, {each: words if each == name else () for each in names})


def _find(call: ProgramCall, wanted: Mapping[str, Sequence[Value]]) -> None:
    for folder in call.scope.folders:
        for above in islice(ancestors(folder), 8):
            file = Value(os.path.join(above, "package.json"))
            if found := call.script_text(file, trusted_too=True):
                _run(call, file.text, *found, wanted)
            if found or os.path.lexists(file.text):
                break


def _run(
    call: ProgramCall, path: str, text: str, on_disk: bool, wanted: Mapping[str, Sequence[Value]]
) -> None:
    try:
        scripts = dict(json.loads(text)["scripts"])
    except (ValueError, TypeError, LookupError, RecursionError):
        return  # the package manager runs none of it either
    for name, words in wanted.items():
        if isinstance(scripts.get(name), str) and (path, name) not in call.findings.scripts.open:
            scope = call.scope.copy()
            scope.folders, scope.functions = (os.path.dirname(path),), {}
            line = " ".join([scripts[name], *(shlex.quote(word.text) for word in words)])
            with call.shell.inside(path, task=name, on_disk=on_disk):
                call.shell.script(line, scope, ())
