"""Roles of words that are run: shell text and whole commands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from gatekeeper.core.acts import NAMES_ONLY, UNRESOLVED
from gatekeeper.shell import builtins
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.roles import network
from gatekeeper.shell.roles.files import listed_paths
from gatekeeper.shell.values import (
    CONTENT,
    DECODED,
    DOWNLOAD,
    HOLE,
    OUTPUT,
    RECODED,
    UNKNOWN,
    Scope,
    Site,
    Value,
    Values,
    joined,
    origins_of,
    split_lines,
)
from gatekeeper.shell.vocabulary import COMMANDS

_URL = re.compile(r"https?://")
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+')"""
_COMMAND_LIST = re.compile(
    rf"""\bcommands?"?\s*+[=:]\s*+(?:\[?\s*+((?:{_QUOTED}[,\s]*+)++)|(.*))""", re.DOTALL
)
_PLACEHOLDER = r"\{(?:\.|/|//|/\.)?\}"


def sounds_destructive(name: str) -> bool:
    return len(name) < 60 and "test" not in name and COMMANDS.has("destructive_names", name)


def judge_names(call: ProgramCall, names: Iterable[str]) -> None:
    """The gate cannot see what `make db-drop` does, but the name says enough."""
    if name := next(filter(sounds_destructive, names), None):
        call.add("execute", {"destructive-name"}, f"it is asked to `{name}`")


def assignments(call: ProgramCall, values: list[Value]) -> None:
    call.scope = call.scope.copy()
    for value in values:
        name, equals, text = value.text.partition("=")
        given = (value.with_text(text),)
        builtins.assign(call.findings, name, given, call.scope, exported=bool(equals))


def run_url(call: ProgramCall, file: Value) -> bool:
    """Run what is at a URL, if `file` is one."""
    if not _URL.match(file.text):
        return False
    network.urls(call, [file])
    call.add("execute", {"downloaded"})
    return True


def scripts(call: ProgramCall, values: list[Value]) -> None:
    in_place = call.behaviour.inside == "shell"
    scope = call.scope if in_place else new_shell(_inner_scope(call), call.values("argument")[1:])
    run_script(call, joined(values), scope)
    if not call.effects:
        call.add("read", {NAMES_ONLY})  # so that a rule can name the shell itself


def script_lists(call: ProgramCall, values: list[Value]) -> None:
    """`commands=["a","b"]`, `commands=a,b`, or the same in JSON."""
    for value in values:
        if found := _COMMAND_LIST.search(value.text):
            quoted = [
                text[1:-1].replace('\\"', '"') for text in re.findall(_QUOTED, found[1] or "")
            ]
            lines = quoted or found[2].strip("[]").split(",")
            scripts(call, [value.with_text("\n".join(lines))])


def hooks(call: ProgramCall, values: list[Value]) -> None:
    call.add("execute")
    output = call.output
    for value in values:
        run_script(call, value, new_shell(call.scope, ()))
    call.output = output


