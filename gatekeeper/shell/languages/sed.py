"""sed scripts, which can read and write files and run commands."""

from __future__ import annotations

import re

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.roles import running
from gatekeeper.shell.values import HOLE, Value

_BRACKET = r"\[\^?\]?(?:\[:\w+:\]|[^\]\n]){0,200}+\]"
_ADDRESS = re.compile(
    rf"(?:[\s;{{}}!,0-9$~+\0]++|/(?:\\.|{_BRACKET}|[^/\\])*+/[IM]*"
    r"|\\(.)(?:\\.|(?!\1).)*+\1[IM]*)*+",
    re.DOTALL,
)
_REPLACEMENT = re.compile(
    rf"([^\\\n])(?:\\.|{_BRACKET}|(?!\1).)*+\1(?:\\.|(?!\1).)*+\1(?P<flags>[0-9gpiImMe\0]*)",
    re.DOTALL,
)
_TEXT = re.compile(r"(?:\\.|[^\n])*+", re.DOTALL)
_LINE = re.compile(r"[^\n]*")
_LABEL = re.compile(r"[^\n;]*")
_HARMLESS = frozenset("=dDgGhHlnNpPqQxzF")


def judge(call: ProgramCall, values: list[Value]) -> None:
    script = "\n".join(value.text for value in values)
    call.findings.allowance.spend(text=200 * script.count("["))  # each is searched for its ]
    if (HOLE in script and not script.strip(HOLE)) or not _commands(call, script):
        call.add("unknown", note="the sed script could not be read")


def _commands(call: ProgramCall, script: str) -> bool:
    """Report each command's effect. False if the script cannot be followed to its end."""
    at = 0
    while (at := _end(_ADDRESS, script, at)) < len(script):
        letter = script[at]
        at += 1
        if letter in "sy":
            replacement = _REPLACEMENT.match(script, at)
            if replacement is None:
                return False
            if "e" in replacement["flags"]:
                call.add("execute", note="sed runs its output as a command")
            at = replacement.end()
        elif letter in "wWrRe":
            start, at = at, _end(_LINE, script, at)
            _reach_out(call, letter, Value(script[start:at].strip()))
        elif letter in "aic#":
            at = _end(_LINE if letter == "#" else _TEXT, script, at)
        elif letter in ":btT":
            at = _end(_LABEL, script, at)
        elif letter not in _HARMLESS:
            return False
    return True


def _reach_out(call: ProgramCall, letter: str, argument: Value) -> None:
    if letter == "e":
        running.hooks(call, [argument])
    elif letter in "wW":
        call.write(argument)
    else:
        call.read(argument)


def _end(pattern: re.Pattern[str], script: str, at: int) -> int:
    match = pattern.match(script, at)
    return match.end() if match else at
