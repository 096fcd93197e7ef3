"""What a database client is given: SQL and its own commands, Redis commands, MongoDB scripts."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from urllib.parse import parse_qsl

from gatekeeper.core.acts import Act
from gatekeeper.core.paths import is_within
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages.code import Code
from gatekeeper.shell.languages.sql import read_sql
from gatekeeper.shell.paths import landing
from gatekeeper.shell.roles import network, running
from gatekeeper.shell.tags import IN_CODE
from gatekeeper.shell.values import HOLE, NONE, Value, files_behind, joined
from gatekeeper.shell.vocabulary import Vocabulary

_NAMES = Vocabulary("databases")
_CLIENT_COMMAND = re.compile(
    r"^[ \t]*+(\.[a-z]\w*+|\\[\w!?.]++|(?i:source|system|delimiter)(?= [^=,\n]*+$)|GO\b|go$)(.*)$"
    r"|(\\(?:[gG]x?|gset|gexec))\b(?=[^\n'\"]{0,500}+$)"
    r"(?:(?<!G)(?: ?\([^)\n]*+\))?( *+(?:\|.*|[^\s\\]*+)) *$)?",  # psql's `\g (options) file`
    re.MULTILINE,
)
_CLIENT_COPY = re.compile(
    r"(\(.*\)\s?|[^(].*?\s)(to|from)\s++(program\s++)?(?:'([^']*+)'|([^\s;]++))", re.IGNORECASE
)
_COPIED_ROWS = re.compile(r"(?<=\bfrom stdin;)\n(?:(?!\\\.$).*+\n)*+(?:\\\.$)?", re.I | re.M)
_DELIMITER = re.compile(r"^[ \t]*+delimiter ([^\s;\w]{1,3})[ \t]*$", re.IGNORECASE | re.MULTILINE)
_QUOTED_LOSS = re.compile(r"'((?:drop|truncate|delete)\b[^']*+)'", re.IGNORECASE)
_MAY_LOSE = re.compile(r"\b(?:(?:drop|truncate|delete|update)\s|flush(?:all|db))", re.IGNORECASE)
_ENDS_OPEN = re.compile(r"(?is)\b(?:from|set)\s+[^\s\0].*\0\s*$")
_REDIS_DESTROYS = r"(?im)^[ \t]*+(?:{redis_destroys}|{redis_deletes} .*\0|eval .*\bflush(?:all|db))"
_MONGO_DESTROYS = (
    r"\b{mongo_destroys}\s*\(|\b{mongo_deletes}\s*\(\s*(?:\{\s*\}\s*)?\)"
    r"|\bupdateMany\s*+\(\s*+\{\s*+\}"
)
_DATABASE = frozenset({"database"})


def connect(call: ProgramCall, values: list[Value]) -> None:
    """Note the host in a database's URL or `host=…` settings."""
    call.hosts += filter(None, (locate(value.text)[0] for value in values))


def locate(address: str) -> tuple[str | None, str]:
    """The host and the name in a database's name, URL or settings. No password is in either."""
    if "://" in address:
        path, _, query = address.partition("://")[2].rpartition("@")[2].partition("?")
        host: str | None = dict(parse_qsl(query)).get("host") or path.partition("/")[0]
        return network.host_of(host) if host else None, path.partition("/")[2]
    if "=" in address:
        settings = dict(pair.partition("=")[::2] for pair in address.split())
        host = settings.get("hostaddr") or settings.get("host")
        return network.host_of(host) if host else None, settings.get("dbname", "")
    return None, address


def label(name: str, settings: Iterable[str]) -> str | None:
    """A database's name, and a digest of all else that may choose it. None if that is not known."""
    others = "\n".join(sorted(set(settings) - {name}))
    if HOLE in name + others:
        return None
    digest = hashlib.sha256(others.encode(errors="replace")).hexdigest()[:10]
    return f"{name} #{digest}".strip() if others else name


def losses(
    call: ProgramCall,
    text: str,
    database: str | None,
    hosts: Sequence[str | None],
    tags: frozenset[str] = NONE,
) -> None:
    """The losses in text that is handed to something named like `query`, and may not be SQL."""
    for statement in read_sql(text, call.findings.allowance) if _MAY_LOSE.search(text) else ():
        # What code joins on at the end may be a condition.
        is_open = statement.kind.endswith("every row") and _ENDS_OPEN.search(text[-2000:])
        if statement.effect == "destroy" and not (is_open and tags == IN_CODE):
            for host in dict.fromkeys(hosts):
                _report(call, statement.act(database), host, tags)


def _report(call: ProgramCall, act: Act, host: str | None, tags: frozenset[str] = NONE) -> None:
    effect, by = str(act.effect), call.by._replace(subject=act.subject)
    call.effects.add(effect)
    call.findings.add(effect, call.scope, by, tags=act.tags | tags, host=host, note=act.note)


def is_scratch_file(call: ProgramCall, file: Value) -> bool:
    """Whether a database is in memory, or is a temporary file that `rm` could take unasked."""
    place = call.findings.place
    paths = [landing(path, follow=True) for path in call.absolute(file)]
    return file.text == ":memory:" or all(
        not call.scope.site
        and any(is_within(path, folder) for folder in place.tmp)
        and not any(is_within(path, folder) for folder in place.project + place.home)
        for path in paths
    )


def sql(call: ProgramCall, values: list[Value]) -> None:
    session = _ClientRun(call)
    for value in values:
        session.text(value)


def sql_files(call: ProgramCall, values: list[Value]) -> None:
    session = _ClientRun(call)
    for value in values:
        session.file(value)


