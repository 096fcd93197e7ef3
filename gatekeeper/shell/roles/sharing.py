"""Roles of words that put files within other people's reach: by a commit, or by a web server."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from gatekeeper.core.acts import NAMES_ONLY
from gatekeeper.shell import paths
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.findings import is_loopback
from gatekeeper.shell.roles import files, network
from gatekeeper.shell.values import HOLE, Value

_EXCLUDED = re.compile(r":(?:[!^]|\(exclude\))(.+)")
_EVERY_ADDRESS = re.compile(r"(?:\w+://)?(?:0\.0\.0\.0|\[?::\]?|\d*)(?::\d+)?")


def staged(call: ProgramCall, values: list[Value]) -> None:
    """Unless ignored files go in too, the repository is asked later which files a folder adds."""
    left_out = [match for value in values if (match := _EXCLUDED.fullmatch(value.text))]
    named = [value for value in values if not _EXCLUDED.fullmatch(value.text)]
    acts, start = call.findings.acts, len(call.findings.acts)
    _each_file(call, named or [Value(".")] * bool(left_out), "staged", below=call.recursive)
    patterns = [] if call.recursive else list(_newly_ignored(call))
    patterns += (
        paths.normalise(path) for match in left_out for path in call.absolute(Value(match[1]))
    )
    acts[start:] = [act._replace(excluded=tuple(patterns)) for act in acts[start:]]


def _newly_ignored(call: ProgramCall) -> Iterator[str]:
    """The patterns that the line has put into ignore files, which git has not read yet."""
    for file, content in call.findings.written.items():
        folder, name = os.path.split(file)
        lines = "".join(piece.text for piece in content).replace(HOLE, "\n").split("\n")
        for line in filter(None, map(str.strip, lines)) if name == ".gitignore" else ():
            sign, pattern = "!" * line.startswith("!"), line.removeprefix("!").rstrip("/")
            pattern = pattern.removeprefix("**/")
            yield f"{sign}{folder}/{pattern.lstrip('/')}"
            if "/" not in pattern:
                yield f"{sign}{folder}/*/{pattern}"


def served(call: ProgramCall, values: list[Value]) -> None:
    addresses = call.texts("address")
    is_private = bool(addresses) and all(
        not _EVERY_ADDRESS.fullmatch(text) and is_loopback(network.host_of(text))
        for text in addresses
    )
    files.read(call, [value for value in values if value.text != "."])
    if not is_private and not call.scope.site:
        _each_file(call, values, "served", below=True)


def _each_file(call: ProgramCall, values: list[Value], tag: str, *, below: bool) -> None:
    allowance = call.findings.allowance
    for value in values:
        for path in call.absolute(value):
            found = [path, *(paths.matches(path, allowance) if paths.has_wildcard(path) else ())]
            if below and HOLE not in path:
                found += [file for folder in found for file in paths.below(folder, allowance)]
            for file in found:
                call.touch("read", Value(file), tree=os.path.isdir(file), tags={NAMES_ONLY, tag})
