"""The builtins that change the shell's own state. All other commands are described in data."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from getopt import GetoptError, getopt
from itertools import pairwise
from typing import TypeAlias

from gatekeeper.core.acts import Act
from gatekeeper.shell import variables
from gatekeeper.shell.findings import Findings
from gatekeeper.shell.interpreter import Interpreter
from gatekeeper.shell.paths import matches, normalise
from gatekeeper.shell.values import (
    ENVIRONMENT,
    HOLE,
    UNKNOWN,
    Scope,
    Value,
    Values,
    check_followed,
    origins_of,
    split_lines,
)

Builtin: TypeAlias = Callable[[Interpreter, Sequence[Value], Scope, Values], Values | None]

DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
_READ_OPTION_WITH_VALUE = re.compile(r"-\w*[dinNptu]")
_TRACES = re.compile(r"[-+](?=[a-zA-Z]*[xv])[a-zA-Z]+")
_RUNS_IN_SUBSCRIPT = re.compile(r"[\w=+ ]++\[[^\]\n]*?(?:\$\(|`)")


def assign(
    findings: Findings, name: str, values: Values, scope: Scope, *, exported: bool = False
) -> None:
    """Set a variable. One that steers other programs is an act, by the command `export NAME`."""
    scope.variables[name] = values
    check_subscripts(findings, values, scope)
    if variables.steers(name, values, exported=exported):
        tags = {"gate"} if variables.steers_gate(name) else ()
        findings.add("execute", scope, Act(None, command=("export", name)), tags=tags)


def check_subscripts(findings: Findings, values: Sequence[Value], scope: Scope) -> None:
    """Where bash takes text for a variable's name or a sum, `a[$(…)]` runs even from quotes."""
    if any(_RUNS_IN_SUBSCRIPT.match(value.text) for value in values):
        findings.add("unknown", scope, note="an array subscript holds a command")


def change_folder(findings: Findings, target: Value, scope: Scope) -> None:
    check_followed([target])
    folders = findings.absolute(target, scope)
    if target.glob and not scope.site:
        found = [match for folder in folders for match in matches(folder, findings.allowance)]
        folders = list(filter(os.path.isdir, found)) or folders
    scope.move_to(HOLE if folder[0] == HOLE else normalise(folder) for folder in folders)


def _operands(words: Sequence[Value]) -> list[Value]:
    return [word for word in words[1:] if word.text == "-" or not word.text.startswith("-")]


def _cd(shell: Interpreter, words: Sequence[Value], scope: Scope, stdin: Values) -> None:
    name, before = words[0].text, tuple(Value(folder) for folder in scope.folders)
    targets = tuple(_operands(words)) or (Value("~" if name == "cd" else HOLE),)
    level = len(scope.variables.get("DIRSTACK", ()))
    if name == "pushd":
        scope.variables["DIRSTACK"] = UNKNOWN * (level + 1)
        scope.variables[f"DIRSTACK {level + 1}"] = before
    elif name == "popd":
        scope.variables["DIRSTACK"] = UNKNOWN * (level - 1)
        targets = scope.variables.get(f"DIRSTACK {level}", UNKNOWN)
    elif targets[0].text == "-":
        targets = scope.variables.get("OLDPWD", UNKNOWN)
    start = scope.copy()
    change_folder(shell.findings, targets[0], scope)
    for target in targets[1:]:  # a word that may have several values
        other = start.copy()
        change_folder(shell.findings, target, other)
        scope.merge(other)
    scope.variables["OLDPWD"] = before
    scope.variables.pop("PWD", None)


def _declare(shell: Interpreter, words: Sequence[Value], scope: Scope, stdin: Values) -> Values:
    """What is left of `export` and its like when the plain assignments have been made."""
    exported = words[0].text == "export"
    for word in _operands(words):
        name, equals, text = word.text.partition("=")
        if HOLE in name:
            shell.findings.add("execute", scope, Act(None, command=("export",)))
        elif equals:
            assign(shell.findings, name, (word.with_text(text),), scope, exported=exported)
        elif exported and name in scope.variables:
            assign(shell.findings, name, scope.variables[name], scope, exported=True)
    return (Value(HOLE, frozenset({ENVIRONMENT})),)


