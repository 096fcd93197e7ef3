"""From a command's words to its acts, by the program's description."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gatekeeper.core.acts import CHANGES, UNRESOLVED, Act
from gatekeeper.shell import outputs, role_table
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.interpreter import Interpreter
from gatekeeper.shell.languages import find, scripts, web_api
from gatekeeper.shell.options import Arguments
from gatekeeper.shell.readings import Reading, readings
from gatekeeper.shell.roles import git, network, running
from gatekeeper.shell.specs import PLAIN, Effect, Spec
from gatekeeper.shell.tags import WAITING
from gatekeeper.shell.values import (
    CONTENT,
    DECODED,
    DOWNLOAD,
    HOLE,
    NONE,
    OUTPUT,
    SECRET,
    Scope,
    Value,
    Values,
    check_followed,
    origins_of,
)
from gatekeeper.shell.vocabulary import COMMANDS

_SYSTEM_FOLDER = re.compile(r"(/usr(/local)?|/opt/homebrew)?/s?bin")
_UNSEEN = (Effect("execute", NONE),)


class _Command(NamedTuple):
    shell: Interpreter
    words: Sequence[Value]
    scope: Scope
    stdin: Values


def run_program(shell: Interpreter, words: Sequence[Value], scope: Scope, stdin: Values) -> Values:
    """Report what a command does, and return what is known of its output."""
    folder, slash, name = words[0].text.rpartition("/")
    check_followed(words[:1])
    command = _Command(shell, words, scope, stdin)
    if len(name) > 1 and not slash:
        name = name.lstrip("=^")  # how zsh and nu ask for a program and not a builtin
    if HOLE in name or (words[0].glob and name not in ("[", "[[")):
        return _unresolved_program(command)
    found = shell.programs.resolve(name)
    by_path = bool(slash) and not _SYSTEM_FOLDER.fullmatch(folder)
    if found is None or by_path or found[1][0] != name:
        # A file that is only named like a known program may do what that does, and anything else.
        typed = words[0].shown if by_path else name
        output = _unknown_program(command, typed, named=found is not None)
        if found is None:
            return output
    spec, names = found
    words = [*map(Value, names), *words[1:]]
    plain, *others = readings(spec, () if spec.reader else words[1:], shell, scope)
    output = _run(command._replace(words=words), spec, plain)
    for other in others:
        printed = _run(command._replace(words=words, scope=scope.copy()), spec, other)
        if other.behaviour is not plain.behaviour or not other.behaviour.prints:
            output += tuple(piece for piece in printed if piece not in output)
    return output


def _run(command: _Command, spec: Spec, reading: Reading) -> Values:
    shell, words, scope, stdin = command
    arguments = reading.arguments
    by = Act(
        None,
        command=(words[0].text, *arguments.subcommands),
        operands=tuple(value.shown for value in arguments.operands),
        flags=frozenset(arguments.flags),
    )
    if _only_describes_itself(spec, arguments, words):
        shell.findings.add("read", scope, by)
        return (Value(HOLE),)
    call = ProgramCall(shell, by, reading.behaviour, scope, stdin)
    call.operands = arguments.operands
    call.origins |= origins_of(words) & {DOWNLOAD, DECODED}
    start = len(shell.findings.acts)
    with git.wrapping(call, spec):
        if spec.reader:
            return find.read(call, words[1:])
        _sort(call, reading)
        role_table.perform(call)
    _declared_effects(call, arguments.spec)
    web_api.judge(call)
    _doubts(call, arguments)
    if spec.behaviour.repository not in (None, git.IN_PLACE):
        git.describe(call, arguments, words, scope, start)
    return outputs.output(call)


def _only_describes_itself(spec: Spec, arguments: Arguments, words: Sequence[Value]) -> bool:
    """`tool --version` and `tool subcommand --help`."""
    last = words[-1].text
    if len(words) == 2:
        return last in COMMANDS["about"] or last in spec.data.get("version", "-V").split()
    if "task" in arguments.spec.behaviour.operands:
        return False  # the option goes to the project's script
    only_subcommands = len(words) == len(arguments.subcommands) + 2
    if last == "-h":
        return only_subcommands
    by_verb = arguments.flags == {last} and any(case.verb for case in arguments.spec.cases)
    return last in ("--help", "-help") and (only_subcommands or by_verb)


def _sort(call: ProgramCall, reading: Reading) -> None:
    """Give each option's value and each operand its role."""
    behaviour, wanted = reading.behaviour, reading.operand_roles()
    for option, value in reading.arguments.values:
        if option.role != behaviour.ignores:
            call.roles.setdefault(option.role, []).append(value)
    for role, value in reading.operands():
        call.roles.setdefault(role, []).append(value)
    filters_input = call.stdin and behaviour.prints == "lines"
    if behaviour.default and wanted and not filters_input:
        call.roles.setdefault(wanted[-1].removesuffix("..."), [Value(behaviour.default)])


