"""Inline code, such as `python -c`. It is always `execute`; only what it plainly says is added."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from gatekeeper.shell.call import Call
from gatekeeper.shell.languages import statements
from gatekeeper.shell.languages.code import MAX_FINDS, Code
from gatekeeper.shell.paths import has_wildcard
from gatekeeper.shell.roles import network
from gatekeeper.shell.values import DOWNLOAD, HOLE, Value
from gatekeeper.shell.variables import is_secret

_IN_CODE = frozenset({"in-code"})
_OPENING = r"\b!?[ \t]*+\(?"
_DELETES = re.compile(
    r"\b(?:rmtree|os\.remove|removedirs|(?:unlink|rmdir|rm|remove)Sync|unlink|rm|rmdir|rm_[rf]{1,2}"
    rf"|rimraf|remove_tree|remove_dir|File\.delete|(?:Deno|file)\.remove){_OPENING}"
)
_DELETES_ITSELF = re.compile(r"\.(?:unlink|rmdir|rmtree|deleteRecursively|deleteDir)\(")
_WRITES = re.compile(
    rf"\b(?:(?:write|append)File(?:Sync)?|file_put_contents|(?:File|Bun)\.write){_OPENING}"
)
_WRITES_ITSELF = re.compile(r"\.write_(?:text|bytes)\(|\.open\((?:mode=)?<(\d+)>")
_COPIES = re.compile(
    r"\b(?:shutil\.copy\w*+|(?:copyFile|cp)Sync|FileUtils\.cp(?:_r)?"
    rf"|(?P<moves>shutil\.move|os\.(?:rename|replace)|renameSync|FileUtils\.mv)){_OPENING}"
)
_OPENS = re.compile(r"\bf?open\(")
_MODE_BY_NAME = re.compile(r"[^\n]{0,100}?\bmode=<(\d+)>")
_WRITING_MODE = re.compile(r"[wa][bt+]{0,2}")
_READS = re.compile(rf"\b(?:open|Path|read(?:File(?:Sync)?)?|file_get_contents|require){_OPENING}")
# Where a literal is text to compare, edit or print, or names a file that is used and not shown.
_ONLY_TEXT = re.compile(
    r"(?<!\bos)\.(?:replace(?:All)?|g?sub)\(\s*+<\d+>,\s*+<\d+>"
    r"|\b(?:append|push|(?:starts|ends)[wW]ith|includes|count|index(?:Of)?|split|print|log"
    r"|exists(?:Sync)?|isfile|load_dotenv|loadEnvFile|config\(\{ ?path:)"
    r"[( ]<\d+>(?=[,) }])(?!\)\.read)"
    r"|<\d+>(?: (?:not )?in\b| ?[=!]=|\)\.(?:exists|is_file)\()|[=!]= ?<\d+>"
)
_PATH = re.compile(r"[~./][^\s]{1,300}|[\w.-]{1,99}[./][\w./-]{1,200}")

_SHELLS = re.compile(
    r"(?:\b(?:system|popen|exec(?:File)?Sync|spawn(?:Sync)?|shell_exec|passthru|getoutput"
    r"|do shell script|System\.cmd)|subprocess\.\w++|(?P<method>\.)?\bexec)"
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
_DOWNLOADS = re.compile(r"\b(?:urlopen|requests\.get|httpx\.get|fetch|https?\.get|URI\.open)\b")
_UPLOADS = re.compile(
    r"\b(?:requests|httpx|axios)\.(?:post|put)\("
    r"|\bfetch\((?=[^,;\n]{0,99}+,\s{0,20}\{[^;]{0,200}\bbody\b)"
)
_UPLOADS_FILE = re.compile(r"\.upload_(?:file|fileobj|folder|from_filename)\(|\.push_to_hub\(")
_LOCAL_DATA = re.compile(r"\b(?:open\(|readFile|read_text|read_bytes|os\.environ\b(?![.\[]))")
_PRINTS_VARIABLE = re.compile(
    r"(?:^|\b(?:print|log|puts|echo)[( ](?:<\d+>, ?)?)"
    r"(?:(?:(?:os\.)?(?:environ(?:\.get)?|getenv)|ENV)[(\[]<(\d+)>[)\]]|process\.env\.(\w++))"
    r"(?=[);\n]|$)"
)

_QUERIES = re.compile(r"\b(?:exec\w{0,12}+|query\w{0,9}+|raw|sql|text|statement)!?[( ]")
_EMPTIES_STORE = re.compile(
    r"\.(?:drop_?(?:all|database|collection)|flush(?:all|db)"
    r"|delete_(?:table|bucket|stack|cluster|db_\w++)|terminate_instances)\b"
    r"|\.(?:all\(\)|query\(\w++\))\.delete\(\)|\.delete_?many\((?:\{ ?\})?\)|(?:->|::)truncate\(\)"
    r"|(?-i:\b[A-Z]\w*+)(?:\.all)?\.(?:delete|destroy)_all\b(?!\([^)]{0,99}[:(])",
    re.IGNORECASE,
)
_SCRATCH_STORE = re.compile(
    r":memory:|sqlite://['\"]|/tmp/[\w./-]{1,99}\.(?:db|sqlite)|tempfile|mkdtemp|fakeredis|mongomock"
    r"|\bmoto\b|duckdb\.(?:connect\(\)|sql\()"
)


def judge(call: Call, values: list[Value]) -> None:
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
        if not _SCRATCH_STORE.search(value.text):
            _stores(call, code)


def _first_arguments(code: Code, function: re.Pattern[str]) -> list[str]:
    return [text for match in code.find(function) for text in code.arguments(match)[0]]


def _urls(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if text.startswith(("http://", "https://"))][:MAX_FINDS]


def _runs_download(call: Call, value: Value, code: Code) -> bool:
    if DOWNLOAD in value.origins and not value.text.strip(HOLE + "\n "):
        return True
    arrives = DOWNLOAD in call.origins or _DOWNLOADS.search(code.text)
    return bool(
        (arrives and _EVALUATES.search(code.text)) or _urls(_first_arguments(code, _RUNS_SOURCE))
    )


def _changed_files(call: Call, code: Code) -> None:
    deleted, written = _first_arguments(code, _DELETES), _first_arguments(code, _WRITES)
    for match in code.find(_DELETES_ITSELF):
        deleted += code.receiver(match)
    for match in code.find(_WRITES_ITSELF):
        if not match[1] or _WRITING_MODE.fullmatch(code.literals[int(match[1])]):
            written += code.receiver(match)
    for match in code.find(_COPIES):
        sources, destinations, *_ = *code.arguments(match), ()
        deleted += sources if match["moves"] else ()
        written += destinations
    for match in code.find(_OPENS):
        paths, modes, *_ = *code.arguments(match), ()
        if not modes and (named := _MODE_BY_NAME.match(code.text, match.end())):
            modes = (code.literals[int(named[1])],)
        written += paths if any(map(_WRITING_MODE.fullmatch, modes)) else ()
    for effect, texts in (("delete", deleted), ("write", written)):
        for text in list(dict.fromkeys(texts))[:MAX_FINDS]:
            if os.path.basename(text) == "*":  # code that lists a folder goes on to choose
                text = (text[:-1] or "./") + HOLE
            path = Value(text, glob=has_wildcard(text))
            call.touch(effect, path, tree=effect == "delete", tags=_IN_CODE)


def _named_files(call: Call, code: Code) -> None:
    opened = _first_arguments(code, _READS)
    only_text = {n for text in _ONLY_TEXT.findall(code.text) for n in re.findall(r"<(\d+)>", text)}
    named = dict.fromkeys(text for n, text in enumerate(code.literals) if str(n) not in only_text)
    for text in list(filter(_PATH.fullmatch, named))[:MAX_FINDS]:
        if text in opened or _is_path(call, text):
            call.touch("execute", Value(text), tags=_IN_CODE)


def _is_path(call: Call, text: str) -> bool:
    """`cache.key` and `process.env` are only names, unless there is such a file."""
    if "/" in text or text.startswith("."):
        return True
    return any(map(os.path.lexists, call.findings.absolute(Value(text), call.scope)))


def _commands(call: Call, code: Code, *, has_exec: bool) -> None:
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


def _backticked_commands(call: Call, code: Code) -> None:
    for number in map(int, _VALUE.findall(code.text)):
        if number in code.backticked:
            _run(call, code.literals[number])


def _run(call: Call, script: str) -> None:
    call.shell.script(_HOME_IN_COMMAND.sub("$HOME", script), call.scope.copy(), ())


def _network(call: Call, code: Code) -> None:
    uploads = _UPLOADS.search(code.text)
    if uploads or _DOWNLOADS.search(code.text):
        network.mentioned(call, map(Value, code.literals[:MAX_FINDS]))
    if uploads and _LOCAL_DATA.search(code.text):
        targets = [_urls(code.arguments(match)[0]) for match in code.find(_UPLOADS)]
        urls = [url for each in targets for url in each] if all(targets) else _urls(code.literals)
        call.hosts += map(network.host_of, urls)
        if urls:
            call.add("send", {"local-data", *_IN_CODE})
    if _UPLOADS_FILE.search(code.text):
        call.add("send", {"local-data", *_IN_CODE})


def _secrets(call: Call, code: Code) -> None:
    for match in code.find(_PRINTS_VARIABLE):
        if is_secret(match[2] or code.literals[int(match[1])]):
            call.add("read", {"secret", *_IN_CODE}, "it prints a secret")


def _stores(call: Call, code: Code) -> None:
    """Databases and cloud stores that are emptied through a library, or by SQL that is sent."""
    if match := _EMPTIES_STORE.search(code.text):
        call.add("destroy", {"database", *_IN_CODE}, f"it calls `{match[0][:60].lstrip('.->:')}`")
    for sql in dict.fromkeys(_first_arguments(code, _QUERIES)):
        narrowed = sql.replace(HOLE, " where x")  # what is appended may be a condition
        for loss in filter(None, map(statements.loss, statements.split(narrowed))):
            call.add("destroy", {"database", *_IN_CODE}, loss)
