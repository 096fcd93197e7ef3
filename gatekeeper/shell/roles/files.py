"""Roles of words that name local files, folders and variables."""

from __future__ import annotations

import os
import re
from itertools import product

from gatekeeper.core.acts import NAMES_ONLY
from gatekeeper.core.hosts import url_host
from gatekeeper.core.paths import is_within
from gatekeeper.shell.builtins import change_folder
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.paths import landing, normalise
from gatekeeper.shell.roles import processes
from gatekeeper.shell.secrecy import is_env_file
from gatekeeper.shell.values import (
    ANY_DEPTH,
    DOWNLOAD,
    ENVIRONMENT,
    HOLE,
    SECRET,
    Value,
    Values,
    bounded,
    origins_of,
)
from gatekeeper.shell.variables import is_secret

_SEEKS_SECRETS = re.compile(r"secret|token|passw|credential|key\b|^aws_?$", re.IGNORECASE)
_URL = re.compile(r"(?!file:)[a-z][a-z0-9+]*+://")
_FILE_PARAMETER = re.compile(r"(?:[\w.-]*+=?@|fileb?://)(.+)")
_BACKUP_SUFFIX = re.compile(r"[.-](?:bak|backup|old|orig|save|local)$")
_GATE_PACKAGE = re.compile(r"(claude[-_.]code[-_.])?gatekeeper\b(?![-_.])", re.IGNORECASE)
_PATH_IN_REVISION = re.compile(r"(?:[^:]*:(?![(!^])|(?=[./]))(.+)")


def directory(call: ProgramCall, values: list[Value]) -> None:
    call.scope = call.scope.copy()
    for value in values:
        change_folder(call.findings, value, call.scope)


