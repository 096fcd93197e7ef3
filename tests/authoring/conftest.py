"""An admin's scratch home and project, with the commands run in this process."""

import fcntl
import json
import os
import subprocess
from textwrap import dedent

import pytest
from click.testing import CliRunner
from support import ROOT

from gatekeeper.cli import cli

FILESYSTEM_SERVER = "@modelcontextprotocol/server-filesystem"
FILESYSTEM_VERSION = "2026.8.31"


class Desk:
    def __init__(self, home):
        self.home, self.project = home, home / "project"
        self.config = home / ".config/gatekeeper"

    def write(self, name, text):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def run(self, *args):
        return CliRunner().invoke(cli, list(map(str, args)), catch_exceptions=False)

    def json(self, *args):
        return json.loads(self.run(*args, "--json").stdout)

    def problems(self, text, name="p.yaml"):
        return self.json("validate", self.write(name, text))["problems"]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    desk = Desk(tmp_path.resolve() / "home")
    (desk.project / ".git").mkdir(parents=True)
    for name in set(os.environ) - {"PATH", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(desk.home))
    monkeypatch.chdir(desk.project)
    return desk


@pytest.fixture(scope="session")
def node_modules():
    """Holds the public filesystem server, which is installed on first use."""
    folder = ROOT / f".tools/server-filesystem-{FILESYSTEM_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "node_modules/.bin/mcp-server-filesystem").exists():
            options = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"]
            package = f"{FILESYSTEM_SERVER}@{FILESYSTEM_VERSION}"
            subprocess.run(["npm", "install", *options, package], check=True)
    return folder / "node_modules"