def _unset(shell: Interpreter, words: Sequence[Value], scope: Scope, stdin: Values) -> None:
    for word in _operands(words):
        scope.functions.pop(word.text, None)
        assign(shell.findings, word.text, (Value(""),), scope)


def _read(shell: Interpreter, words: Sequence[Value], scope: Scope, stdin: Values) -> None:
    is_read = words[0].text == "read"
    if not is_read and any(word.text.startswith("-C") for word in words):
        shell.findings.add("execute", scope, Act(None, command=(words[0].text,)))
    names = [
        word.text
        for before, word in pairwise(words)
        if word.text.isidentifier()
        and not (is_read and _READ_OPTION_WITH_VALUE.fullmatch(before.text))
    ] or ["REPLY" if is_read else "MAPFILE"]
    whole_lines = len(names) == 1 and stdin
    values = split_lines(stdin) if whole_lines else (Value(HOLE, origins_of(stdin)),)
    for name in names:
        assign(shell.findings, name, values, scope)


def _set(shell: Interpreter, words: Sequence[Value], scope: Scope, stdin: Values) -> Values:
    texts = [word.text for word in words]
    for before, text in pairwise(texts[: texts.index("--")] if "--" in texts else texts):
        if text in ("xtrace", "verbose") or _TRACES.fullmatch(text):
            shell.findings.secrecy.tracing = (before if text.isalpha() else text).startswith("-")
    if "--" in texts:
        scope.arguments = tuple(words[texts.index("--") + 1 :])
    return (Value(HOLE, frozenset({ENVIRONMENT})),) if len(words) == 1 else ()


def _shift(shell: Interpreter, words: Sequence[Value], scope: Scope, stdin: Values) -> None:
    count = words[1].text if len(words) > 1 else "1"
    is_known = count.isascii() and count.isdigit() and len(count) < 6
    scope.arguments = scope.arguments[int(count) :] if scope.arguments and is_known else None


def _getopts(shell: Interpreter, words: Sequence[Value], scope: Scope, stdin: Values) -> None:
    """The variable takes every option that is given. A `case` arm then picks its `OPTARG`."""
    texts = [value.text for value in scope.arguments or ()]
    if len(words) != 3 or scope.arguments is None or any(text[:1] == HOLE for text in texts):
        return
    with suppress(GetoptError):
        options, _ = getopt(texts, words[1].text.lstrip(":"))
        scope.variables[words[2].text] = tuple(Value(flag[1]) for flag, _ in options) or (
            Value(""),
        )
        for flag, text in options:
            given = scope.variables.get(f"OPTARG {flag[1]}", ())
            scope.variables[f"OPTARG {flag[1]}"] = (
                *given,
                Value(text, origins_of(scope.arguments)),
            )


def _alias(shell: Interpreter, words: Sequence[Value], scope: Scope, stdin: Values) -> None:
    for word in _operands(words):
        if body := word.text.partition("=")[2]:
            shell.findings.add("execute", scope, Act(None, command=("alias",)))
            shell.script(body, scope.copy(), ())


def _nothing(shell: Interpreter, words: Sequence[Value], scope: Scope, stdin: Values) -> None:
    """A builtin that touches nothing outside the shell."""


BUILTINS: dict[str, Builtin] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _cd),
    **dict.fromkeys(DECLARATIONS, _declare),
    **dict.fromkeys(("read", "mapfile", "readarray"), _read),
    **dict.fromkeys((":", "true", "false", "break", "continue", "return", "exit"), _nothing),
    **dict.fromkeys(("wait", "shopt", "let", "disown", "unalias"), _nothing),
    "alias": _alias,
    "getopts": _getopts,
    "set": _set,
    "shift": _shift,
    "unset": _unset,
}
