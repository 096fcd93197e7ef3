"""Ways to put a host's gate in trouble: a copy of the package, a small disk, limits and locks."""

from __future__ import annotations

import json
import shlex
import shutil
import sqlite3
import subprocess
import sysconfig
import time
import venv
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from support import ROOT, Json
from support.host import Host

FIND, REFUND, LABEL, STATUS = (f"mcp__shop__{n}" for n in ("find", "refund", "label", "status"))
LS = ("Bash", {"command": "ls"})
POLICY = """version: 1
targets: {orders: {description: Orders}}
tools:
  mcp__shop__find:
    target: orders
    effects: [read]
    returns: {schema: {properties: {kind: {const: order}}}}
    budget: {calls: 3}
  mcp__shop__label: {target: orders, effects: [log], budget: {calls: 2, within: 1h}}
  mcp__shop__status: {target: orders, effects: [read]}
  mcp__shop__refund:
    target: orders
    effects: [write]
    scope: [order]
    failures: {unknown: [gateway gave up]}
    status:
      tool: mcp__shop__status
      arguments: {order: $order}
      applied: {state: done}
      within: 10m
"""
HELD, ASKS = "deny outcome_unknown", "ask outcome_unknown"


def hold(host: Host, order: int) -> Json:
    """Refund an order and lose the answer."""
    answer = host.run(REFUND, {"order": order}, error="Connection closed")
    assert answer.brief == "pass", answer.message
    return answer.call


def holds(host: Host) -> list[Json]:
    done = host.cli("settle", "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def afresh(host: Host) -> Host:
    host.new_conversation()
    host.prompt("Look after my orders")
    return host


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def megabytes(process: int, field: str = "VmRSS") -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


@contextmanager
def ledger_of(host: Host) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(host.state / "ledger.sqlite", isolation_level=None)) as ledger:
        yield ledger


def wrap(host: Host, *prefix: str) -> None:
    """Run every hook and command of the host behind another program."""
    for groups in host.hooks.values():
        for handler in (handler for group in groups for handler in group["hooks"]):
            handler["command"] = f"exec {shlex.join([*prefix, 'sh', '-c', handler['command']])}"
    script = f'#!/bin/sh\nexec {shlex.join([*prefix, host.command])} "$@"\n'
    path = host.write(host.home.parent / "wrapped", script)
    path.chmod(0o755)
    host.command = str(path)


class SmallDisk:
    """A tmpfs over the host's state folder, in a mount namespace that its hooks are moved into."""

    def __init__(self, host: Host) -> None:
        self.folder = host.state.parent
        self.folder.mkdir(parents=True, exist_ok=True)
        script = 'mount -t tmpfs -o size=2m none "$0" && echo mounted && exec cat'
        self.keeper = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", script, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.keeper.stdout.readline() == b"mounted\n"
        self.enter = ["nsenter", f"--target={self.keeper.pid}", "-U", "-m"]
        self.enter += ["--preserve-credentials"]
        self.inside = Path(f"/proc/{self.keeper.pid}/root{self.folder}")
        wrap(host, *self.enter)

    def _remount(self, options: str) -> None:
        command = ["mount", "--options-mode=ignore", "-o", f"remount,{options}", self.folder]
        subprocess.run([*self.enter, *command], check=True)

    def fill(self, *, inodes: bool = False) -> None:
        script = 'cd "$0" && mkdir -p filler && cat /dev/zero >> filler/0'
        subprocess.run([*self.enter, "sh", "-c", script, self.folder], capture_output=True)
        if inodes:
            self._remount(f"nr_inodes={len(list(self.inside.rglob('*'))) + 1}")

    def protect(self) -> None:
        self._remount("ro")

    def mend(self) -> None:
        self._remount("rw,nr_inodes=1000")
        shutil.rmtree(self.inside / "filler", ignore_errors=True)

    def audit(self) -> list[Json]:
        lines = (self.inside / "gatekeeper/audit.jsonl").read_bytes().splitlines()
        return [json.loads(line) for line in lines]

    def close(self) -> None:
        self.keeper.communicate()


class Copy:
    """The package in an environment of its own, where probe.py starts with every process."""

    def __init__(self, prefix: Path) -> None:
        venv.create(prefix, symlinks=True)
        self.site = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
        self.package = self.site / "gatekeeper"
        self.put_package()
        shutil.copy(Path(__file__).with_name("probe.py"), self.site)
        # The tests' own libraries come last, and their .pth files (the checkout) are not read.
        (self.site / "probe.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport probe\n")
        self.command = prefix / "bin/gatekeeper"
        python = shlex.quote(str(prefix / "bin/python"))
        self.command.write_text(f'#!/bin/sh\nexec {python} -P -m gatekeeper "$@"\n')
        self.command.chmod(0o755)

    def put_package(self) -> None:
        shutil.rmtree(self.package, ignore_errors=True)
        shutil.copytree(ROOT / "gatekeeper", self.package)
        shutil.copytree(ROOT / "policies", self.package / "packs")
