"""From a hook's command to the client: the command, the launcher script and the client's copy.

The command names no interpreter. It reads a launcher, which `install` writes on each machine and
which starts the client. Where there is none, `gatekeeper hook` on PATH answers, and writes one.
"""

from __future__ import annotations

import json
import os
import py_compile
import sys
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from shlex import join, quote
from typing import NamedTuple

from gatekeeper.daemon.client import gatekeeper_client
from gatekeeper.folders import replace_file
from gatekeeper.hosts.client import gatekeeper_host
from gatekeeper.hosts.registered import BEFORE_A_CALL, FROM_PATH, OPENING

PACKAGE = Path(__file__).parents[1]
NATIVE = "daemon/client/native"  # in the package, if it was built with a C compiler
LAUNCHER = "hook"
# Each copy and its source. The client itself comes last, so that it never lacks a part.
CLIENT_FILES = {
    "gatekeeper/store/marker_files.py": "store/marker_files.py",
    "gatekeeper/daemon/client/rescue.py": "daemon/client/rescue.py",
    "gatekeeper/hosts/client/last_resort.py": "hosts/client/last_resort.py",
    "gatekeeper_host.py": "hosts/client/gatekeeper_host.py",
    "gatekeeper_client.py": "daemon/client/gatekeeper_client.py",
}
# Not `python client.py`: Python exits 2 if a script is missing, and that rejects every prompt.
# As a module, the client's bytecode is cached too.
BOOT = "import sys;sys.path[:0]=sys.argv[1:2];import gatekeeper_client as c;c.main()"
_OWN_LAUNCHER = f'"${{XDG_DATA_HOME:-$HOME/.local/share}}/gatekeeper/{LAUNCHER}"'
_BY_PATH = f"{FROM_PATH} 2>/dev/null && exit"
_WANTED = (
    "echo 'These settings use gatekeeper, which is not on PATH or does not run. "
    "The user must install it here, or remove its hooks.' >&2"
)
# Without gatekeeper, a call is refused (2), a prompt goes on with a notice (1), the rest is silent.
_OTHERWISE = dict.fromkeys(BEFORE_A_CALL, f"{_WANTED}; exit 2")
_OTHERWISE["UserPromptSubmit"] = f"{_WANTED}; exit 1"


class Launcher(NamedTuple):
    """What a launcher starts, as its first line records."""

    python: str
    package: str
    version: int = 2

    @classmethod
    def read(cls, folder: Path) -> Launcher | None:
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((folder / LAUNCHER).read_bytes().partition(b"\n")[0][1:]))
        return None


def hook_command(arguments: list[str], scope: str, folder: Path, first: Sequence[str]) -> str:
    """One string, complete in itself: other agents read these settings too, and drop `args`.

    `arguments` are the hook's four, and `first` are the steps that it takes before any other.
    """
    here = quote(str(folder / LAUNCHER))
    # A team's settings name no path. A user's may be synced to where theirs is someone else's.
    launchers = {"managed": here, "user": f"{here} {_OWN_LAUNCHER}"}.get(scope, _OWN_LAUNCHER)
    steps = [
        OPENING + join(arguments),
        *first,
        _reading(launchers, "-r" if scope == "managed" else "-O"),
        _BY_PATH,
        _OTHERWISE.get(arguments[0], "exit 0"),
    ]
    return "; ".join(steps)


def _reading(launchers: str, test: str) -> str:
    return f'for launcher in {launchers}; do [ {test} "$launcher" ] && . "$launcher"; done'


def copy_client(folder: Path, *, is_guest: bool = False) -> None:
    """Out of the package, so that the hook can still explain itself once the package is gone."""
    umask = os.umask(0o022)  # in the managed scope, every user runs these files
    try:
        for name, source in CLIENT_FILES.items():
            replace_file(folder / name, (PACKAGE / source).read_bytes())
            py_compile.compile(str(folder / name))
        replace_file(folder / LAUNCHER, os.fsencode(_script(folder, is_guest)))
    finally:
        os.umask(umask)


def add_client(folder: Path) -> None:
    """As `copy_client`, but a launcher that is there stays: a container may share this folder."""
    if Launcher.read(folder) is None:
        copy_client(folder)
    else:
        name = sha256(os.fsencode(f"{sys.executable}\0{PACKAGE}")).hexdigest()[:12]
        copy_client(folder / f"guest-{name}", is_guest=True)


def _script(folder: Path, is_guest: bool) -> str:
    python, native = quote(sys.executable), quote(str(PACKAGE / NATIVE))
    client = f'{python} -I -S -c {quote(BOOT)} {quote(str(folder))} "$@"'
    variables = b" ".join(sorted({*gatekeeper_client.VARIABLES, *gatekeeper_host.VARIABLES}))
    can_run = f"[ -x {python} ] && [ -r {quote(str(folder / 'gatekeeper_client.py'))} ]"
    lines = [
        f"# {json.dumps(Launcher(sys.executable, str(PACKAGE))._asdict())}",
        f"if {can_run} && [ -f {quote(str(PACKAGE / '__init__.py'))} ]; then",
        f"  [ -x {native} ] && exec {native} {quote(variables.decode())} {client}",
        f"  exec {client}",
        "fi",
    ]
    if not is_guest:  # with the package gone and no other on PATH, the copy answers by itself
        lines += [
            _reading(f"{quote(str(folder))}/guest-*/{LAUNCHER}", "-O"),
            f"{can_run} && {{ {_BY_PATH}; exec {client}; }}",
        ]
    return "\n".join([*lines, ""])
