"""Statements for databases: which only read, which change, and which lose data."""

from __future__ import annotations

import re

from gatekeeper.core.acts import UNRESOLVED
from gatekeeper.core.paths import is_within
from gatekeeper.shell.call import Call
from gatekeeper.shell.paths import landing
from gatekeeper.shell.roles import network, running
from gatekeeper.shell.values import HOLE, Value, joined

_TEXT_AND_COMMENTS = re.compile(
    r"""'(?:[^'\\]|\\.)*+'?|"[^"]*+"?|--[^\n]*+|/\*(?!!)(?:[^*]|\*(?!/))*+(?:\*/)?""", re.DOTALL
)
_CLIENT_COMMAND = re.compile(r"^[ \t]*+([.\\][\w!]+)(.*)$", re.MULTILINE)
_DESTROYS = re.compile(
    r"\bdrop\s+(?:database|schema|table|keyspace|owned|user|role|tablespace|column|partition"
    r"|measurement|series|warehouse|stage|constraint\s.{0,99}cascade)\b"
    r"|(?:^|\bbegin\s+)truncate\b|\bdetach\s+delete\b|^flush(?:all|db)\b"
)
_CHANGES_ROWS = re.compile(r"(?:^|[()]\s*+)(?:delete\s+from|update\s+\S+\s+set)\b")
_SOME_ROWS = re.compile(r"\b(?:where\s++(?!(?:1\s*=\s*1|true|1)\s*$)|limit\b)")
_READS = re.compile(r"(?:select|with|show|describe|desc|explain|values|table|from|summarize)\b")
_READING_PRAGMA = re.compile(
    r"pragma\s+(?:\w+_(?:x?info|list|check)\b[^=]*|(?!optimize|wal_|incr)\w+)"
)
_WRITES = re.compile(
    r"\b(?:insert|update|delete|merge|into|create|writefile|load_extension|edit)\b"
)
_READING_CLIENT_COMMAND = re.compile(
    r"\.(?:tables?|schema|fullschema|index(?:es)?|indices|databases|dbinfo|dump|headers?|mode"
    r"|width|show|timer|quit|exit|help|nullvalue|separator)|\\(?:[dlxtq]\w*|conninfo|pset)"
)
_REDIS_DESTROYS = re.compile(
    r"^[ \t]*+(?:flushall|flushdb|shutdown|(?:del|unlink) .*\0)", re.I | re.M
)
_MONGO_DESTROYS = re.compile(
    r"\b(?:dropDatabase|drop|dropAllUsers)\s*\(|\b(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)"
)
_SOURCE_URL = re.compile(r"(?:\bfrom\s++|\bread_\w++\()'(\w++://[^']++)'", re.IGNORECASE)
_DATABASE = frozenset({"database"})


def sql(call: Call, values: list[Value]) -> None:
    is_scratch = _is_scratch(call)
    for value in values:
        for name, argument in _CLIENT_COMMAND.findall(value.text):
            _client_command(call, name, Value(argument.strip().strip("'\"")))
        network.mentioned(call, map(Value, _SOURCE_URL.findall(value.text)))
        text = _CLIENT_COMMAND.sub(";", value.text).lower()
        # Databases differ on whether a backslash escapes a quote, so both readings are judged.
        for reading in dict.fromkeys((text, text.replace("\\", "/"))):
            for statement in _TEXT_AND_COMMENTS.sub(_blank, reading).split(";"):
                _statement(call, statement.strip(), is_scratch=is_scratch)


def sql_files(call: Call, values: list[Value]) -> None:
    call.add("write", _DATABASE)
    for value in values:
        call.read(value)
        sql(
            call, list(call.stdin if value.text == "-" else call.findings.recall(value, call.scope))
        )


def redis(call: Call, values: list[Value]) -> None:
    if match := _REDIS_DESTROYS.search(joined(values).text):
        call.add("destroy", _DATABASE, match[0].split()[0].upper())


def mongo(call: Call, values: list[Value]) -> None:
    call.add("execute")
    if any(_MONGO_DESTROYS.search(_TEXT_AND_COMMENTS.sub("x", value.text)) for value in values):
        call.add("destroy", _DATABASE, "it drops or empties a collection")


def _is_scratch(call: Call) -> bool:
    """Whether the database is in memory, or is a temporary file that `rm` could take unasked."""
    place, files = call.findings.place, call.values("read")
    if len(files) != 1 or call.scope.site:
        return False
    paths = [landing(path, follow=True) for path in call.findings.absolute(files[0], call.scope)]
    return files[0].text == ":memory:" or all(
        any(is_within(path, folder) for folder in place.tmp)
        and not any(is_within(path, folder) for folder in place.project + place.home)
        for path in paths
    )


def _blank(match: re.Match[str]) -> str:
    return "x" if match[0][0] in "'\"" else " "


def _client_command(call: Call, name: str, argument: Value) -> None:
    if name in (".shell", ".system", "\\!"):
        running.hooks(call, [argument])
    elif name in (".output", ".once", ".backup", ".save", "\\o"):
        call.write(argument)
    elif not _READING_CLIENT_COMMAND.fullmatch(name):
        call.add("write", _DATABASE)


def _statement(call: Call, statement: str, *, is_scratch: bool) -> None:
    if not statement:
        return
    reads = _READS.match(statement) and not _WRITES.search(statement)
    if reads or _READING_PRAGMA.fullmatch(statement):
        return
    if is_scratch:
        call.add("write", _DATABASE)
    elif match := _DESTROYS.search(statement):
        call.add("destroy", _DATABASE, " ".join(match[0].upper().split()[:2]))
    elif _CHANGES_ROWS.search(statement) and not _SOME_ROWS.search(statement):
        call.add("destroy", _DATABASE, "it changes every row")
    elif statement.startswith(HOLE):
        call.add("unknown", {UNRESOLVED, "database"}, "the SQL is not known until it runs")
    else:
        call.add("write", _DATABASE)
