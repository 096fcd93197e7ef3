"""The built wheel, installed outside the checkout beside a separate package that has an action."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support import ROOT

PLUGIN_PROJECT = """
[project]
name = "canned"
version = "1"
[project.entry-points."gatekeeper.actions"]
canned-answer = "canned:CannedAnswer"
"""
PLUGIN = """
from gatekeeper.actions import HandedBack, Served

class CannedAnswer:
    options_schema = {"properties": {"answer": {"type": "string"}}, "additionalProperties": False}

    def run(self, call):
        print("a stray line")
        query = call.args["query"]
        if query == "crash":
            raise RuntimeError("a bug in the plug-in")
        if query == "decline" or (query == "later" and not call.ran):
            return HandedBack("declined", again=query == "later")
        return Served(f"{call.options['answer']} to {query}")
"""


def build(project, folder, target="wheel", **env):
    argv = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", str(folder)]
    subprocess.run(argv, cwd=project, env=os.environ | env, check=True, capture_output=True)
    return next(folder.iterdir())


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    return build(ROOT, tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def plain_wheel(tmp_path):
    return build(ROOT, tmp_path, CC="no-such-compiler")


@pytest.fixture(scope="session")
def plugin_wheel(tmp_path_factory):
    project = tmp_path_factory.mktemp("plugin")
    (project / "pyproject.toml").write_text(PLUGIN_PROJECT)
    (project / "canned.py").write_text(PLUGIN)
    return build(project, project / "dist")


def install(prefix, *wheels):
    """A new environment that borrows the tests' dependencies, so it needs no network."""
    venv.create(prefix, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", str(prefix / "bin/python"), "install"]
    pip += ["--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, *wheels], check=True, capture_output=True)
    # A folder named in a .pth file comes last, and its own .pth files (the checkout) are not read.
    site = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return prefix


@pytest.fixture(scope="session")
def environment(tmp_path_factory, wheel, plugin_wheel):
    return install(tmp_path_factory.mktemp("installed") / "with space", wheel, plugin_wheel)
