"""The calls in Python code that touch files, run commands, or reach hosts and databases."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.findings import is_loopback
from gatekeeper.shell.languages import inline, web_api
from gatekeeper.shell.languages.python import stores
from gatekeeper.shell.languages.python.data import (
    FROM_SHELL,
    NAMES,
    NOTHING,
    PATH,
    Datum,
    PythonCall,
    sources,
)
from gatekeeper.shell.paths import has_wildcard
from gatekeeper.shell.roles import files, network, running
from gatekeeper.shell.secrecy import is_env_file
from gatekeeper.shell.tags import IN_CODE
from gatekeeper.shell.values import (
    CONTENT,
    DECODED,
    DOWNLOAD,
    ENVIRONMENT,
    HOLE,
    SECRET,
    Value,
    check_followed,
    files_behind,
    origins_of,
)


class Effects:
    def __init__(self, call: ProgramCall, *, is_file: bool) -> None:
        self.call = call
        self.is_file = is_file
        self.stores = stores.Stores(call)

    def perform(self, made: PythonCall) -> Datum:
        """Report what a call of code that is not seen does, and return what is known of it."""
        name, origins = made.name, sources([made.receiver, *made.given])
        if made.is_one_that("shows"):
            self.shown(origins)
            return NOTHING
        if (opened := self.file_call(made)) is not None:
            return opened
        if made.is_one_that("runs", "runs_words"):
            return Datum(name=f"{name}()", origins=self.command(made))
        if made.is_one_that("requests"):
            self.request(made)
            return Datum(name=f"{name}()", origins=frozenset({DOWNLOAD}))
        if NAMES.has("uploads", made.method):
            self.call.add("send", {"local-data", *IN_CODE})
        if name == "os.dup2" and made.argument(0).name.startswith("socket."):
            self.call.add("execute", {"downloaded"}, "it hands a socket to a program")
        if name.startswith("socket.") and made.method.startswith(("recv", "makefile")):
            origins |= {DOWNLOAD}
        if made.is_one_that("decodes"):
            origins |= {DECODED}
        if not (self.is_file or NAMES.has("takes_text", made.method)):
            for datum in made.given:
                inline.named_files(self.call, datum.texts)
        if made.method not in ("strip", "decode", "encode"):
            origins -= {SECRET}  # it is used, and what comes back is something else
        unseen = Datum(name=f"{name}()"[-200:], origins=origins, address=made.receiver.address)
        return self.stores.perform(made, unseen)

    def shown(self, origins: frozenset[str]) -> None:
        self.call.origins |= origins & {DECODED, DOWNLOAD}  # for what reads its output
        if SECRET in origins:
            self.call.add("read", {"secret", *IN_CODE}, "it prints a secret")
        for path in filter(is_env_file, files_behind([Value(HOLE, origins)])):
            self.call.touch("execute", Value(path), tags=IN_CODE)

    def file_call(self, made: PythonCall) -> Datum | None:
        name, first = made.name, made.argument(0, "path", "file", "src", "filename")
        path = made.receiver if made.receiver.name == PATH else None
        method = made.method if path else ""
        if made.is_one_that("deletes") or method in ("unlink", "rmdir"):
            self.touch("delete", path or first)
        elif made.is_one_that("saves") or method in ("write_text", "write_bytes"):
            self.touch("write", path or first)
        elif (
            made.is_one_that("copies")
            or made.is_one_that("moves")
            or method in ("rename", "replace")
        ):
            source, destination = (path, first) if path else (first, made.argument(1, "dst"))
            self.read(source)
            self.touch("write", destination)
            self.touch("delete", NOTHING if made.is_one_that("copies") else source)
        elif made.is_one_that("opens") or method == "open":
            mode = made.argument(0 if path else 1, "mode").strings[0]
            if not set(mode.partition(":")[0]).isdisjoint("wax+"):
                self.touch("write", path or first)
            return Datum(name="open()", origins=self.read(path or first))
        elif method in ("read_text", "read_bytes") or name == "dotenv.dotenv_values":
            return Datum(origins=self.read(path or first))
        elif name == "os.chdir":
            files.directory(self.call, [Value(first.strings[0])])
        else:
            return None
        return NOTHING

    def paths(self, datum: Datum) -> Iterator[Value]:
        for text in datum.texts:
            value = Value(text, datum.origins, has_wildcard(text))
            check_followed([value])
            if not text.startswith(HOLE) or FROM_SHELL in datum.origins:
                yield value

    def touch(self, effect: str, datum: Datum) -> None:
        for path in self.paths(datum):
            self.call.touch(effect, path, tree=effect == "delete", tags=IN_CODE)

    def read(self, datum: Datum) -> frozenset[str]:
        """The origins of a file's contents. A script may load its settings, if it shows none."""
        origins = frozenset({CONTENT})
        for path in self.paths(datum):
            if not (self.is_file and is_env_file(path.text)):
                self.call.touch("execute", path, tags=IN_CODE)
            content = self.call.findings.recall(path, self.call.scope)
            origins |= origins_of(content or self.call.findings.on_disk(path, self.call.scope))
        return origins

    def command(self, made: PythonCall) -> frozenset[str]:
        call, given = self.call, made.argument(0, "args", "cmd", "command")
        items = given.items
        if items and "shell" in made.keywords and " " in items[0].strings[0]:
            given, items = items[0], None
        if made.is_one_that("runs_words"):
            rest = made.arguments[1:]
            items = made.argument(1).items or tuple(rest if made.name[:3] == "os." else made.given)
        scope = call.scope.copy()
        if "cwd" in made.keywords:
            folder = Value(made.keywords["cwd"].strings[0])
            scope.move_to(call.findings.absolute(folder, scope))
        if made.argument(-1, "stdin").name.startswith("socket."):
            call.add("execute", {"downloaded"}, "it hands a socket to a program")
        fed = made.argument(-1, "input")
        stdin = tuple(Value(text, fed.origins) for text in fed.strings if fed is not NOTHING)
        start, output = len(call.findings.acts), list[Value]()
        if items:
            words = [Value(text, item.origins) for item in items for text in item.strings]
            output += call.shell.command(words, scope, stdin)
        for text in () if items else given.strings:
            if text.strip(HOLE + " "):
                output += call.shell.script(text, scope.copy(), stdin)
            else:
                running.check_hidden(call, [Value(text, given.origins)])
        is_open = any(HOLE in text for part in items or [given] for text in part.strings)
        if is_open and FROM_SHELL not in given.origins:
            call.findings.soften(start)
        return origins_of(output) & {DOWNLOAD, DECODED, CONTENT}

    def request(self, made: PythonCall) -> None:
        call, verb = self.call, made.method
        at = int(verb == "request")
        verb = (made.argument(0 if at else -1, "method").text or verb).lower()
        urls = [
            url for url in made.argument(at, "url").texts if url.startswith(("http:", "https:"))
        ]
        names = ("data", "json", "files", "content", "body")
        body = [made.keywords[name] for name in names if name in made.keywords]
        body += made.arguments[at + 1 : at + 2] if verb not in ("get", "urlretrieve") else []
        network.mentioned(call, map(Value, urls))
        hosts = [network.host_of(url) for url in urls]
        for host in dict.fromkeys(hosts):
            if not sources(body).isdisjoint({CONTENT, ENVIRONMENT}):
                call.add_at(host, "send", {"local-data", *IN_CODE})
        remote = [host for host in hosts if host and not is_loopback(host)]
        for host in remote if verb == "delete" else ():
            call.add_at(host, "destroy", {"cloud", *IN_CODE})
        if remote:
            fields = [field for datum in body for field in _fields(datum)]
            sends = bool(body) or verb in ("post", "put", "patch")
            web_api.request(call, urls, fields, [*remote], sends=sends)


def _fields(datum: Datum) -> Iterator[web_api.Field]:
    for name, inner in (datum.fields or {}).items():
        yield from ((name, text) for text in inner.texts)
    for text in datum.texts:
        yield from web_api.read_body(text)
