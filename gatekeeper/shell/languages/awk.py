"""awk programs, which can read and write files and run commands."""

from __future__ import annotations

import re

from gatekeeper.core.acts import UNRESOLVED
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.parsing.scanner import unescape
from gatekeeper.shell.roles import processes, running
from gatekeeper.shell.values import HOLE, Value

_TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*+"?|#[^\n]*|\\\n|\|\||>>|>=|\w+|[^ \t]', re.DOTALL)
_REGEX = re.compile(r"/(?:\\.|\[[^\]\n]{0,200}\]|[^/\\\n])*+/?")
_BEFORE_REGEX = frozenset("(,{};\n!~&=?:") | {"||", "print", "return"}
_ENDS = frozenset(";}\n)")


def judge(call: ProgramCall, values: list[Value]) -> None:
    program = "\n".join(value.text for value in values)
    if HOLE in program and not program.strip(HOLE):
        call.add("unknown", {UNRESOLVED}, "the awk program is not known until it runs")
        return
    call.findings.allowance.spend(text=200 * program.count("["))  # each is searched for its ]
    tokens = ["\n", *_tokens(program), "\n", "\n", "\n"]
    if patterns := [Value(token[1:-1]) for token in tokens if token[0] == "/" and len(token) > 2]:
        processes.searched(call, patterns[:1])
    depth, printing = 0, None  # `printing` is the depth at which the open print statement began
    for at, token in enumerate(tokens[:-3]):
        depth += (token in "([") - (token in ")]")
        if token in ("print", "printf"):
            printing = depth
        elif token in (";", "}") or (token == "\n" and tokens[at - 1] != ","):
            printing = None
        elif token in (">", ">>") and printing == depth:
            call.write(_string(tokens, at + 1))
        elif token == "<" and "getline" in tokens[max(at - 2, 0) : at]:
            call.read(_string(tokens, at + 1))
        elif token == "system":
            _run(call, _string(tokens, at + 2))
        elif token == "|":
            reads = tokens[at + 1] == "getline"
            _run(call, Value(_literal(tokens[at - 1])) if reads else _string(tokens, at + 1))
        elif token == "@":
            call.add("execute", note="awk loads other code")


def _tokens(program: str) -> list[str]:
    tokens, at = ["\n"], 0
    while match := _TOKEN.search(program, at):
        if match[0] == "/" and tokens[-1] in _BEFORE_REGEX:
            match = _REGEX.match(program, match.start()) or match
        at = match.end()
        if not match[0].startswith(("#", "\\")):
            tokens.append(match[0])
    return tokens


def _literal(token: str) -> str:
    return unescape(token[1:-1]) if token.startswith('"') else HOLE


def _string(tokens: list[str], at: int) -> Value:
    """The string that starts at a token, with a hole for whatever is joined to it."""
    text = _literal(tokens[at])
    return Value(text if tokens[at + 1] in _ENDS or text == HOLE else text + HOLE)


def _run(call: ProgramCall, command: Value) -> None:
    if command.text == HOLE:
        call.add("execute")
    else:
        running.hooks(call, [command])
