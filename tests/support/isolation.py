"""Run a command as the ordinary user `dev`, with loopback alone and a private, writable /etc.

Linux only. Tests get here through the `isolated` marker, see conftest.py.
"""

from __future__ import annotations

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


def inside() -> bool:
    return MARK.exists()


@cache
def available() -> bool:
    if not shutil.which("unshare"):
        return False
    return subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


def command(scratch: Path, argv: list[str]) -> list[str]:
    outer = os.readlink("/proc/self/ns/mnt")
    return [*UNSHARE, sys.executable, "-I", __file__, outer, str(scratch), *argv]


def _raise_loopback() -> None:
    set_flags, up = 0x8914, 0x1  # SIOCSIFFLAGS, IFF_UP
    with socket.socket() as sock:
        fcntl.ioctl(sock, set_flags, struct.pack("16sH22x", b"lo", up))


def _replace_etc(etc: Path) -> None:
    """Hide the machine's /etc, and with it any managed settings, behind a small copy."""
    (etc / "ssl").mkdir(parents=True)
    for name, text in FILES.items():
        (etc / name).write_text(text)
    for name in COPIED:
        if Path("/etc", name).exists():
            subprocess.run(["cp", "-RP", f"/etc/{name}", etc / name], check=True)
    subprocess.run(["mount", "--no-mtab", "--bind", etc, "/etc"], check=True)


if __name__ == "__main__":
    # Were this the caller's own mount namespace, the mount below would hide the real /etc.
    if os.readlink("/proc/self/ns/mnt") == sys.argv[1] or not sys.argv[1].startswith("mnt:"):
        sys.exit("isolation.py must be started through isolation.command()")
    _raise_loopback()
    _replace_etc(Path(sys.argv[2], "etc"))
    os.execvp("unshare", ["unshare", "--map-user=1000", "--map-group=1000", *sys.argv[3:]])
