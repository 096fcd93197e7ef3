"""Roles of words that name hosts, and of what is sent to them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from gatekeeper.core.acts import UNRESOLVED
from gatekeeper.core.hosts import normalise_host, url_host
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.findings import is_loopback
from gatekeeper.shell.roles import files
from gatekeeper.shell.values import (
    CONTENT,
    DECODED,
    DOWNLOAD,
    ENVIRONMENT,
    HOLE,
    PRIVATE,
    SECRET,
    Value,
    is_local_data,
    origins_of,
)
from gatekeeper.shell.vocabulary import COMMANDS

_REMOTE = re.compile(r"[a-z][a-z0-9+]*://|(?:[^/@:]+@)?(?:\[[0-9a-f:]+\]|[^/:]+):")
_URL = re.compile(r"(?:[\w-]++=)?((?!file:)[a-z][a-z0-9+]*+://\S++)")
_REGISTRY = re.compile(r"(?:localhost|[\w-]++(?:\.[\w-]++)++)(?::\d+)?/")
_FILE_IN_BODY = re.compile(r"(?:[\w.\[\]-]*+(?::?=)?@|[\w.\[\]-]++=<)([^;]+)(?:;.*)?")
_FILE_IN_HEADER = re.compile(r"(?:[\w-]++(?::|==))?@(.+)")
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+\.(?:com|org|net|io)")


def host_of(text: str) -> str | None:
    """The host in a URL, in `user@host:path` or alone; None if it is not known."""
    if text.startswith(":") and "::" not in text:  # HTTPie's short form
        return "localhost"
    if text.count(":") > 1 and re.fullmatch(r"[0-9a-f:]+", text):
        return normalise_host(text)
    # Unlike a browser, curl takes a backslash before @ as part of the user's name.
    host = url_host(text.replace("\\", "%5C"))
    return None if host is None or HOLE in host else host


def is_remote(value: Value) -> bool:
    """Whether it is a URL or `host:path`, and not a local path."""
    return _REMOTE.match(value.text) is not None


def hosts(call: ProgramCall, values: list[Value]) -> None:
    call.hosts += [host_of(value.text) for value in values if not value.text.startswith("/")]


def urls(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        if value.text.startswith("file://"):
            call.read(value.with_text(value.text.removeprefix("file://")))
            continue
        host = host_of(value.text)
        call.hosts.append(host)
        if not is_loopback(host):
            call.origins.add(DOWNLOAD)
    _use_own_token(call)
    call.add("fetch")
    if any(map(_carries_data, values)):
        call.add("send", {"local-data"}, "local data is in the URL")


def _use_own_token(call: ProgramCall) -> None:
    """A token that its program puts straight into a header for its own service is not shown."""
    roles = {role for role in call.roles if SECRET in origins_of(call.roles[role])}
    if roles != {"header"} or any(COMMANDS.has("leaks_headers", f) for f in call.by.flags):
        return
    start, urls = call.shell.words_start, call.values("url", "saved-url", "host")
    makers = {"".join(act.command[:1]) for act in call.findings.acts[start:]}
    if all(COMMANDS.has("own_hosts", f"{by}@{host_of(url.text)}") for by in makers for url in urls):
        call.findings.secrecy.hide(start, lambda tags: tags - {"secret"})


def _carries_data(url: Value) -> bool:
    """A list of URLs or ids read from a file is ordinary. A file placed in a query is not."""
    if url.text.startswith(HOLE) or url.origins.isdisjoint(PRIVATE) or DOWNLOAD in url.origins:
        return False
    hidden = not url.origins.isdisjoint({SECRET, ENVIRONMENT, DECODED})
    return HOLE in url.text.rpartition("@")[2] and (hidden or HOLE in url.text.partition("?")[2])


def saved_urls(call: ProgramCall, values: list[Value]) -> None:
    urls(call, values)
    for value in values:
        name = os.path.basename(value.text.partition("?")[0])
        call.write(Value("./" + (name or "index.html")))


def repositories(call: ProgramCall, values: list[Value]) -> None:
    call.hosts += [host_of(value.text) for value in values if is_remote(value)]


def pushed_to(call: ProgramCall, values: list[Value]) -> None:
    """A remote that the user set up is trusted. A URL, or a remote that this line named, is not."""
    remotes = call.findings.remotes
    targets = [remotes.get(value.text, value) for value in values]
    repositories(call, targets)
    is_new = any(HOLE in target.text and target in remotes.values() for target in targets)
    if (call.hosts or is_new) and call.declares("send"):
        call.add("send", {"local-data"})


def images(call: ProgramCall, values: list[Value]) -> None:
    hosts(call, [value for value in values if _REGISTRY.match(value.text)])


def mentioned(call: ProgramCall, values: Iterable[Value]) -> None:
    """Code that the gate cannot see is taken to contact the URLs that it is given."""
    urls = (_URL.fullmatch(value.text) for value in values)
    for host in dict.fromkeys(host_of(url[1]) for url in urls if url):
        if host and host not in call.hosts:
            call.add_at(host, "fetch")


def uploads(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        if value.text in ("-", "/dev/stdin"):
            _send(call, call.stdin)
        else:
            call.read(value, tree=call.recursive)
            call.add("send", {"local-data"})


def bodies(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        file = _FILE_IN_BODY.fullmatch(value.text)
        if file and not _ADDRESS.search(value.text[: file.end(1)][:200]):
            uploads(call, [value.with_text(file[1])])
        else:
            _send(call, (value,))


def fields(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        (headers if re.match(r"[\w-]+(?:==|:(?!=))", value.text) else bodies)(call, [value])


def headers(call: ProgramCall, values: list[Value]) -> None:
    named = ((value, _FILE_IN_HEADER.fullmatch(value.text)) for value in values)
    uploads(call, [value.with_text(file[1]) for value, file in named if file])
    lookups(call, values)


def cookies(call: ProgramCall, values: list[Value]) -> None:
    files.read(
        call, [value for value in values if "=" not in value.text and HOLE not in value.text]
    )
    lookups(call, values)


def lookups(call: ProgramCall, values: list[Value]) -> None:
    if any(not value.origins.isdisjoint({CONTENT, ENVIRONMENT, DECODED}) for value in values):
        call.add("send", {"local-data"})


def ftp(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        if COMMANDS.any_of("ftp_uploads").search(value.text) or HOLE in value.text:
            call.add("send", {"local-data"})


def _send(call: ProgramCall, pieces: tuple[Value, ...]) -> None:
    call.add("send", {"local-data"} if is_local_data(pieces) else ())


def transfer(call: ProgramCall, values: list[Value]) -> None:
    """`scp`, `rsync`, `aws s3 cp` and their like."""
    *sources, destination = values
    remote = [value for value in values if is_remote(value)]
    local = [value for value in sources if not is_remote(value)]
    networked = call.behaviour.inside != "container"
    files.read(call, local)
    if remote and networked:
        repositories(call, remote)
        call.origins.add(DOWNLOAD)
        call.add("fetch")
    if not sources:
        return
    always_remote = call.declares("fetch")
    if destination.text.startswith(HOLE) and local and always_remote:
        call.add("send", {"local-data", UNRESOLVED})
    elif destination not in remote:
        # With a final slash, a folder's contents are copied and not the folder.
        sources = [each.with_text(each.text + "." * each.text.endswith("/")) for each in sources]
        for source, arrival in files.places(call, sources, destination).items():
            call.write(arrival, source=source)
    elif networked:
        call.add("send", {"local-data"} if local else ())
    else:
        call.add("write", {"container"})


def mirror(call: ProgramCall, values: list[Value]) -> None:
    transfer(call, values)
    *sources, destination = values
    if is_remote(destination):
        call.add("destroy", {"cloud"}, "files missing from the source are deleted")
        return
    for source in sources:
        name = "" if is_remote(source) else os.path.basename(source.text)
        call.touch("delete", Value(os.path.join(destination.text, name)), tree=True, source=source)
