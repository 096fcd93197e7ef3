"""Hosts whose PATH holds only what a test puts there, so that no real `claude` is ever found."""

import pytest


@pytest.fixture
def bare_host(make_host):
    """As `make_host`, with an empty folder `host.bin` as the whole PATH."""

    def make(*args, **options):
        host = make_host(*args, **options)
        host.bin = host.home / "bin"
        host.bin.mkdir()
        host.env["PATH"] = str(host.bin)
        return host

    return make


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A scratch home for code that runs in the test's own process."""
    for name in ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "GATEKEEPER_PURPOSE", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    for name in ("CONFIG", "DATA", "STATE"):
        monkeypatch.delenv(f"XDG_{name}_HOME", raising=False)
    home = tmp_path.resolve() / "home"
    (home / "project/.git").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(home / "project")
    return home
