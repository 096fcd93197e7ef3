"""Inline code that is not parsed, such as `node -e`. Only what it plainly says is added."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages import database
from gatekeeper.shell.languages.code import Code, followed
from gatekeeper.shell.languages.sql import read_sql
from gatekeeper.shell.paths import has_wildcard
from gatekeeper.shell.roles import network, running
from gatekeeper.shell.values import DECODED, DOWNLOAD, HOLE, Value
from gatekeeper.shell.variables import is_secret

_IN_CODE = frozenset({"in-code"})
_OPENING = r"\b!?[ \t]*+\(?"
_DELETES = re.compile(
    r"\b(?:rmtree|os\.remove|(?:unlink|rmdir|rm|remove)Sync|unlink|rm|rmdir|rm_[rf]{1,2}"
    rf"|rimraf|remove_tree|remove_dir|File\.delete|(?:Deno|file)\.remove){_OPENING}"
)
_DELETES_ITSELF = re.compile(r"\.(?:unlink|rmdir|rmtree|deleteRecursively|deleteDir)\(|\.rmtree\b")
_WRITES = re.compile(
    rf"\b(?:(?:write|append)File(?:Sync)?|file_put_contents|(?:File|Bun)\.write){_OPENING}"
)
_COPIES = re.compile(
    r"\b(?:(?:copyFile|cp)Sync|FileUtils\.cp(?:_r)?"
    rf"|(?P<moves>os\.rename|renameSync|FileUtils\.mv)){_OPENING}"
)
_OPENS = re.compile(r"\bf?open\(")
_WRITING_MODE = re.compile(r"[wa][bt+]{0,2}")
_READS = re.compile(rf"\b(?:open|read(?:File(?:Sync)?)?|file_get_contents|require){_OPENING}")
# Where a literal is text to compare, edit or print, or names a file that is used and not shown.
_ONLY_TEXT = re.compile(
    r"\.(?:replace(?:All)?|g?sub)\(\s*+<\d+>,\s*+<\d+>"
    r"|\b(?:append|push|(?:starts|ends)[wW]ith|includes|count|index(?:Of)?|split|print|log"
    r"|exists(?:Sync)?|loadEnvFile|config\(\{ ?path:)"
    r"[( ]<\d+>(?=[,) }])(?!\)\.read)"
    r"|<\d+>(?: in\b| ?[=!]=)|[=!]= ?<\d+>"
)
_PATH = re.compile(r"[~./][^\s]{1,300}|[\w.-]{1,99}[./][\w./-]{1,200}")

_SHELLS = re.compile(
    r"(?:\b(?:system|popen|exec(?:File)?Sync|spawn(?:Sync)?|shell_exec|passthru"
    r"|do shell script|System\.cmd)|(?P<method>\.)?\bexec)"
    r"\s*+\(?\s*+(?P<words>(?:<\d+>,\s*+)?\[[<>\d,\s]++\]|<\d+>(?:,\s*+<\d+>)*+)"
)
# In these languages, backticks run a command, as do `qx(…)` and `%x(…)`.
_HAS_BACKTICKS = re.compile(r"(?:#![^\n]{0,60}[/ ])?(?:perl|j?ruby|rails|php)\b")
_QUOTED_COMMAND = re.compile(
    r"(?:\bqx|%x)(?:\(([^()`]*+)\)|\{([^{}`]*+)\}|\[([^\[\]`]*+)\]|/([^/`]*+)/)"
)
# Where a value may start. Elsewhere, backticks are likely part of a pattern.
_VALUE = re.compile(
    r"(?:^|[\n;=({,]|&&|\|\||\w\| |\b(?:puts|print|say|echo|p|do|if|unless|and|or|return)\b)"
    r"[ \t]{0,40}+<(\d+)>"
)
_HOME_IN_COMMAND = re.compile(r"#\{'~'\}|'~'")
_STARTS_PROCESSES = re.compile(r"child_process|shelljs|getRuntime")

_EVALUATES = re.compile(r"(?<![.\w])(?:exec|eval)\b")
_RUNS_SOURCE = re.compile(r"\b(?:source|source_url|import)\(")
_DOWNLOADS = re.compile(r"\b(?:urlopen|fetch|https?\.get|URI\.open)\b")
_UPLOADS = re.compile(
    r"\baxios\.(?:post|put)\("
    r"|\bfetch\((?=[^,;\n]{0,99}+,\s{0,20}\{[^;]{0,200}\bbody\b)"
)
_UPLOADS_FILE = re.compile(r"\.upload_file\(")
_DECODES = re.compile(
    r"\b(?:atob|base64_decode|decode_base64|decode64|gzinflate|unpack|Buffer\.from)\b"
)
_LOCAL_DATA = re.compile(r"\b(?:open\(|readFile)")
_PRINTS_VARIABLE = re.compile(
    r"(?:^|\b(?:print|log|puts|echo)[( ](?:<\d+>, ?)?)"
    r"(?:(?:(?:os\.)?getenv|ENV)[(\[]<(\d+)>[)\]]|process\.env\.(\w++))"
    r"(?=[);\n]|$)"
)

_QUERIES = re.compile(r"\b(?:exec\w{0,12}+|query\w{0,9}+|raw|sql|text|statement)!?[( ]")
_EMPTIES_STORE = re.compile(
    r"\.(?:drop_?(?:all|database|collection)|flush(?:all|db)"
    r"|delete_(?:table|bucket|stack|cluster|db_\w++)|terminate_instances)\b"
    r"|\.delete_?many\((?:\{ ?\})?\)|(?:->|::)truncate\(\)"
    r"|(?-i:\b[A-Z]\w*+)(?:\.all)?\.(?:delete|destroy)_all\b(?!\([^)]{0,99}[:(])",
    re.IGNORECASE,
)
_STORE = re.compile(r":memory:|\w+://\S+|\S+\.(?:db|sqlite3?|duckdb)")
_ENDS_OPEN = re.compile(r"(?is)\b(?:from|set)\s+[^\s\0].*\0\s*$")
_MAY_LOSE = re.compile(r"\b(?:(?:drop|truncate|delete|update)\s|flush(?:all|db))", re.IGNORECASE)


def judge(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        backticks = _HAS_BACKTICKS.match(call.by.command[0]) or (
            value.text.startswith("#!") and _HAS_BACKTICKS.match(value.text)
        )
        code = Code(_QUOTED_COMMAND.sub(_in_backticks, value.text) if backticks else value.text)
        call.add("execute", {"downloaded"} if _runs_download(call, value, code) else ())
        _changed_files(call, code)
        _named_files(call, code)
        _commands(call, code, has_exec=_STARTS_PROCESSES.search(value.text) is not None)
        if backticks:
            _backticked_commands(call, code)
        _network(call, code)
        _secrets(call, code)
        _decoded(call, value, code)
        if not _has_only_scratch_stores(call, code):
            _stores(call, code)


def _first_arguments(code: Code, function: re.Pattern[str]) -> list[str]:
    return [text for match in code.find(function) for text in followed(code.arguments(match)[0])]


def _urls(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if text.startswith(("http://", "https://"))]


def _runs_download(call: ProgramCall, value: Value, code: Code) -> bool:
    if DOWNLOAD in value.origins and not value.text.strip(HOLE + "\n "):
        return True
    arrives = DOWNLOAD in call.origins or _DOWNLOADS.search(code.text)
    return bool(
        (arrives and _EVALUATES.search(code.text)) or _urls(_first_arguments(code, _RUNS_SOURCE))
    )


def _decoded(call: ProgramCall, value: Value, code: Code) -> None:
    decodes = _DECODES.search(code.text)
    if decodes:
        call.origins.add(DECODED)  # for what reads its output
    if decodes and _EVALUATES.search(code.text):
        value = Value(HOLE, frozenset({DECODED}))
    if not value.text.strip(HOLE + "\n "):
        running.check_hidden(call, [value])


def _changed_files(call: ProgramCall, code: Code) -> None:
    deleted, written = _first_arguments(code, _DELETES), _first_arguments(code, _WRITES)
    for match in code.find(_DELETES_ITSELF):
        deleted += code.receiver(match)
    for match in code.find(_COPIES):
        sources, destinations, *_ = *code.arguments(match), ()
        deleted += followed(sources) if match["moves"] else ()
        written += followed(destinations)
    for match in code.find(_OPENS):
        paths, modes, *_ = *code.arguments(match), ()
        written += followed(paths) if any(map(_WRITING_MODE.fullmatch, modes)) else ()
    for effect, texts in (("delete", deleted), ("write", written)):
        for text in dict.fromkeys(texts):
            if os.path.basename(text) == "*":  # code that lists a folder goes on to choose
                text = (text[:-1] or "./") + HOLE
            path = Value(text, glob=has_wildcard(text))
            call.touch(effect, path, tree=effect == "delete", tags=_IN_CODE)


def _named_files(call: ProgramCall, code: Code) -> None:
    opened = _first_arguments(code, _READS)
    only_text = {n for text in _ONLY_TEXT.findall(code.text) for n in re.findall(r"<(\d+)>", text)}
    named = dict.fromkeys(text for n, text in enumerate(code.literals) if str(n) not in only_text)
    named_files(call, named, opened)


def named_files(call: ProgramCall, texts: Iterable[str], opened: Container[str] = ()) -> None:
    """Code that is not seen may do anything with a path that it is given."""
    for text in filter(_PATH.fullmatch, texts):
        if text in opened or _is_path(call, text):
            call.touch("execute", Value(text), tags=_IN_CODE)


def _is_path(call: ProgramCall, text: str) -> bool:
    """`cache.key` and `process.env` are only names, unless there is such a file."""
    if "/" in text or text.startswith("."):
        return True
    return any(map(os.path.lexists, call.findings.absolute(Value(text), call.scope)))


def _commands(call: ProgramCall, code: Code, *, has_exec: bool) -> None:
    for match in _SHELLS.finditer(code.text):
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
    for number in map(int, _VALUE.findall(code.text)):
        if number in code.backticked:
            _run(call, code.literals[number])


def _run(call: ProgramCall, script: str) -> None:
    call.shell.script(_HOME_IN_COMMAND.sub("$HOME", script), call.scope.copy(), ())


def _network(call: ProgramCall, code: Code) -> None:
    uploads = _UPLOADS.search(code.text)
    if uploads or _DOWNLOADS.search(code.text):
        network.mentioned(call, map(Value, code.literals))
    if uploads and _LOCAL_DATA.search(code.text):
        targets = [_urls(code.arguments(match)[0]) for match in code.find(_UPLOADS)]
        urls = [url for each in targets for url in each] if all(targets) else _urls(code.literals)
        call.hosts += map(network.host_of, urls)
        if urls:
            call.add("send", {"local-data", *_IN_CODE})
    if _UPLOADS_FILE.search(code.text):
        call.add("send", {"local-data", *_IN_CODE})


def _secrets(call: ProgramCall, code: Code) -> None:
    for match in code.find(_PRINTS_VARIABLE):
        if is_secret(match[2] or code.literals[int(match[1])]):
            call.add("read", {"secret", *_IN_CODE}, "it prints a secret")


def _stores(call: ProgramCall, code: Code) -> None:
    """Databases and cloud stores that are emptied through a library, or by SQL that is sent."""
    if match := _EMPTIES_STORE.search(code.text):
        call.add("destroy", {"database", *_IN_CODE}, f"it calls `{match[0][:60].lstrip('.->:')}`")
    for sql in dict.fromkeys(_first_arguments(code, _QUERIES)):
        query(call, sql, None, None)


def _has_only_scratch_stores(call: ProgramCall, code: Code) -> bool:
    named = [Value(text) for text in code.literals if len(text) < 500 and _STORE.fullmatch(text)]
    return bool(named) and all(database.is_scratch_file(call, each) for each in named)


def query(call: ProgramCall, sql: str, where: str | None, host: str | None) -> None:
    """The losses in text that is handed to something named like `execute`, and may not be SQL."""
    for statement in read_sql(sql, call.findings.allowance) if _MAY_LOSE.search(sql) else ():
        # What is joined on at the end may be a condition.
        is_open = statement.kind.endswith("every row") and _ENDS_OPEN.search(sql[-2000:])
        if statement.effect == "destroy" and not is_open:
            database.report(call, statement, where, host, _IN_CODE)
