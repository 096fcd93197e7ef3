"""Roles of words that name local files, folders and variables."""

from __future__ import annotations

import os
import re

from gatekeeper.core.acts import NAMES_ONLY
from gatekeeper.shell.builtins import change_folder
from gatekeeper.shell.call import Call
from gatekeeper.shell.paths import normalise
from gatekeeper.shell.values import ENVIRONMENT, GATE, HOLE, SECRET, Value
from gatekeeper.shell.variables import is_secret

_SEEKS_SECRETS = re.compile(r"secret|token|passw|credential|key\b|^aws_?$", re.IGNORECASE)
_GATE = re.compile(r"atekeep", re.IGNORECASE)  # also in `grep [g]atekeeper`
_GATE_PACKAGE = re.compile(r"(claude[-_.]code[-_.])?gatekeeper\b(?![-_.])", re.IGNORECASE)
_PATH_IN_REVISION = re.compile(r"(?:[^:]*:(?![(!^])|(?=[./]))(.+)")


def directory(call: Call, values: list[Value]) -> None:
    call.scope = call.scope.copy()
    for value in values:
        change_folder(call.findings, value, call.scope)


def read(call: Call, values: list[Value]) -> None:
    for value in values:
        call.read(value, tree=call.recursive)


def listed(call: Call, values: list[Value]) -> None:
    for value in values:
        call.touch("read", value, tree=call.recursive, tags={NAMES_ONLY})


def revisions(call: Call, values: list[Value]) -> None:
    for value in values:
        if (path := _PATH_IN_REVISION.fullmatch(value.text)) and ".." not in path[1]:
            call.read(value.with_text(path[1]))


def written(call: Call, values: list[Value]) -> None:
    for value in values:
        call.write(value)


def overwritten(call: Call, values: list[Value]) -> None:
    for value in values:
        call.write(value, {"destructive"} if value.text.startswith(HOLE) else ())


def created(call: Call, values: list[Value]) -> None:
    for value in values:
        call.write(value, {"creates"})


def deleted(call: Call, values: list[Value]) -> None:
    for value in values:
        call.touch("delete", value, tree=call.recursive)


def copied(call: Call, values: list[Value]) -> None:
    read(call, values)
    for destination in call.values("destination", "into"):
        arrive(call, values, destination, is_folder="into" in call.roles)


def moved(call: Call, values: list[Value]) -> None:
    copied(call, values)
    deleted(call, values)


def arrive(
    call: Call, sources: list[Value], destination: Value, *, is_folder: bool = False
) -> None:
    """Write `destination` or, if it is a folder, each source's name within it."""
    is_folder = (
        is_folder
        or len(sources) > 1
        or os.path.basename(destination.text) in ("", ".", "..")
        or any(map(os.path.isdir, call.findings.absolute(destination, call.scope)))
    )
    if not is_folder or "-T" in call.by.flags:
        call.write(destination)
        return
    for source in sources:
        name = os.path.basename(source.text.rpartition(":")[2].rstrip("/"))
        call.write(Value(os.path.join(destination.text, name), glob=destination.glob))


def packed(call: Call, values: list[Value]) -> None:
    folder = os.path.join("", *(value.text for value in call.values("into")))
    paths = [value.with_text(os.path.join(folder, value.text)) for value in values]
    read(call, paths)
    if "--remove-files" in call.by.flags:
        deleted(call, paths)


def archives(call: Call, values: list[Value]) -> None:
    (written if "packed..." in call.behaviour.operands else read)(call, values)


def unpacked(call: Call, values: list[Value]) -> None:
    written(call, call.values("into") or [Value(".")])


def mounts(call: Call, values: list[Value]) -> None:
    for value in values:
        fields = dict(field.partition("=")[::2] for field in value.text.split(","))
        outside, inside, *_ = *value.text.split(":"), ""
        outside = fields.get("source") or fields.get("src") or outside
        inside = fields.get("target") or fields.get("dst") or fields.get("destination") or inside
        if inside and outside.startswith(("/", ".", "~")):
            call.touch("read", Value(outside))
            for path in call.findings.absolute(Value(outside), call.scope):
                call.mounts.append((inside.rstrip("/"), normalise(path)))


def patterns(call: Call, values: list[Value]) -> None:
    """`env | grep TOKEN` prints secrets; `env | grep -c TOKEN` and `env | grep PATH` do not."""
    if any(_GATE.search(value.text) for value in values):
        call.origins.add(GATE)
    hidden = call.behaviour.prints != "lines" or "-v" in call.by.flags
    seeks = ENVIRONMENT in call.origins and any(_SEEKS_SECRETS.search(v.text) for v in values)
    if seeks and not hidden:
        call.add("read", {"secret"}, "it prints secrets from the environment")


def processes(call: Call, values: list[Value]) -> None:
    if any(GATE in value.origins or _GATE.search(value.text) for value in values):
        call.add("write", {"gate"})


def packages(call: Call, values: list[Value]) -> None:
    if any(_GATE_PACKAGE.match(value.text) for value in values):
        call.add("write", {"gate"})


def variables(call: Call, values: list[Value]) -> None:
    if any(is_secret(value.text) for value in values):
        call.origins.add(SECRET)
        call.add("read", {"secret"}, "it prints a secret")


def use_credential(call: Call) -> None:
    """A secret that is piped into a login is not shown to anyone."""
    acts, start = call.findings.acts, call.shell.pipe_start
    if start is not None and SECRET in call.origins:
        acts[start:] = [act._replace(tags=act.tags - {"secret"}) for act in acts[start:]]
