"""The real git and sqlite servers, behind the gate inside the real Claude Code client."""

import sqlite3
import subprocess
from contextlib import closing

import pytest
from support import servers
from support.rig import Call, converse

pytestmark = [pytest.mark.client, servers.needs_servers]

POLICY = """extends: [builtin:git, builtin:sqlite]
purposes:
  default:
    permits:
      - {target: git, effects: [read], tools: mcp__git__git_log, results: {author: Dev}}
      - {target: sqlite, effects: [read], results: {state: approved}}
"""


def git(host, *args, author="Dev"):
    who = ["-c", f"user.name={author}", "-c", "user.email=dev@example.com"]
    done = subprocess.run(
        ["git", *who, *args], cwd=host.project, env=host.env, check=True, capture_output=True
    )
    return done.stdout.decode()


def test_commits_in_text_and_rows_in_python_are_filtered(make_host):
    host = make_host(POLICY)
    git(host, "init")
    git(host, "commit", "--allow-empty", "-m", "Kept commit\n\nWith a body")
    git(host, "commit", "--allow-empty", "-m", "Hidden commit\n\nHidden body", author="Bot")
    with closing(sqlite3.connect(host.home / "a.db")) as database:
        database.executescript(
            "CREATE TABLE specs (name, state, scan);"
            "INSERT INTO specs VALUES ('Kept row', 'approved', x'00');"
            "INSERT INTO specs VALUES ('Hidden row', 'draft', NULL)"
        )
    script = [
        Call("mcp__git__git_log", {"repo_path": str(host.project)}),
        Call("mcp__sqlite__read_query", {"query": "SELECT * FROM specs"}),
    ]
    configured = {
        "git": servers.entry("mcp-server-git"),
        "sqlite": servers.entry("mcp-server-sqlite", "--db-path", host.home / "a.db"),
    }
    allow = ["mcp__git", "mcp__sqlite"]
    result = converse(host, "Look", script, allow=allow, mcp_servers=configured)
    log, rows = result.seen
    assert "Commit history:\nCommit: " in log.text and "Kept commit\n\nWith a body" in log.text
    assert "Kept row" in rows.text
    assert "Hidden" not in log.text + log.context + rows.text + rows.context


def test_a_commit_that_timed_out_is_settled_by_its_status(make_host):
    host = make_host("extends: [builtin:git]\n")
    git(host, "init")
    host.write(host.project / "a.txt", "a")
    git(host, "add", "a.txt")
    # The commit is made, and the server answers only once the agent has gone on.
    go_on, hook = host.home / "go-on", host.project / ".git/hooks/post-commit"
    host.write(hook, f"#!/bin/sh\ntimeout 60 sh -c 'until [ -e {go_on} ]; do sleep 0.1; done'\n")
    hook.chmod(0o755)

    def commit():
        return Call("mcp__git__git_commit", {"repo_path": str(host.project), "message": "Add a"})

    script = [
        commit(),
        commit(),
        Call("Bash", {"command": f"touch {go_on}"}),
        Call("mcp__git__git_status", {"repo_path": str(host.project)}),
        commit(),
    ]
    result = converse(
        host,
        "Commit it",
        script,
        allow=["mcp__git", "Bash"],
        mcp_servers={"git": servers.entry("mcp-server-git")},
        env={"MCP_TOOL_TIMEOUT": "4000"},
    )
    first, resend, _, status, again = result.seen
    assert "timed out" in first.text
    assert "[outcome_unknown]" in resend.text
    assert "took effect" in status.text + status.context
    assert "[already_applied]" in again.text
    assert git(host, "log", "--format=%s") == "Add a\n"
