"""Go on as the ordinary user `dev`, with loopback alone and a private, writable /etc.

Linux only. Tests get here through the `isolated` marker, see conftest.py.
"""

from __future__ import annotations

import ctypes
import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
from functools import cache
from pathlib import Path

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]
MARK = Path("/etc/gatekeeper-test-namespace")
FILES = {
    MARK.name: "",
    "passwd": "dev:x:1000:1000::/nonexistent:/bin/sh\n",
    "group": "developers:x:1000:dev\n",
    "hosts": "127.0.0.1 localhost\n::1 localhost\n",
}
COPIED = ["alternatives", "fonts", "ld.so.cache", "ssl/certs"]
_NEW_MOUNTS, _NEW_USERS, _NEW_NETWORK = 0x20000, 0x10000000, 0x40000000


def inside() -> bool:
    return MARK.exists()


@cache
def available() -> bool:
    if not shutil.which("unshare"):
        return False
    return subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


def command(scratch: Path, argv: list[str]) -> list[str]:
    return [sys.executable, "-I", __file__, str(scratch), *argv]


def enter(scratch: Path) -> None:
    """Move this process, which must have one thread, into namespaces of its own."""
    outer = os.readlink("/proc/self/ns/mnt")
    _become(0, _NEW_MOUNTS | _NEW_NETWORK)
    if os.readlink("/proc/self/ns/mnt") == outer:  # the mount would hide the real /etc
        raise RuntimeError("the process is still in the machine's mount namespace")
    _raise_loopback()
    _replace_etc(scratch / "etc")
    _become(1000)
    # A namespace's first process has every capability there. Version 3 of the call, with none:
    _call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))


def _call(function: str, *args: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*args):
        raise OSError(number := ctypes.get_errno(), f"{function}: {os.strerror(number)}")


def _become(user: int, also: int = 0) -> None:
    maps = {"uid_map": f"{user} {os.geteuid()} 1", "gid_map": f"{user} {os.getegid()} 1"}
    _call("unshare", _NEW_USERS | also)
    for name, text in ({"setgroups": "deny"} | maps).items():
        Path("/proc/self", name).write_text(text)


def _raise_loopback() -> None:
    set_flags, up = 0x8914, 0x1  # SIOCSIFFLAGS, IFF_UP
    with socket.socket() as sock:
        fcntl.ioctl(sock, set_flags, struct.pack("16sH22x", b"lo", up))


def _replace_etc(etc: Path) -> None:
    """Hide the machine's /etc, and with it any managed settings, behind a small copy."""
    etc.mkdir()
    for name, text in FILES.items():
        (etc / name).write_text(text)
    found = [name for name in COPIED if Path("/etc", name).exists()]
    subprocess.run(["cp", "-RP", "--parents", *found, etc], cwd="/etc", check=True)
    subprocess.run(["mount", "--no-mtab", "--bind", etc, "/etc"], check=True)


if __name__ == "__main__":
    enter(Path(sys.argv[1]))
    os.execvp(sys.argv[2], sys.argv[2:])
