"""An admin's scratch home and project, with the commands run in this process."""

import json
import os
from textwrap import dedent

import pytest
from click.testing import CliRunner

from gatekeeper.cli import cli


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
