"""What a database client is given: SQL and its own commands, Redis commands, MongoDB scripts."""

from __future__ import annotations

import re

from gatekeeper.core.acts import UNRESOLVED
from gatekeeper.core.paths import is_within
from gatekeeper.shell.call import Call
from gatekeeper.shell.languages import statements
from gatekeeper.shell.paths import landing
from gatekeeper.shell.roles import network, running
from gatekeeper.shell.values import HOLE, Value, joined

_CLIENT_COMMAND = re.compile(r"^[ \t]*+([.\\][\w!]+)(.*)$", re.MULTILINE)
_READING_CLIENT_COMMAND = re.compile(
    r"\.(?:tables?|schema|fullschema|index(?:es)?|indices|databases|dbinfo|dump|headers?|mode"
    r"|width|show|timer|quit|exit|help|nullvalue|separator)|\\(?:[dlxtq]\w*|conninfo|pset)"
)
_REDIS_DESTROYS = re.compile(
    r"^[ \t]*+(?:flushall|flushdb|shutdown|(?:del|unlink) .*\0|eval .*\bflush(?:all|db))",
    re.I | re.M,
)
_MONGO_DESTROYS = re.compile(
    r"\b(?:dropDatabase|drop|dropAllUsers)\s*\(|\b(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)"
    r"|\bupdateMany\s*+\(\s*+\{\s*+\}"
)
_SOURCE_URL = re.compile(r"(?:\bfrom\s++|\bread_\w++\()'(\w++://[^']++)'", re.IGNORECASE)
_DATABASE = frozenset({"database"})


def sql(call: Call, values: list[Value]) -> None:
    is_scratch = _is_scratch(call)
    for value in values:
        for name, argument in _CLIENT_COMMAND.findall(value.text):
            _client_command(call, name, Value(argument.strip().strip("'\"")))
        network.mentioned(call, map(Value, _SOURCE_URL.findall(value.text)))
        for statement in statements.split(_CLIENT_COMMAND.sub(";", value.text)):
            _statement(call, statement, is_scratch=is_scratch)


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
    scripts = (statements.TEXT_AND_COMMENTS.sub("x", value.text) for value in values)
    if any(map(_MONGO_DESTROYS.search, scripts)):
        call.add("destroy", _DATABASE, "it drops, empties or rewrites a collection")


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


def _client_command(call: Call, name: str, argument: Value) -> None:
    if name in (".shell", ".system", "\\!"):
        running.hooks(call, [argument])
    elif name in (".output", ".once", ".backup", ".save", "\\o"):
        call.write(argument)
    elif not _READING_CLIENT_COMMAND.fullmatch(name):
        call.add("write", _DATABASE)


def _statement(call: Call, statement: str, *, is_scratch: bool) -> None:
    if statements.only_reads(statement):
        return
    if is_scratch:
        call.add("write", _DATABASE)
    elif loss := statements.loss(statement):
        call.add("destroy", _DATABASE, loss)
    elif statement.startswith(HOLE):
        call.add("unknown", {UNRESOLVED, "database"}, "the SQL is not known until it runs")
    else:
        call.add("write", _DATABASE)
