"""Follows docs/tutorial.md from the page itself, against the real filesystem server."""

import json
import re
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support import GATEKEEPER, ROOT, servers

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```|^> (.+?)$', re.DOTALL | re.MULTILINE)


def run_commands(host, text):
    """Each line that the page shows must be in the output, with … standing for any text."""
    for step in text.split("$ ")[1:]:
        command, *shown = step.splitlines()
        folder = host.project if host.project.exists() else host.home
        done = subprocess.run(
            ["bash", "-c", command], cwd=folder, env=host.env, capture_output=True, text=True
        )
        output = done.stdout + done.stderr
        assert shown or done.returncode == 0, f"{command}\n{output}"
        for line in shown:
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert re.search(f"^{pattern}$", output, re.MULTILINE), f"{command}\n{output}"


def apply_edits(file, text):
    lines, content = text.splitlines(), file.read_text()
    for old, new in zip(lines[::2], lines[1::2], strict=True):
        assert content.count(f"{old[1:]}\n") == 1, old
        content = content.replace(f"{old[1:]}\n", f"{new[1:]}\n")
    file.write_text(content)


def converse(host, prompt):
    """The calls that Claude Code makes for the page's prompt, through the installed hooks."""
    host.hooks, path = host.settings["hooks"], str(host.project / "notes/plan.md")
    host.prompt(prompt)
    edits = [{"oldText": "May", "newText": "June"}]
    answers = [
        host.run("mcp__filesystem__read_text_file", {"path": path}),
        host.run("mcp__filesystem__edit_file", {"path": path, "edits": edits}),
    ]
    common = {"cwd": str(host.project), "sessionId": host.session_id}
    common |= {"timestamp": datetime.now(UTC).isoformat()}
    entries = [{"type": "user", "message": {"role": "user", "content": prompt}}]
    entries += map(json.loads, host.transcript.read_text().splitlines())
    host.transcript.write_text("".join(f"{json.dumps(common | each)}\n" for each in entries))
    return [answer.brief for answer in answers]


@servers.needs_servers
@pytest.mark.isolated
def test_the_tutorial_works_as_written(make_host):
    host = make_host(install=False)
    host.project = host.home / "gate-tutorial"
    (host.home / "node_modules").symlink_to(servers.NODE_MODULES)  # where npx looks first
    programs = [Path(GATEKEEPER).parent, Path(shutil.which("npx")).parent, host.env["PATH"]]
    host.env |= {"PATH": ":".join(map(str, programs)), "npm_config_offline": "true"}
    verdicts = []
    for kind, name, text, prompt in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        if prompt:
            verdicts += converse(host, prompt)
        elif kind == "console":
            run_commands(host, text)
        elif kind == "diff":
            apply_edits(host.project / name, text)
        else:
            host.write(host.project / name, text)
    assert verdicts == [*["pass"] * 5, "ask confirm_purpose"]