def _declared_effects(call: ProgramCall, spec: Spec) -> None:
    does = call.behaviour.does
    if does is None and spec.commands and call.behaviour is spec.behaviour and not call.effects:
        does = _UNSEEN  # a subcommand that the data does not list
        running.judge_names(call, call.by.operands[:2])
    for effect, tags in does or ():
        if tags or effect not in call.effects:
            call.add(effect, tags)
        if "secret" in tags:
            call.origins.add(SECRET)
    if does is None and not call.effects and call.output is None:
        # A shell with nothing to run waits for commands that the line does not show.
        is_shell = call.behaviour.stdin == "script"
        call.add("execute" if is_shell else "read", [WAITING] * (is_shell and not call.stdin))


def _doubts(call: ProgramCall, arguments: Arguments) -> None:
    """What the words may do beyond the description: name a host, or make a reader write."""
    if "execute" in call.effects and call.output is None:
        network.mentioned(call, arguments.operands)
    if not CHANGES.isdisjoint(call.effects):
        return
    if arguments.spec.closed and arguments.unlisted:
        option = Value(arguments.unlisted[0][:40]).shown
        call.add("execute", note=f"the option {option} is not known to be harmless")
    elif _may_hide_option(arguments) and arguments.spec.option_may_change:
        call.add("unknown", {UNRESOLVED}, "a word that comes from a file may be an option")


def _may_hide_option(arguments: Arguments) -> bool:
    return "--" not in arguments.flags and any(
        word.text == HOLE and not word.origins.isdisjoint({CONTENT, DECODED})
        for word in arguments.operands
    )


def _unknown_program(command: _Command, typed: str, *, named: bool) -> Values:
    shell, words, scope, stdin = command
    texts = [word.shown for word in words[1:]]
    operands = tuple(text for text in texts if not text.startswith("-"))
    by = Act(None, command=(typed,), operands=operands, flags=_spellings(texts))
    call = ProgramCall(shell, by, PLAIN, scope, stdin)
    if "/" in typed or typed.endswith(".py"):  # as in `uv run tidy.py`
        scripts.run_file(call, words[0], words[1:])
    else:
        call.add("execute")
    if not named:
        if by.flags.isdisjoint({"--help", "--dry-run"}):
            # To the project's own program, a bare `delete` is an everyday subcommand.
            own = "delete" if "/" in typed else None
            running.judge_names(call, (name for name in _leading(texts) if name != own))
        network.mentioned(call, words[1:])
        for before, word in pairwise(words):
            # After an option, a path is most likely a key or a setting that is used, not shown.
            if word.text.startswith("/") and not before.text.startswith("-"):
                call.touch("execute", word, tags={"argument"})
        if wrapped := _wrapped_command(shell, words):
            with git.wrapping(call, None):
                shell.command(wrapped, scope.copy(), stdin)
    return (Value(HOLE, frozenset(call.origins | {OUTPUT})),)


def _leading(texts: list[str]) -> Iterator[str]:
    """The words that may be among the first three operands, where any option may take a value."""
    certain = 0
    for before, text in pairwise(["", *texts]):
        if certain < 3 and not text.startswith("-"):
            certain += not before.startswith("-")
            yield text


def _wrapped_command(shell: Interpreter, words: Sequence[Value]) -> Sequence[Value]:
    """The command that an unknown wrapper plainly runs: a known program, set off by `--`, or
    followed by one of its subcommands or by alarming options.
    """
    for at, (word, following) in enumerate(pairwise(words[1:]), start=1):
        if word.text == "--" and shell.programs.find(following.text[:100]):
            return words[at + 1 :]
        spec = shell.programs.find(word.text[:100])
        if spec and spec.commands and following.text in spec.commands.exact:
            return words[at:]
        if COMMANDS.has("alarming_options", following.text[:40]) and spec and spec.destroys:
            return words[at:]
    return ()


def _spellings(texts: list[str]) -> frozenset[str]:
    """The flags of a program with no known grammar: `-rf` may be one option or two."""
    flags = {text.partition("=")[0] for text in texts if text.startswith("-")}
    return frozenset(flags.union(f"-{c}" for flag in flags if flag[1:2] != "-" for c in flag[1:]))


def _unresolved_program(command: _Command) -> Values:
    shell, words, scope, stdin = command
    origins = words[0].origins
    if DOWNLOAD in origins or DOWNLOAD in origins_of(stdin):
        shell.findings.add("execute", scope, tags={"downloaded"})
    alarming = DECODED in origins or any(
        COMMANDS.has("alarming_options", word.text[:40]) or running.sounds_destructive(word.text)
        for word in words[1:]
    )
    tags = {UNRESOLVED, "destructive"} if alarming else {UNRESOLVED}
    tags |= {"decoded"} if DECODED in origins else set()
    shell.findings.add("unknown", scope, tags=tags, note="the program is not known until it runs")
    return (Value(HOLE, frozenset({OUTPUT})),)
