"""The rig itself: were it broken, the other tests here would prove nothing."""

import os
import socket

import pytest
from support.rig import Call, converse


@pytest.mark.isolated
def test_an_isolated_test_has_no_network_and_is_not_root():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    assert os.getuid() == 1000


@pytest.mark.client
def test_without_the_gate_the_client_runs_an_allowed_command(make_host):
    host = make_host(install=False)
    script = [Call("Bash", {"command": "touch made"})]
    converse(host, "Make a file", script, allow=["Bash"])
    assert (host.project / "made").exists()