def read(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        if _URL.match(value.text):  # many converters and viewers take a URL for a file
            call.hosts.append(url_host(value.text.replace(HOLE, "…")))
            call.add("fetch")
        else:
            call.read(value, tree=call.recursive)


def parameters(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        if file := _FILE_PARAMETER.fullmatch(value.text):
            call.read(value.with_text(file[1]))


def keyed_files(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        read(call, [value.with_text(each.rpartition("=")[2]) for each in value.text.split(",")])


def option_files(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        call.touch("read", value)
    call.add("execute", note="a file gives it more options")


def filters(call: ProgramCall, values: list[Value]) -> None:
    """A search that is narrowed to `.env` is a read of `.env`."""
    if call.behaviour.prints == "lines":
        globs = [value.text for value in values if not value.text.startswith("!")]
        for root, glob in product(call.values("read"), globs):
            call.touch("read", Value(os.path.join(root.text, glob)))


def listed(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        call.touch("read", value, tree=call.recursive, tags={NAMES_ONLY})


def listed_paths(call: ProgramCall) -> Values:
    """Paths at or below those that the command was given."""
    roots = call.values("list", "read") or [Value(".")]
    deep = frozenset({ANY_DEPTH})
    return bounded(
        root if root.glob or _is_file(root.text) else Value(f"{root.text}/{HOLE}", deep)
        for root in roots
    )


def _is_file(path: str) -> bool:
    return bool(os.path.splitext(path)[1]) or is_env_file(path)


def revisions(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        if (path := _PATH_IN_REVISION.fullmatch(value.text)) and ".." not in path[1]:
            call.read(value.with_text(path[1]))


def written(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        call.write(value)


def overwritten(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        call.write(value, {"destructive"} if value.text.startswith(HOLE) else ())


def created(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        call.write(value, {"creates"})


def deleted(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        call.touch("delete", value, tree=call.recursive)


def copied(call: ProgramCall, values: list[Value]) -> None:
    arrivals = _arrivals(call, values)
    for source in values:
        is_backup = source in arrivals and _is_backup(call, source, arrivals[source])
        call.read(source, tree=call.recursive, tags={"backup"} if is_backup else ())
    for source, arrival in arrivals.items():
        call.write(arrival, source=source)


def linked(call: ProgramCall, values: list[Value]) -> None:
    if not call.values("destination", "into"):
        call.roles["destination"] = [Value(".")]
    for target, link in _arrivals(call, values).items():
        call.write(link)
        call.findings.link(link, target, call.scope)


def _arrivals(call: ProgramCall, sources: list[Value]) -> dict[Value, Value]:
    destinations = call.values("destination", "into")
    return places(call, sources, destinations[-1]) if destinations else {}


def _is_backup(call: ProgramCall, source: Value, copy: Value) -> bool:
    name = _BACKUP_SUFFIX.sub("", os.path.basename(source.text))
    return all(
        (_BACKUP_SUFFIX.sub("", os.path.basename(path)) == name or is_env_file(path))
        and any(is_within(landing(path, follow=True), root) for root in call.findings.place.project)
        for path in call.absolute(copy)
    )


def moved(call: ProgramCall, values: list[Value]) -> None:
    copied(call, values)
    for value in values:
        call.touch("delete", value, tree=call.recursive, tags={"moved"})


def places(call: ProgramCall, sources: list[Value], destination: Value) -> dict[Value, Value]:
    """Where each source arrives: at `destination` or, if that is a folder, by its name within."""
    is_folder = (
        "into" in call.roles
        or len(sources) > 1
        or os.path.basename(destination.text) in ("", ".", "..")
        or any(map(os.path.isdir, call.absolute(destination)))
    )
    if not is_folder or "exact-name" in call.roles:
        return dict.fromkeys(sources, destination)
    return {
        source: Value(os.path.join(destination.text, _name(source)), glob=destination.glob)
        for source in sources
    }


def _name(source: Value) -> str:
    return os.path.basename(source.text.rpartition(":")[2].rstrip("/"))


def packed(call: ProgramCall, values: list[Value]) -> None:
    folder = os.path.join("", *call.texts("into"))
    paths = [value.with_text(os.path.join(folder, value.text)) for value in values]
    read(call, paths)
    if call.declares("delete"):
        deleted(call, paths)


def archives(call: ProgramCall, values: list[Value]) -> None:
    (written if "packed..." in call.behaviour.operands else read)(call, values)


def unpacked(call: ProgramCall, values: list[Value]) -> None:
    archive, *_ = *call.values("archive", "read"), Value(HOLE)
    for folder in call.values("into") or [Value(".")]:
        call.write(folder, {"unpacks"}, source=archive)


def mounts(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        fields = dict(field.partition("=")[::2] for field in value.text.split(","))
        outside, inside, *_ = *value.text.split(":"), ""
        outside = fields.get("source") or fields.get("src") or outside
        inside = fields.get("target") or fields.get("dst") or fields.get("destination") or inside
        if inside and outside.startswith(("/", ".", "~")):
            # Like `--env-file`, a mounted .env is for the container to use.
            call.touch("read", Value(outside), tags={"keys-only"} if is_env_file(inside) else ())
            for path in call.absolute(Value(outside)):
                call.mounts.append((inside.rstrip("/"), normalise(path)))
        elif inside:
            call.volumes.append(normalise(inside))


def installed(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        if DOWNLOAD in origins_of(call.contents(value)):
            call.add("execute", {"downloaded"})


def patterns(call: ProgramCall, values: list[Value]) -> None:
    """`env | grep TOKEN` prints secrets; `env | grep -c TOKEN` and `env | grep PATH` do not."""
    processes.searched(call, values)
    hidden = call.behaviour.prints != "lines" or "invert" in call.roles
    seeks = ENVIRONMENT in call.origins and any(_SEEKS_SECRETS.search(v.text) for v in values)
    if seeks and not hidden:
        call.add("read", {"secret"}, "it prints secrets from the environment")


def packages(call: ProgramCall, values: list[Value]) -> None:
    if any(_GATE_PACKAGE.match(value.text) for value in values):
        call.add("write", {"gate"})


def variables(call: ProgramCall, values: list[Value]) -> None:
    if any(is_secret(value.text) for value in values):
        call.origins.add(SECRET)
        call.add("read", {"secret"}, "it prints a secret")


def use_credential(call: ProgramCall) -> None:
    """A secret that is piped into a login is not shown to anyone."""
    if call.shell.pipe_start is not None and SECRET in call.origins:
        call.findings.secrecy.hide(call.shell.pipe_start, lambda tags: tags - {"secret"})


def hide_values(call: ProgramCall) -> None:
    """`… | cut -d= -f1` shows only the keys of what the pipeline read."""
    if call.shell.pipe_start is not None and call.stdin and not call.values("read"):
        hidden = () if SECRET in call.origins else ("secret",)
        call.findings.secrecy.hide(
            call.shell.pipe_start, lambda tags: tags.difference(hidden) | {"keys-only"}
        )
