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
from gatekeeper.host import HOSTS, load_host
from gatekeeper.hosts.registered import FROM_PATH, OPENING

PACKAGE = Path(__file__).parents[1]
NATIVE = "daemon/client/native"  # in the package, if it was built with a C compiler
LAUNCHER = "hook"
# Not `python client.py`: Python exits 2 if a script is missing, and that rejects every prompt.
# As a module, the client's bytecode is cached too.
BOOT = "import sys;sys.path[:0]=sys.argv[1:2];import gatekeeper_client as c;c.main()"
_OWN_LAUNCHER = f'"${{XDG_DATA_HOME:-$HOME/.local/share}}/gatekeeper/{LAUNCHER}"'
_BY_PATH = f"{FROM_PATH} 2>/dev/null && exit"
_WANTED = (
    "echo 'These settings use gatekeeper, which is not on PATH or does not run. "
    "The user must install it here, or remove its hooks.' >&2"
)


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


def hook_command(
    arguments: list[str], scope: str, folder: Path, first: Sequence[str], status: int
) -> str:
    """One string, complete in itself: other agents read these settings too, and drop `args`.

    `arguments` are the hook's four, and `first` are the steps that it takes before any other.
    Without gatekeeper it exits with `status`: 2 refuses a call, and 1 shows a notice.
    """
    here = quote(str(folder / LAUNCHER))
    # A team's settings name no path. A user's may be synced to where theirs is someone else's.
    launchers = {"managed": here, "user": f"{here} {_OWN_LAUNCHER}"}.get(scope, _OWN_LAUNCHER)
    steps = [
        OPENING + join(arguments),
        *first,
        _reading(launchers, "-r" if scope == "managed" else "-O"),
        _BY_PATH,
        f"{_WANTED}; exit {status}" if status else "exit 0",
    ]
    return "; ".join(steps)


def _reading(launchers: str, test: str) -> str:
    return f'for launcher in {launchers}; do [ {test} "$launcher" ] && . "$launcher"; done'


def hosts_variables() -> tuple[bytes, ...]:
    """Of all hosts, since one may run the hooks that were made for another."""
    return tuple(sorted({e.encode() for name in HOSTS for e in load_host(name).hook_variables}))


def client_files() -> dict[str, bytes]:
    """Each file of the client's copy. The client itself comes last, so it never lacks a part."""
    own = (str(e.relative_to(PACKAGE)) for e in sorted(PACKAGE.glob("hosts/*/last_resort.py")))
    parts = ("store/marker_files.py", "daemon/client/rescue.py", *own)
    hosts = (PACKAGE / "hosts/client/gatekeeper_host.py").read_bytes()
    return {f"gatekeeper/{each}": (PACKAGE / each).read_bytes() for each in parts} | {
        "gatekeeper_host.py": hosts + f"\n\nVARIABLES = {hosts_variables()}\n".encode(),
        "gatekeeper_client.py": (PACKAGE / "daemon/client/gatekeeper_client.py").read_bytes(),
    }


def copy_client(folder: Path, *, is_guest: bool = False) -> None:
    """Out of the package, so that the hook can still explain itself once the package is gone."""
    umask = os.umask(0o022)  # in the managed scope, every user runs these files
    try:
        for name, content in client_files().items():
            replace_file(folder / name, content)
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
    variables = b" ".join(sorted({*gatekeeper_client.VARIABLES, *hosts_variables()}))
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
