"""The rig itself: were it broken, the other tests here would prove nothing."""

import os
import socket
from pathlib import Path

import pytest
from support.rig import Call, converse


@pytest.mark.isolated
def test_an_isolated_test_has_no_network_and_is_not_root():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    assert os.getuid() == 1000


@pytest.mark.isolated
def test_an_isolated_test_has_none_of_the_machines_variables_and_no_capability():
    began_with = Path("/proc/self/environ").read_text().strip("\0").split("\0")
    assert {each.partition("=")[0] for each in began_with} == {"PATH", "LANG", "HOME"}
    assert f"CapEff:\t{0:016}" in Path("/proc/self/status").read_text()


@pytest.mark.client
def test_without_the_gate_the_client_runs_an_allowed_command(make_host):
    host = make_host(install=False)
    script = [Call("Bash", {"command": "touch made"})]
    converse(host, "Make a file", script, allow=["Bash"])
    assert (host.project / "made").exists()