class _ClientRun:
    """One run of a client."""

    def __init__(self, call: ProgramCall) -> None:
        self.call = call
        self.switches: list[str] = []  # its own commands that chose another database
        self.files = call.values("read") if "read" in call.behaviour.operands[:1] else None
        for name in () if call.hosts else _NAMES.data["host_variables"].split():
            network.hosts(call, list(call.scope.variables.get(name, ())))

    def file(self, file: Value) -> None:
        call = self.call
        call.read(file)
        call.add("write", _DATABASE)
        for piece in call.text_of(file):
            self.text(piece, is_file=True)

    def text(self, value: Value, *, is_file: bool = False) -> None:
        scripts = self.call.findings.scripts
        for path in files_behind([value]):
            if (text := scripts.read(path)) is not None:
                with self.call.shell.inside(path):
                    self.text(Value(text))
            self.call.add("write", _DATABASE)
        if (is_file or files_behind([value])) and value.is_unseen:
            return
        text = _COPIED_ROWS.sub("", value.text)
        for delimiter in dict.fromkeys(_DELIMITER.findall(text)):
            text = re.sub(rf"{re.escape(delimiter)}(?=[ \t]*+$)", ";", text, flags=re.MULTILINE)
        pending, start = "", 0
        for match in _CLIENT_COMMAND.finditer(text):
            pending, start = pending + text[start : match.start()], match.end()
            self.call.findings.allowance.spend(text=10 + len(pending) // 20)
            if pending.count("'") % 2 and "--" not in pending and "#" not in pending:
                pending += match[0]  # a line of a quoted text
                continue
            name = (match[1] or match[3]).lower()
            if name == "\\gexec":  # what the query gives is run
                pending += "".join(f";{sql}{HOLE}" for sql in _QUOTED_LOSS.findall(pending))
            self.statements(pending)
            argument, _, pending = (match[2] or match[4] or "").partition("\\\\")
            self.client_command(name, argument.strip())
        self.statements(pending + text[start:])

    def client_command(self, name: str, text: str) -> None:
        call, argument = self.call, Value(text.rstrip(";").strip("'\""))
        if _NAMES.has("runs", name):
            running.hooks(call, [argument])
        elif _NAMES.has("writes_file", name):
            if argument.text.startswith("|"):
                running.hooks(call, [Value(argument.text[1:])])
            else:
                call.write(argument)
        elif name == "\\copy" and (copy := _CLIENT_COPY.match(text)):
            self.copy(*copy.groups(""))
        elif _NAMES.has("includes", name) and argument.text:
            with call.findings.scripts.nested():
                self.file(argument)
        elif _NAMES.has("connects", name):
            self.switches.append(argument.text)
            connect(call, [argument])
        elif not _NAMES.has("reads", name):
            call.add("write", _DATABASE)

    def copy(self, rows: str, direction: str, is_program: str, quoted: str, bare: str) -> None:
        """psql's `\\copy` is `COPY` through the client, which has the file or runs the program."""
        call, end, is_export = self.call, Value(quoted or bare), direction.lower() == "to"
        self.statements(f"COPY {rows} {'TO STDOUT' if is_export else 'FROM STDIN'}")
        if is_program:
            running.hooks(call, [end])
        elif bare.lower().removeprefix("p") not in ("stdin", "stdout"):
            (call.write if is_export else call.read)(end)

    def statements(self, text: str) -> None:
        call = self.call
        for statement in read_sql(text, call.findings.allowance) if text.strip() else ():
            if statement.kind == "ATTACH":
                self.switches.append(HOLE)
            for source in map(Value, statement.sources):
                if "://" in source.text:
                    network.mentioned(call, [source])
                elif self.files is not None:  # a server would read its own disk
                    call.read(source)
            if statement.output and self.files is not None and "://" not in statement.output:
                call.write(Value(statement.output))
                continue
            if statement.effect == "read":
                continue
            if self.is_scratch():
                statement = statement._replace(effect="write")
            for host in dict.fromkeys(call.hosts or [None]):
                is_known = host is not None or not call.hosts
                _report(call, statement.act(self.database() if is_known else None), host)

    def is_scratch(self) -> bool:
        if self.files is None or self.switches:
            return False
        return all(is_scratch_file(self.call, file) for file in self.files)

    def database(self) -> str | None:
        call, scope = self.call, self.call.scope
        paths = [path for file in self.files or () for path in call.findings.absolute(file, scope)]
        names = [landing(path, follow=True) for path in paths]
        names += (locate(value.text)[1] for value in call.values("database"))
        settings = call.texts("database", "host", "text", "repository")
        settings = [text for text in settings if text not in call.hosts]
        if not {"database", "read", "sql..."}.intersection(call.behaviour.operands):
            settings += (word for word in call.by.operands if " " not in word)
        for name in filter(_NAMES.any_of("variables").fullmatch, scope.variables):
            settings += (f"{name}={value.text}" for value in scope.variables[name])
        settings += call.findings.lines.way_to(call.by.command[0], scope)
        if scope.site:
            settings.append(scope.site.name)
        if not paths and not call.hosts:  # the folder's own settings may choose it
            settings += scope.folders
        if any("…" in text for text in settings):
            return None
        name = " ".join([call.by.command[0], *filter(None, names)])
        return label(name, [text for text in settings + self.switches if text not in names])


def redis(call: ProgramCall, values: list[Value]) -> None:
    if match := _NAMES.pattern(_REDIS_DESTROYS).search(joined(values).text):
        call.add("destroy", _DATABASE, match[0].split()[0].upper())


def mongo(call: ProgramCall, values: list[Value]) -> None:
    call.add("execute")
    if any(_NAMES.pattern(_MONGO_DESTROYS).search(Code(value.text).text) for value in values):
        call.add("destroy", _DATABASE, "it drops, empties or rewrites a collection")
