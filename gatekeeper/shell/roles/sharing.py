"""Roles of words that put files within other people's reach: by a commit, or by a web server."""

from __future__ import annotations

import os
import re

from gatekeeper.core.acts import NAMES_ONLY
from gatekeeper.shell import paths
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.findings import is_loopback
from gatekeeper.shell.roles import files, network
from gatekeeper.shell.values import HOLE, Value

_EVERY_ADDRESS = re.compile(r"(?:\w+://)?(?:0\.0\.0\.0|\[?::\]?|\d*)(?::\d+)?")


def staged(call: ProgramCall, values: list[Value]) -> None:
    """Unless ignored files go in too, the repository is asked later which files a folder adds."""
    _each_file(call, values, "staged", below=call.recursive)


def served(call: ProgramCall, values: list[Value]) -> None:
    addresses = [value.text for value in call.values("address")]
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
        for path in call.findings.absolute(value, call.scope):
            found = [path, *(paths.matches(path, allowance) if paths.has_wildcard(path) else ())]
            if below and HOLE not in path:
                found += [file for folder in found for file in paths.below(folder, allowance)]
            for file in found:
                call.touch("read", Value(file), tree=os.path.isdir(file), tags={NAMES_ONLY, tag})