def at_exit(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        if HOLE in value.text:
            scripts(call, [value])
        else:
            call.shell.at_exit.append((value.text, call.scope, call.scope.copy()))


def run_script(call: ProgramCall, script: Value, scope: Scope) -> None:
    is_hidden = check_hidden(call, [script])
    for path, text in call.scripts_in(script):
        with call.shell.inside(path, scope.arguments or ()):
            run_script(call, Value(text), scope)
    if not script.is_unseen or HOLE not in script.text:
        secrecy, traced = call.findings.secrecy, call.findings.secrecy.tracing
        secrecy.tracing |= "trace" in call.roles
        call.ran(call.shell.script(script.text, scope, call.stdin))
        if scope is not call.scope:
            secrecy.tracing = traced
    elif not is_hidden and script.origins.isdisjoint({OUTPUT, CONTENT}):
        call.add("unknown", {UNRESOLVED, "destructive"}, "the script is not known until it runs")
    else:
        call.add("execute")  # a local file or a program's output, as in eval "$(pyenv init -)"


def check_hidden(call: ProgramCall, code: Sequence[Value]) -> bool:
    """Report code that comes from the network or from a decoder, and tell whether any does."""
    is_downloaded = DOWNLOAD in origins_of(piece for piece in code if HOLE in piece.text)
    if is_downloaded:
        call.add("execute", {"downloaded"})
    whole = origins_of(piece for piece in code if HOLE in piece.text.split("\n"))
    if is_decoded := not whole.isdisjoint({DECODED, RECODED}):
        tags = {UNRESOLVED, "destructive", "decoded"}
        call.add("unknown", tags, "the code that runs comes out of a decoder")
    return is_downloaded or is_decoded


def command(call: ProgramCall, words: list[Value]) -> None:
    count = next((n for n, w in enumerate(words) if not re.match(r"\w+=", w.text)), len(words))
    if count:
        assignments(call, words[:count])
    words = words[count:]
    if words and words[0].text == "--":
        words = words[1:]
    if not words:
        return
    name = words[0].text
    if name == HOLE and CONTENT in words[0].origins and len(words) > 1:
        command(call, words[1:])  # env $(cat .env) program
    if run_url(call, words[0]):
        return
    if " " in name and len(words) == 1:  # several runners take a whole line as one word
        scripts(call, words)
        return
    if not name.startswith(("/", ".")):
        name = re.sub(r"^\w+#|(?<=.)(?:@|==).*", "", name)  # prisma@5, ruff==0.6, nixpkgs#git
    call.ran(
        call.shell.command([words[0].with_text(name), *words[1:]], _inner_scope(call), call.stdin)
    )


def each(call: ProgramCall, words: list[Value]) -> None:
    """`xargs`, `parallel` and `fd -x`."""
    texts = [word.text for word in words]
    marks = call.texts("placeholder")
    items: Values
    if ":::" in texts:
        words, items = words[: texts.index(":::")], tuple(words[texts.index(":::") + 1 :])
    elif call.behaviour.prints == "paths":
        items = listed_paths(call)
    else:
        items = split_lines(call.stdin, "\n" if marks else None) or UNKNOWN
    call.stdin = ()
    if words:
        run_on_items(call, [word for word in words if word.text != ";"], items, marks)
    else:
        for item in items:
            scripts(call, [item])


def inputs_first(call: ProgramCall, words: list[Value]) -> None:
    texts = [word.text for word in words]
    if "--" in texts:
        command(call, [*words[texts.index("--") + 1 :], *words[: texts.index("--")]])


def run_on_items(
    call: ProgramCall, words: list[Value], items: Values, marks: Sequence[str] = ()
) -> None:
    """Run a command with each item in place of its placeholder, or else after its last word."""
    mark = re.compile("|".join(re.escape(mark) for mark in marks if mark) or _PLACEHOLDER)
    if not any(mark.search(word.text) for word in words):
        if len(words) == 1 and " " in words[0].text:
            words = [words[0].with_text(words[0].text + " {}")]
        else:
            command(call, [*words, *items])
            return
    for item in items:
        command(call, [_filled(call, word, mark, item) for word in words])


def _filled(call: ProgramCall, word: Value, mark: re.Pattern[str], item: Value) -> Value:
    pieces = mark.split(word.text)
    if len(pieces) == 1:
        return word
    call.findings.allowance.spend(text=len(pieces) * len(item.text))
    return Value(item.text.join(pieces), word.origins | item.origins, item.glob)


def new_shell(scope: Scope, arguments: Sequence[Value]) -> Scope:
    scope = scope.copy()
    scope.arguments = tuple(arguments) or None
    return scope


def _inner_scope(call: ProgramCall) -> Scope:
    """The scope of a nested command, which may run on another machine or in a container."""
    inside = call.behaviour.inside
    if inside in (None, "shell"):
        return call.scope
    words = call.texts("text", "host")
    name = " ".join([call.scope.site.name if call.scope.site else "", *call.by.command, *words])
    if inside == "remote":
        if not call.origins.isdisjoint({CONTENT, OUTPUT}):
            call.add("send", {"local-data"})
        host = call.hosts[0] if call.hosts else None
        return Scope((call.findings.place.home[0],), site=Site("remote", host, name=name))
    disposable = inside == "new-container"
    site = Site("container", None, tuple(call.mounts), disposable, tuple(call.volumes), name)
    folders = tuple(text for text in call.texts("workdir") if text.startswith("/"))
    return Scope(
        folders if folders and (site.mounts or site.volumes) else call.scope.folders, site=site
    )
