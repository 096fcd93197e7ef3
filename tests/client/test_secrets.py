"""Masks inside the real Claude Code client."""

import json

import pytest
from support.made_up import PASSWORD, TOKEN
from support.rig import Call, converse, demo_mcp

pytestmark = pytest.mark.client


def test_a_recursive_search_shows_the_model_no_secret(make_host):
    host = make_host()
    host.write(host.project / ".env", f"DB_KEY={PASSWORD}\nKEY_MODE=development\n")
    code = host.write(host.project / "app.py", f"KEY = '{TOKEN}'\nport = 1\n")
    host.write(host.project / "big.log", f"{PASSWORD}\n" + "a line\n" * 9000 + TOKEN)
    script = [
        Call("Bash", {"command": "grep -rn KEY ."}),
        Call("Grep", {"pattern": "KEY", "output_mode": "content"}),
        Call("Bash", {"command": "cat big.log"}),
        Call("Read", {"file_path": str(code)}),
        Call("Edit", {"file_path": str(code), "old_string": "port = 1", "new_string": "port = 2"}),
        Call("Edit", {"file_path": str(code), "old_string": "port = 2", "new_string": "port = 3"}),
    ]
    tools = ["Bash", "Grep", "Read", "Edit"]
    result = converse(host, "Look", script, allow=tools, args=[f"--tools={','.join(tools)}"])
    assert [seen.is_error for seen in result.seen] == [False] * len(script)
    assert ".env:1:DB_KEY=[masked-secret:DB_KEY]" in result.seen[0].text
    assert "KEY_MODE=development" in result.seen[0].text
    (saved,) = host.home.rglob("tool-results/*.txt")
    for text in json.dumps(result.requests), saved.read_text():
        assert PASSWORD not in text and TOKEN not in text
    assert code.read_text() == f"KEY = '{TOKEN}'\nport = 3\n"


def test_a_servers_result_is_masked_and_an_approved_file_is_shown(make_host):
    host = make_host()
    host.write(host.project / ".env", f"DB_KEY={PASSWORD}\n")
    script = [Call("mcp__demo__get_record", {"id": TOKEN}), Call("Bash", {"command": "cat .env"})]
    result = converse(host, "Look", script, mcp_servers=demo_mcp(), user_answer="allow")
    record, file = (seen.text for seen in result.seen)
    assert "[masked-secret:github-pat]" in record and TOKEN not in record and PASSWORD in file
