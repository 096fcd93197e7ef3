"""The ways to read a command's words, and the case of the program that each one selects.

The word after an option that the description lacks may be that option's value or an operand. Each
reading that makes sense is judged, so that a gap in the description hides nothing.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gatekeeper.shell.interpreter import Interpreter
from gatekeeper.shell.limits import MAX_DOUBTS, MAX_READINGS, LimitError
from gatekeeper.shell.options import Arguments, assign_roles
from gatekeeper.shell.specs import Behaviour, ProgramCase, Spec
from gatekeeper.shell.values import Scope, Value, check_followed

_REGEX_SECONDS = 0.5
_MAY_BE_ABSENT = ("text...", "argument...", "field...", "sql...", "parameter...")
_IN_ORDER = frozenset({"endpoint...", "mirror...", "stored...", "remote...", "redis..."})
# An option with one of these roles stands in for a leading operand: `grep -e x`, `python -c x`.
_SUPPLIED_BY = {
    "pattern": ("pattern", "pattern-file"),
    "sed": ("sed",),
    "awk": ("awk",),
    "run": ("code", "python", "powershell", "command"),
}


class Reading(NamedTuple):
    arguments: Arguments
    behaviour: Behaviour

    def operand_roles(self) -> tuple[str, ...]:
        """The roles that are left for the operands, once the options have filled theirs."""
        wanted = self.behaviour.operands
        if not self.arguments.values:
            return wanted
        given = {option.role for option, _ in self.arguments.values} - {self.behaviour.ignores}
        if wanted and not given.isdisjoint(_SUPPLIED_BY.get(wanted[0], ())):
            wanted = wanted[1:]
        return wanted[:-1] if "into" in given and wanted[-1:] == ("destination",) else wanted

    def operands(self) -> list[tuple[str, Value]]:
        return assign_roles(self.operand_roles(), self.arguments.operands)


def readings(spec: Spec, words: Sequence[Value], shell: Interpreter, scope: Scope) -> list[Reading]:
    """The readings of a program's arguments that differ in what they do, the plainest first."""

    def read(arguments: Arguments) -> Reading:
        return Reading(arguments, _choose(arguments, words, shell, scope))

    plain = read(Arguments(spec, words))
    if not plain.arguments.doubts:
        return [plain]
    found = [plain]
    for arguments in _others(spec, words):
        shell.findings.allowance.spend(text=len(words))
        other = read(arguments)
        if _makes_sense(other, plain, shell) and not any(_covers(each, other) for each in found):
            found.append(other)
    depth = max(len(each.arguments.subcommands) for each in found)
    return [
        each for each in found if len(each.arguments.subcommands) == depth or not _is_lost(each)
    ]


def _others(spec: Spec, words: Sequence[Value]) -> Iterator[Arguments]:
    """Every doubtful word as a value, then all but one, all but two, and so on."""
    pending: deque[tuple[int, ...]] = deque([()])
    count = 0
    while pending and (count < MAX_READINGS or len(pending[0]) <= 2):
        kept = pending.popleft()
        arguments = Arguments(spec, words, kept)
        if len(arguments.doubts) > MAX_DOUBTS:
            raise LimitError(f"the command has more than {MAX_DOUBTS} options that are not known")
        pending += ((*kept, doubt) for doubt in arguments.doubts if not kept or doubt > kept[-1])
        count += 1
        yield arguments


def _is_lost(reading: Reading) -> bool:
    """Whether it finds no subcommand, and there is no more to say of it than that."""
    spec, behaviour = reading.arguments.spec, reading.behaviour
    is_grave = any(does.tags for does in behaviour.does or ())
    is_bare = behaviour is spec.behaviour and not _needed(reading)
    return spec.commands is not None and is_bare and not is_grave


def _makes_sense(other: Reading, plain: Reading, shell: Interpreter) -> bool:
    """Not if the program would lack an operand, or would trade a known command for a stray word."""
    arguments = other.arguments
    if len(arguments.subcommands) < len(plain.arguments.subcommands):
        return other.behaviour is not arguments.spec.behaviour and bool(arguments.operands)
    if name := _wrapped(other):
        return _is_known(name, shell) or not _is_known(_wrapped(plain), shell)
    if arguments.spec is not plain.arguments.spec or arguments.flags != plain.arguments.flags:
        return True
    return len(arguments.operands) >= min(_needed(plain), len(plain.arguments.operands))


def _wrapped(reading: Reading) -> str:
    words = (word.text for role, word in reading.operands() if role in ("command", "each"))
    return next((text for text in words if "=" not in text and text != "--"), "")


def _is_known(command: str, shell: Interpreter) -> bool:
    return shell.programs.resolve(os.path.basename(command).partition("@")[0]) is not None


def _needed(reading: Reading) -> int:
    roles = reading.operand_roles()
    if roles in (("endpoint...",), ("mirror...",)):
        return 2
    if not any(role.endswith("...") for role in roles):
        return len(roles[:1])
    return len(roles) - (bool(roles) and roles[-1] in _MAY_BE_ABSENT)


def _covers(one: Reading, other: Reading) -> bool:
    """Whether judging `one` finds all that judging `other` would."""
    if one.behaviour is not other.behaviour or one.arguments.values != other.arguments.values:
        return False
    if one.arguments.spec.rest_from is not None or not _IN_ORDER.isdisjoint(one.operand_roles()):
        return one.operands() == other.operands()
    return set(one.operands()).issuperset(other.operands())


def _choose(
    arguments: Arguments, words: Sequence[Value], shell: Interpreter, scope: Scope
) -> Behaviour:
    if arguments.spec.reads_operands:
        check_followed(arguments.operands)
    for case in arguments.spec.cases:
        if not _applies(case, arguments, words):
            continue
        if not case.exists or any(
            os.path.lexists(path)
            for operand in arguments.operands
            for path in shell.findings.absolute(operand, scope)
        ):
            return case.behaviour
    return arguments.spec.behaviour


def _applies(case: ProgramCase, arguments: Arguments, words: Sequence[Value]) -> bool:
    flags = arguments.flags
    if (case.flags and case.flags.isdisjoint(flags)) or not case.without.isdisjoint(flags):
        return False
    if case.verb and not any(case.verb.match(word.text[:100]) for word in arguments.operands):
        return False
    # The time bound counts the whole process, so other threads must not run meanwhile.
    return all(
        pattern.search(" ".join(e.shown for e in among), timeout=_REGEX_SECONDS, concurrent=False)
        for pattern, among in ((case.matching, arguments.operands), (case.line, words))
        if pattern
    )
