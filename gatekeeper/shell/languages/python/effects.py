"""The calls in Python code that touch files, run commands, or reach hosts and databases."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.findings import is_loopback
from gatekeeper.shell.languages import inline, web_api
from gatekeeper.shell.languages.python import stores
from gatekeeper.shell.languages.python.data import (
    FROM_SHELL,
    NOTHING,
    PATH,
    Datum,
    PythonCall,
    sources,
)
from gatekeeper.shell.paths import has_wildcard
from gatekeeper.shell.roles import files, network, running
from gatekeeper.shell.secrecy import is_env_file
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

_IN_CODE = frozenset({"in-code"})
_DELETES = frozenset({"os.remove", "os.unlink", "os.rmdir", "os.removedirs", "shutil.rmtree"})
_COPIES = frozenset({"shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree"})
_MOVES = frozenset({"shutil.move", "os.rename", "os.renames", "os.replace"})
_SAVES = re.compile(r".*\.(?:to_(?:csv|parquet|excel|json|pickle)|savefig)|numpy\.save\w*")
_OPENS = re.compile(r"(?:(?:io|codecs|gzip|bz2|lzma|tarfile|aiofiles)\.)?open|zipfile\.ZipFile")
_RUNS = re.compile(
    r"os\.(?:system|popen)|pty\.spawn|pexpect\.(?:run|spawn)|asyncio\.create_subprocess_shell"
    r"|subprocess\.(?:run|call|check_call|check_output|Popen|getoutput|getstatusoutput)"
)
_RUNS_WORDS = re.compile(r"os\.exec[lv]p?|asyncio\.create_subprocess_exec")
_REQUESTS = re.compile(
    r"(?:requests|httpx|aiohttp|urllib3)\.(?:\w+\(\)\.)?(get|head|post|put|patch|delete|request)"
    r"|urllib\.request\.(?:urlopen|Request|urlretrieve)"
)
_DECODES = re.compile(
    r"base64\.\w*decode\w*|binascii\.(?:a2b_\w+|unhexlify)|codecs\.decode|bytes\.fromhex"
    r"|(?:zlib|gzip|bz2|lzma)\.decompress|marshal\.loads"
)
_UPLOADS = re.compile(r"upload_(?:file|fileobj|folder|from_filename)|push_to_hub")
_SHOWS = re.compile(r"print|pprint\.pprint|rich\.print|sys\.std(?:out|err)\.write|click\.echo")
# These take a name as text to compare or edit, or use the file without showing it.
_ONLY_TEXT = re.compile(
    r"replace|sub|append|add|(?:starts|ends)with|count|index|find|split|exists|is_?file|isdir"
    r"|load_dotenv|write|getsize|stat"
)


def is_known(name: str) -> bool:
    return name in _DELETES or name in _COPIES or name in _MOVES or bool(_RUNS.fullmatch(name))


class Effects:
    def __init__(self, call: ProgramCall, *, is_file: bool) -> None:
        self.call = call
        self.is_file = is_file
        self.stores = stores.Stores(call)

    def perform(self, made: PythonCall) -> Datum:
        """Report what a call of code that is not seen does, and return what is known of it."""
        name, origins = made.name, sources([made.receiver, *made.given])
        if _SHOWS.fullmatch(name):
            self.shown(origins)
            return NOTHING
        if (opened := self.file_call(made)) is not None:
            return opened
        if _RUNS.fullmatch(name) or _RUNS_WORDS.fullmatch(name):
            return Datum(name=f"{name}()", origins=self.command(made))
        if _REQUESTS.fullmatch(name):
            self.request(made)
            return Datum(name=f"{name}()", origins=frozenset({DOWNLOAD}))
        if _UPLOADS.fullmatch(made.method):
            self.call.add("send", {"local-data", *_IN_CODE})
        if name == "os.dup2" and made.argument(0).name.startswith("socket."):
            self.call.add("execute", {"downloaded"}, "it hands a socket to a program")
        if name.startswith("socket.") and made.method.startswith(("recv", "makefile")):
            origins |= {DOWNLOAD}
        if _DECODES.fullmatch(name):
            origins |= {DECODED}
        if not (self.is_file or _ONLY_TEXT.fullmatch(made.method)):
            for datum in made.given:
                inline.named_files(self.call, datum.texts)
        if made.method not in ("strip", "decode", "encode"):
            origins -= {SECRET}  # it is used, and what comes back is something else
        unseen = Datum(name=f"{name}()"[-200:], origins=origins, address=made.receiver.address)
        return self.stores.perform(made, unseen)

    def shown(self, origins: frozenset[str]) -> None:
        self.call.origins |= origins & {DECODED, DOWNLOAD}  # for what reads its output
        if SECRET in origins:
            self.call.add("read", {"secret", *_IN_CODE}, "it prints a secret")
        for path in filter(is_env_file, files_behind([Value(HOLE, origins)])):
            self.call.touch("execute", Value(path), tags=_IN_CODE)

    def file_call(self, made: PythonCall) -> Datum | None:
        name, first = made.name, made.argument(0, "path", "file", "src", "filename")
        path = made.receiver if made.receiver.name == PATH else None
        method = made.method if path else ""
        if name in _DELETES or method in ("unlink", "rmdir"):
            self.touch("delete", path or first)
        elif name == "os.truncate" or method in ("write_text", "write_bytes"):
            self.touch("write", path or first)
        elif _SAVES.fullmatch(name):
            self.touch("write", first)
        elif name in _COPIES or name in _MOVES or method in ("rename", "replace"):
            source, destination = (path, first) if path else (first, made.argument(1, "dst"))
            self.read(source)
            self.touch("write", destination)
            self.touch("delete", NOTHING if name in _COPIES else source)
        elif _OPENS.fullmatch(name) or method == "open":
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
            self.call.touch(effect, path, tree=effect == "delete", tags=_IN_CODE)

    def read(self, datum: Datum) -> frozenset[str]:
        """The origins of a file's contents. A script may load its settings, if it shows none."""
        origins = frozenset({CONTENT})
        for path in self.paths(datum):
            if not (self.is_file and is_env_file(path.text)):
                self.call.touch("execute", path, tags=_IN_CODE)
            content = self.call.findings.recall(path, self.call.scope)
            origins |= origins_of(content or self.call.findings.on_disk(path, self.call.scope))
        return origins

    def command(self, made: PythonCall) -> frozenset[str]:
        call, given = self.call, made.argument(0, "args", "cmd", "command")
        items = given.items
        if items and "shell" in made.keywords and " " in items[0].strings[0]:
            given, items = items[0], None
        if _RUNS_WORDS.fullmatch(made.name):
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
                call.findings.add(
                    "send", call.scope, call.by, tags={"local-data", *_IN_CODE}, host=host
                )
        remote = [host for host in hosts if host and not is_loopback(host)]
        for host in remote if verb == "delete" else ():
            call.findings.add("destroy", call.scope, call.by, tags={"cloud", *_IN_CODE}, host=host)
        if remote:
            fields = [field for datum in body for field in _fields(datum)]
            sends = bool(body) or verb in ("post", "put", "patch")
            web_api.request(call, urls, fields, [*remote], sends=sends)


def _fields(datum: Datum) -> Iterator[web_api.Field]:
    for name, inner in (datum.fields or {}).items():
        yield from ((name, text) for text in inner.texts)
    for text in datum.texts:
        yield from web_api.read_body(text)
