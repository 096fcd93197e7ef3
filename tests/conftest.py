"""Fixtures for scratch installations, and the markers that move a test into a namespace."""

from __future__ import annotations

import gc
import os
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("support")

from support import formats, isolated_run, isolation, made_up, rig  # noqa: E402
from support.host import Host  # noqa: E402
from support.postgres import Postgres  # noqa: E402

MARKERS = {
    "isolated": "runs as an ordinary user, with loopback alone and a private /etc",
    "client": "drives the real Claude Code client; implies `isolated`",
}


def _hosts(tmp_path_factory):
    with ExitStack() as stack:

        def make(*args, **options):
            return stack.enter_context(Host(tmp_path_factory.mktemp("h"), *args, **options))

        yield make


@pytest.fixture
def make_host(tmp_path_factory):
    """Makes hosts, from `Host`'s arguments after `root`, and stops them after the test."""
    yield from _hosts(tmp_path_factory)


@pytest.fixture(scope="module")
def make_module_host(tmp_path_factory):
    """As `make_host`, for hosts that the tests of a module share."""
    yield from _hosts(tmp_path_factory)


@pytest.fixture(scope="session")
def postgres():
    """One server for all tests, which keep apart by their teams' names."""
    with Postgres() as server:
        yield server


class IsolatedTest(pytest.Item):
    """Stands in for a marked test, and runs it, fixtures and all, in a pytest of its own."""

    def runtest(self):
        if not isolation.available():
            pytest.skip("needs Linux with unprivileged user namespaces")
        if self.get_closest_marker("client") and not rig.client_path():
            pytest.skip("needs Claude Code: run scripts/test, or set CLAUDE_BIN")
        env = {"CLAUDE_BIN": str(rig.client_path() or "")}
        if (printed := isolated_run.failure_of(self.nodeid, env)) is not None:
            pytest.fail(printed, pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.name


def pytest_runtest_setup(item):
    made_up.start_over(item.nodeid)  # the same secrets, whichever tests this worker has run before


def pytest_collection_finish():
    gc.freeze()


def pytest_configure(config):
    gc.set_threshold(50_000)  # looking for cycles would take a tenth of the tests' time
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return (os.cpu_count() or 1) + 1  # many tests wait for another process


def pytest_collection_modifyitems(items):
    if isolation.inside():
        return
    formats.load()
    for index, item in enumerate(items):
        if any(item.get_closest_marker(name) for name in MARKERS):
            items[index] = IsolatedTest.from_parent(item.parent, name=item.name)
            items[index].own_markers = item.own_markers
