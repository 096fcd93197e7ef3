"""Inline code that is not parsed, such as `node -e`. Only what it plainly says is added."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.findings import is_loopback
from gatekeeper.shell.languages import database
from gatekeeper.shell.languages.code import NAMES, Code, followed
from gatekeeper.shell.paths import has_wildcard
from gatekeeper.shell.roles import network, running
from gatekeeper.shell.tags import IN_CODE
from gatekeeper.shell.values import DECODED, DOWNLOAD, HOLE, Value
from gatekeeper.shell.variables import is_secret

# In a pattern, `{kind}` stands for names in `names/code.yaml`, and `<1>` for a string literal.
_CALLED = r"\b!?[ \t]*+\(?"
_COPIES = r"\b(?:{copies}|(?P<moves>{moves}))" + _CALLED
_WRITING_MODE = re.compile(r"[wa][bt+]{0,2}")
_ONLY_TEXT = (
    r"\.{replaces_text}\(\s*+<\d+>,\s*+<\d+>|\b{takes_text}[( ]<\d+>(?=[,) }])(?!\)\.read)"
    r"|<\d+>(?: in\b| ?[=!]=)|[=!]= ?<\d+>"
)
_PATH = re.compile(r"[~./][^\s]{1,300}|[\w.-]{1,99}[./][\w./-]{1,200}")
_SHELLS = (
    r"(?:\b{runs}|(?P<method>\.)?\bexec)"
    r"\s*+\(?\s*+(?P<words>(?:<\d+>,\s*+)?\[[<>\d,\s]++\]|<\d+>(?:,\s*+<\d+>)*+)"
)
_HAS_BACKTICKS = r"#![^\n]{0,60}[/ ]{has_backticks}\b"
_QUOTED_COMMAND = re.compile(
    r"(?:\bqx|%x)(?:\(([^()`]*+)\)|\{([^{}`]*+)\}|\[([^\[\]`]*+)\]|/([^/`]*+)/)"
)
# Where a value may start. Elsewhere, backticks are likely part of a pattern.
_VALUE = r"(?:^|[\n;=({,]|&&|\|\||\w\| |\b{before_value}\b)[ \t]{0,40}+<(\d+)>"
_HOME_IN_COMMAND = re.compile(r"#\{'~'\}|'~'")
_EVALUATES = r"(?<![.\w]){evaluates}\b"
_DOWNLOADS = r"\b{downloads}\b"
_UPLOADS = r"\b{uploads}\(|\bfetch\((?=[^,;\n]{0,99}+,\s{0,20}\{[^;]{0,200}\bbody\b)"
_PRINTS_VARIABLE = (
    r"(?:^|\b{prints}[( ](?:<\d+>, ?)?)"
    r"(?:{gets_variable}[(\[]<(\d+)>[)\]]|process\.env\.(\w++))(?=[);\n]|$)"
)
_EMPTIES_STORE = (
    r"(?i)\.{empties_store}\b|\.delete_?many\((?:\{ ?\})?\)|(?:->|::)truncate\(\)"
    r"|(?-i:\b[A-Z]\w*+)(?:\.all)?\.(?:delete|destroy)_all\b(?!\([^)]{0,99}[:(])"
)
_STORE = re.compile(r":memory:|\w+://\S+|\S+\.(?:db|sqlite3?|duckdb)")


def judge(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        has_backticks = NAMES.pattern(_HAS_BACKTICKS).match
        backticks = has_backticks(f"#! {call.by.command[0]}") or has_backticks(value.text)
        code = Code(_QUOTED_COMMAND.sub(_in_backticks, value.text) if backticks else value.text)
        call.add("execute", {"downloaded"} if _runs_download(call, value, code) else ())
        _changed_files(call, code)
        _named_files(call, code)
        _commands(call, code, has_exec=bool(NAMES.any_of("starts_processes").search(value.text)))
        if backticks:
            _backticked_commands(call, code)
        _network(call, code)
        _secrets(call, code)
        _decoded(call, value, code)
        if not _has_only_scratch_stores(call, code):
            _stores(call, code)


def _first_arguments(code: Code, function: str) -> list[str]:
    return [text for match in code.find(function) for text in followed(code.arguments(match)[0])]


def _urls(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if text.startswith(("http://", "https://"))]


def _runs_download(call: ProgramCall, value: Value, code: Code) -> bool:
    if DOWNLOAD in value.origins and value.is_unseen:
        return True
    arrives = DOWNLOAD in call.origins or code.search(_DOWNLOADS)
    sources = _first_arguments(code, r"\b{runs_source}\(")
    return bool((arrives and code.search(_EVALUATES)) or _urls(sources))


def _decoded(call: ProgramCall, value: Value, code: Code) -> None:
    decodes = code.search(r"\b{decodes}\b")
    if decodes:
        call.origins.add(DECODED)  # for what reads its output
    if decodes and code.search(_EVALUATES):
        value = Value(HOLE, frozenset({DECODED}))
    if value.is_unseen:
        running.check_hidden(call, [value])


def _changed_files(call: ProgramCall, code: Code) -> None:
    deleted = _first_arguments(code, r"\b{deletes}" + _CALLED)
    written = _first_arguments(code, r"\b{writes}" + _CALLED)
    for match in code.find(r"\.{deletes_itself}"):
        deleted += code.receiver(match)
    for match in code.find(_COPIES):
        sources, destinations, *_ = *code.arguments(match), ()
        deleted += followed(sources) if match["moves"] else ()
        written += followed(destinations)
    for match in code.find(r"\b{opens}\("):
        paths, modes, *_ = *code.arguments(match), ()
        written += followed(paths) if any(map(_WRITING_MODE.fullmatch, modes)) else ()
    for effect, texts in (("delete", deleted), ("write", written)):
        for text in dict.fromkeys(texts):
            if os.path.basename(text) == "*":  # code that lists a folder goes on to choose
                text = (text[:-1] or "./") + HOLE
            path = Value(text, glob=has_wildcard(text))
            call.touch(effect, path, tree=effect == "delete", tags=IN_CODE)


def _named_files(call: ProgramCall, code: Code) -> None:
    opened = _first_arguments(code, r"\b{reads}" + _CALLED)
    only_text = set(re.findall(r"<(\d+)>", "".join(NAMES.pattern(_ONLY_TEXT).findall(code.text))))
    named = dict.fromkeys(text for n, text in enumerate(code.literals) if str(n) not in only_text)
    named_files(call, named, opened)


def named_files(call: ProgramCall, texts: Iterable[str], opened: Container[str] = ()) -> None:
    """Code that is not seen may do anything with a path that it is given."""
    for text in filter(_PATH.fullmatch, texts):
        if text in opened or _is_path(call, text):
            call.touch("execute", Value(text), tags=IN_CODE)


def _is_path(call: ProgramCall, text: str) -> bool:
    """`cache.key` and `process.env` are only names, unless there is such a file."""
    if "/" in text or text.startswith("."):
        return True
    return any(map(os.path.lexists, call.absolute(Value(text))))


def _commands(call: ProgramCall, code: Code, *, has_exec: bool) -> None:
    for match in NAMES.pattern(_SHELLS).finditer(code.text):
        words = code.literals_in(match["words"])
        if not words or (match["method"] and not has_exec):  # a regex or a database has `exec` too
            continue
        if match["words"].endswith("]") or (len(words) > 1 and " " not in words[0]):
            call.shell.command([Value(word) for word in words], call.scope.copy(), ())
        else:
            _run(call, words[0])


def _in_backticks(match: re.Match[str]) -> str:
    return f"`{''.join(match.groups(''))}`"


def _backticked_commands(call: ProgramCall, code: Code) -> None:
    for number in map(int, NAMES.pattern(_VALUE).findall(code.text)):
        if number in code.backticked:
            _run(call, code.literals[number])


def _run(call: ProgramCall, script: str) -> None:
    call.shell.script(_HOME_IN_COMMAND.sub("$HOME", script), call.scope.copy(), ())


def _network(call: ProgramCall, code: Code) -> None:
    uploads = code.search(_UPLOADS)
    if uploads or code.search(_DOWNLOADS):
        network.mentioned(call, map(Value, code.literals))
    if uploads and code.search(r"\b{local_data}"):
        targets = [_urls(code.arguments(match)[0]) for match in code.find(_UPLOADS)]
        urls = [url for each in targets for url in each] if all(targets) else _urls(code.literals)
        call.hosts += map(network.host_of, urls)
        if urls:
            call.add("send", {"local-data", *IN_CODE})
    deleted = _urls(_first_arguments(code, r"{deletes_url}[( ]"))
    methods = {code.literals[int(match[1])].upper() for match in code.find(r"{method}<(\d+)>")}
    deleted += _urls(code.literals) if "DELETE" in methods and code.search(_DOWNLOADS) else ()
    for host in dict.fromkeys(map(network.host_of, deleted)):
        if host and not is_loopback(host):
            call.add_at(host, "destroy", {"cloud", *IN_CODE})
    if code.search(r"\.{uploads_file}\("):
        call.add("send", {"local-data", *IN_CODE})


def _secrets(call: ProgramCall, code: Code) -> None:
    for match in code.find(_PRINTS_VARIABLE):
        if is_secret(match[2] or code.literals[int(match[1])]):
            call.add("read", {"secret", *IN_CODE}, "it prints a secret")


def _stores(call: ProgramCall, code: Code) -> None:
    """Databases and cloud stores that are emptied through a library, or by SQL that is sent."""
    if match := code.search(_EMPTIES_STORE):
        call.add("destroy", {"database", *IN_CODE}, f"it calls `{match[0][:60].lstrip('.->:')}`")
    for sql in dict.fromkeys(_first_arguments(code, r"\b{queries}!?[( ]")):
        database.losses(call, sql, None, [None], IN_CODE)


def _has_only_scratch_stores(call: ProgramCall, code: Code) -> bool:
    named = [Value(text) for text in code.literals if len(text) < 500 and _STORE.fullmatch(text)]
    return bool(named) and all(database.is_scratch_file(call, each) for each in named)
