"""The package is upgraded under the hooks and the client of the first release, in released/."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support.faults import FIND, HELD, POLICY, REFUND, afresh, hold
from support.host import mcp_result

from gatekeeper.hosts.launcher import Launcher
from gatekeeper.hosts.registered import registered_policies

RELEASED = Path(__file__).with_name("released")


def as_released(host, scope):
    """Returns the settings file."""
    host.write(host.project / "team.yaml", POLICY)
    policy = "team.yaml" if scope == "project" else str(host.project / "team.yaml")

    def filled(name):
        text = (RELEASED / name).read_text().replace("@PYTHON", sys.executable)
        return text.replace("@HOME", str(host.home)).replace("@POLICY", policy)

    host.client = host.home / ".local/share/gatekeeper"
    shutil.copytree(RELEASED, host.client)
    host.write(host.client / "hook", filled("hook"))
    host.hooks = json.loads(filled(f"{scope}-hooks.json"))
    assert registered_policies({"hooks": host.hooks}) == [policy]
    path = host.project / ".claude/settings.json" if scope == "project" else host.settings_file
    return host.write(path, json.dumps({"hooks": host.hooks}))


@pytest.mark.parametrize("scope", ["user", "project"])
def test_old_hooks_are_judged_until_install_replaces_them_with_their_policy(make_host, scope):
    host = make_host(install=False)
    settings = as_released(host, scope)
    policies = registered_policies({"hooks": host.hooks})
    hold(host, 1)
    assert Launcher.read(host.client), "the first hook replaced the client"
    assert host.before(REFUND, {"order": 1}).brief == HELD
    report = json.loads(host.cli("doctor", "--json").stdout)
    assert [each["code"] for each in report["findings"] if each["level"] == "error"] == [
        "hooks_outdated"
    ]

    assert host.cli("install", "--scope", scope).returncode == 0
    host.hooks = json.loads(settings.read_text())["hooks"]
    assert '"args"' not in settings.read_text()
    assert registered_policies({"hooks": host.hooks}) == policies
    assert host.before(REFUND, {"order": 1}).brief == HELD


def test_an_old_client_that_cannot_be_replaced_is_answered(make_host):
    """As in the managed scope, where only root can write."""
    host = make_host(install=False)
    as_released(host, "user")
    (host.client / "hook").unlink()
    call = afresh(host).before(FIND, {}).call
    assert "SECRET" not in host.returned(call, mcp_result({"kind": "SECRET"}))
    assert not Launcher.read(host.client) and len(host.gate_pids()) == 1
