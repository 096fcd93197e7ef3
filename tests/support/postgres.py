"""A PostgreSQL server of one's own, in a scratch folder and on loopback."""

from __future__ import annotations

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

PLACES = ("usr/lib/postgresql/*", "opt/homebrew/opt/postgresql*", "usr/local/opt/postgresql*")


class Postgres:
    """`settings` are the server's. Unless it is `durable`, it does not sync, which is quicker."""

    def __init__(self, *settings: str, durable: bool = False) -> None:
        self.control = shutil.which("pg_ctl") or max(
            found for place in PLACES for found in Path("/").glob(f"{place}/bin/pg_ctl")
        )
        self.folder = Path(tempfile.mkdtemp(prefix="gk-pg", dir="/tmp"))  # a short path
        self.as_user = {}
        if os.geteuid() == 0:  # which the server refuses
            nobody = pwd.getpwnam("nobody")
            self.as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"postgresql://gate@127.0.0.1:{self.port}/postgres"
        self.settings = [*settings, *["fsync=off"] * (not durable)]
        self.is_running = False

    def __enter__(self) -> Postgres:
        self._control("initdb", "-o", "-U gate -A trust --no-sync --no-locale -E UTF8")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        if not self.is_running:
            options = [f"-k {self.folder} -h 127.0.0.1 -p {self.port}"]
            options += [f"-c {each}" for each in self.settings]
            self._control("start", "-l", f"{self.folder}/log", "-o", " ".join(options))
        self.is_running = True

    def crash(self) -> None:
        """Stop with no checkpoint, so that the next start is a recovery."""
        if self.is_running:
            self._control("stop", "-m", "immediate")
        self.is_running = False

    def _control(self, *words: str) -> None:
        argv = [self.control, "-sw", "-D", f"{self.folder}/data", *words]
        env = {"PATH": os.defpath, "LC_ALL": "C"}
        subprocess.run(argv, check=True, cwd=self.folder, env=env, **self.as_user)
