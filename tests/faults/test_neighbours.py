"""Odd home folders, several projects on one gate, and other users of the machine."""

import io
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from copy import copy, deepcopy
from pathlib import Path

import pytest
from support import isolation
from support.faults import FIND, HELD, LS, POLICY, REFUND, afresh, hold, wrap
from support.host import Host

from gatekeeper.daemon.client import gatekeeper_client
from gatekeeper.daemon.wire import read_request
from gatekeeper.hosts.client import gatekeeper_host

STRANGER = 54321  # a bare number, with no account
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second user")
PURPOSES = """purposes:
  look: {prompt: [look], permits: [{target: orders, effects: [read]}]}
  repay: {prompt: [repay], permits: [{target: orders, effects: [read, write]}]}
"""


def test_a_long_home_path_with_spaces_has_a_resident_gate(tmp_path):
    with Host(tmp_path / ("it's a lông $name " * 8) / ("x" * 200), POLICY) as host:
        hold(afresh(host), 1)
        assert host.before(REFUND, {"order": 1}).brief == HELD
        assert len(host.gate_pids()) == 1 and stat.S_IMODE(host.state.stat().st_mode) == 0o700
        assert "Stopped" in host.cli("stop").stdout


def test_projects_and_conversations_share_a_gate_and_nothing_else(make_host):
    one = make_host(POLICY + PURPOSES)
    two = copy(one)
    two.project, two.env = one.home / "other", dict(one.env)
    rule = "{id: only-here, when: {tool: WebSearch}, then: deny, message: Shut.}"
    two.write(two.project / ".gatekeeper/p.yaml", f"version: 1\nrules: [{rule}]\n")
    one.env |= {"GATEKEEPER_PURPOSE": "look", "ANTHROPIC_API_KEY": "not-for-the-gate"}
    one.env |= {"HTTPS_PROXY": "http://127.0.0.1:9"}
    for host in (one, two):
        host.new_conversation()
        host.prompt("Please repay order 1")
    assert one.run(REFUND, {"order": 1}).code == "side_effect"
    assert two.run(REFUND, {"order": 1}).brief == "pass"
    assert [h.run("WebSearch", {"query": "q"}).code for h in (one, two)] == [None, "only-here"]
    assert {h.run(FIND, {"id": n}).brief for n in range(3) for h in (one, two)} == {"pass"}
    [gate] = one.gate_pids()
    environment = Path(f"/proc/{gate}/environ").read_bytes()
    assert not any(word in environment for word in (b"PURPOSE", b"API_KEY", b"PROXY", b"CLAUDE"))


@pytest.mark.skipif(not isolation.available(), reason="needs unprivileged user namespaces")
def test_a_container_that_shares_the_home_is_judged_by_its_own_files(make_host, client):
    host = make_host()
    host.env |= client
    assert host.run(*LS).brief == "pass"
    inside = copy(host)
    inside.hooks = deepcopy(host.hooks)
    rule = "rules: [{id: only-inside, when: {tool: Bash}, then: deny, message: Shut.}]"
    theirs = host.write(host.tmp / "volume/.gatekeeper/p.yaml", rule).parents[1]
    mount = f'mount --bind {theirs} {host.project} && exec "$@"'
    wrap(inside, "unshare", "--map-root-user", "--mount", "sh", "-c", mount, "container")
    assert inside.before(*LS).brief == "deny only-inside"
    assert host.run(*LS).brief == "pass"


def test_a_request_has_the_groups_of_its_hook_and_those_choose_the_gate(monkeypatch):
    monkeypatch.setitem(sys.modules, "gatekeeper_host", gatekeeper_host)
    usual = gatekeeper_client.gate_name()
    monkeypatch.setattr("posix.getgroups", lambda: [STRANGER])
    header = gatekeeper_client.make_header(["PreToolUse"])
    assert gatekeeper_client.gate_name() != usual
    monkeypatch.undo()
    assert read_request(io.BytesIO(header)).groups == {os.getegid(), STRANGER}


def test_the_state_is_private_whatever_the_folder_was(make_host, client):
    host = make_host(POLICY)
    host.env |= client
    host.state.mkdir(parents=True, exist_ok=True)
    host.state.chmod(0o777)
    hold(afresh(host), 1)
    files = [host.state, *host.state.glob("ledger*"), *host.state.glob("audit*")]
    assert [path for path in files if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert len(host.gate_pids()) == 1


@pytest.fixture
def open_host():
    """A host whose folders anyone may enter, as on a shared machine."""
    root = Path(tempfile.mkdtemp())
    with Host(root, POLICY) as host:
        host.state.parent.mkdir(parents=True, exist_ok=True)
        for folder in (root, host.home, host.home / ".local", host.state.parent):
            folder.chmod(0o755)
        yield host
    shutil.rmtree(root)


def as_stranger(*argv):
    identity = {"user": STRANGER, "group": STRANGER, "extra_groups": []}
    return subprocess.run(argv, **identity, env={"LC_ALL": "C"}, capture_output=True, text=True)


@as_root
def test_another_user_reaches_neither_the_socket_nor_the_state(open_host):
    hold(afresh(open_host), 1)
    assert as_stranger("ls", open_host.state.parent).stdout == "gatekeeper\n"
    paths = list(open_host.state.iterdir())
    assert {".sock", ".sqlite", ".jsonl"} <= {path.suffix for path in paths}
    for path in paths:  # connecting needs the same search permission as `stat`
        assert "Permission denied" in as_stranger("stat", path).stderr


@as_root
def test_a_state_folder_that_another_user_made_first_is_not_used(open_host, client):
    open_host.env |= client
    shutil.rmtree(open_host.state, ignore_errors=True)
    open_host.state.mkdir(0o700)
    os.chown(open_host.state, STRANGER, STRANGER)
    open_host.prompt("Hello")
    answer = open_host.before(*LS)
    assert answer.brief == "deny gate_error" and "belongs to another user" in answer.message
    assert list(open_host.state.iterdir()) == [] and open_host.gate_pids() == []
