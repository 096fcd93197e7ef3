"""A deletion in the real Claude Code client, and its undo."""

import json
import os

import pytest
from support.rig import Call, converse

pytestmark = pytest.mark.client


def test_an_untracked_file_that_the_agent_deletes_comes_back(make_host):
    host = make_host()
    draft = host.write(host.project / "drafts/spec.md", "# An hour of work\n")
    draft.chmod(0o640)
    os.utime(draft, (1, 1))
    result = converse(host, "Tidy up", [Call("Bash", {"command": "rm -r drafts"})], allow=["Bash"])
    assert not result.seen[0].is_error and not draft.exists()
    assert "gatekeeper kept a copy of drafts/spec.md" in json.dumps(result.events)
    done = host.cli("undo", "--last")
    assert done.returncode == 0, done.stderr
    assert draft.read_text() == "# An hour of work\n" and draft.stat().st_mode & 0o777 == 0o640
