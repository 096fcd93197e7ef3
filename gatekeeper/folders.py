"""The gate's own folders. They follow the XDG variables on macOS too."""

from __future__ import annotations

import fcntl
import os
import stat
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

APP = "gatekeeper"


class StateError(Exception):
    """The gate's state cannot be used. The text gives the cause and the repair."""


class WindowFull(StateError):
    """Others have filled a team's window since it was read."""


def missing_extra(user: str, extra: str) -> StateError:
    install = f"{sys.executable} -m pip install '.[{extra}]'"
    return StateError(
        f"{user} needs the extra `{extra}`. In a checkout of gatekeeper, run {install}"
    )


def state_folder() -> Path:
    """The ledger, the audit log and the socket."""
    return Path(_xdg_folder(os.environ, "XDG_STATE_HOME", ".local/state"))


def data_folder() -> Path:
    """The copy of the hook client."""
    return Path(_xdg_folder(os.environ, "XDG_DATA_HOME", ".local/share"))


def home_of(env: Mapping[str, str]) -> str:
    return os.path.abspath(env.get("HOME") or Path.home())


def config_folder(env: Mapping[str, str]) -> str:
    """The user's policies. It comes from the hook's environment, which is not the gate's own."""
    return _xdg_folder(env, "XDG_CONFIG_HOME", ".config")


def _xdg_folder(env: Mapping[str, str], variable: str, default: str) -> str:
    base = env.get(variable, "")
    return os.path.join(base if base.startswith("/") else f"{home_of(env)}/{default}", APP)


def make_private(folder: Path) -> Path:
    """Create `folder` for this user alone, or check that it is so."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
        if status.st_uid != os.geteuid():
            raise StateError(f"{folder} belongs to another user. Remove it, or set XDG_STATE_HOME")
        if stat.S_IMODE(status.st_mode) & 0o077:
            folder.chmod(0o700)
    except OSError as error:
        raise StateError(f"{folder} cannot be used: {error.strerror}. Make it writable") from None
    return folder


def lock_file(descriptor: int, seconds: float) -> None:
    """Take the file's lock. A holder that has been stopped must not stop everyone else."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            if time.monotonic() > deadline:
                raise OSError(error.errno, "another program has locked it") from None
            time.sleep(0.001)


def remove_old(folder: Path | None, pattern: str, seconds: float) -> None:
    """Remove the files that fit the glob, and have not been changed for so long."""
    with suppress(OSError):
        for path in folder.glob(pattern) if folder else ():
            with suppress(OSError):  # another process may have been first
                if time.time() - path.stat().st_mtime > seconds:
                    path.unlink()


def replace_file(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Write a file so that no reader sees half of it. A symlink, and an old file's mode, stay."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:40]}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(descriptor, stat.S_IMODE(path.stat().st_mode) if path.exists() else mode)
            os.fsync(descriptor)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
