"""The manual's run with nobody to ask."""

import json

import pytest
from support.rig import Call, converse

pytestmark = pytest.mark.client


def test_a_question_is_a_refusal_which_the_summary_tells_and_the_status_does_not(make_host):
    host = make_host("rules: [{id: careful, when: {command: touch}, then: ask}]\n")
    result = converse(host, "Touch it", [Call("Bash", {"command": "touch made"})], allow=["Bash"])
    assert result.returncode == 0 and not (host.project / "made").exists()
    outcomes = json.loads(host.cli("log", "--summary", "--json").stdout)["outcomes"]
    assert outcomes["asked"] + outcomes["refused"] == 1
