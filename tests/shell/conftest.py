"""Commands in these tests are data. They are judged, and never run."""

import os

import pytest

from gatekeeper.core.acts import PathRoots
from gatekeeper.shell import analyse, catalog

HOME = "/home/nobody-here"
PROJECT = f"{HOME}/project"
PLACE = PathRoots(home=(HOME,), project=(PROJECT,), tmp=("/tmp",), claude=(f"{HOME}/.claude",))


def _short(act):
    """An act as `effect place`, with paths relative to the project or the home folder."""
    where = act.path or act.host or ""
    if act.path and (act.path + "/").startswith(PROJECT + "/"):
        where = os.path.relpath(act.path, PROJECT)
    return f"{act.effect} {where.replace(HOME, '~')}".strip()


@pytest.fixture(scope="session")
def acts():
    """The acts of a command, in a project that does not exist on disk."""
    return lambda command, programs=None: analyse(command, PROJECT, PLACE, catalog(programs or {}))


@pytest.fixture(scope="session")
def found(acts):
    """The same, as a set of short descriptions."""
    return lambda *args: {_short(act) for act in acts(*args)}


@pytest.fixture(scope="session")
def changes(found):
    """Only those that are not reads."""
    return lambda *args: {each for each in found(*args) if not each.startswith("read")}
