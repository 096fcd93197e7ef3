"""The real Codex and Copilot, offline, under hooks that `install` wrote."""

import json
import re

import pytest
from support.made_up import PASSWORD
from support.other_rigs import run_codex, run_copilot

from gatekeeper.hosts.codex.installation import hash_of

pytestmark = pytest.mark.isolated

POLICY = """extends: [builtin:coding]
targets: {records: {description: Records}}
tools:
  mcp__demo__get_record:
    target: records
    effects: [read]
    reason: required
    budget: {calls: 2}
    returns: {schema: {properties: {kind: {const: public}}}}
  mcp__demo__update_record: {target: records, effects: [write]}
rules: [{id: thirteen, when: {tool: mcp__demo__update_record, args: {id: "13"}}, then: ask}]
"""
WHY = {"_reason": "The user wants this record"}


def script(prefix, shell):
    get, update = f"{prefix}get_record", f"{prefix}update_record"
    return [
        (get, {"id": "1", "reply": '{"kind": "private", "x": "CANARY"}', **WHY}),
        (get, {"id": "2", "reply": '{"kind": "public", "x": "shown"}', **WHY}),
        (update, {"id": "13"}),
        shell("cat app.log"),
        shell("cat ~/.ssh/id_rsa"),
        (update, {"id": "5", "outcome": "is_error"}),
        (update, {"id": "7", "outcome": "rpc_error", "reply": "timed out"}),
        (update, {"id": "7", "outcome": "rpc_error", "reply": "timed out"}),
    ]


def prepared(make_host, name, *options):
    host = make_host(POLICY, install=False)
    host.write(host.project / ".env", f"DB_PASSWORD={PASSWORD}\n")
    host.write(host.project / "app.log", f"login with {PASSWORD}\n")
    assert host.cli("install", "--host", name, *host.policy_option, *options).returncode == 0
    return host


def check(host, seen):
    withheld, shown, asked, masked, key, _, _, resent = seen
    assert "CANARY" not in withheld and "[result_mismatch]" in withheld and "shown" in shown
    assert "[thirteen]" in asked and "[no-credentials]" in key and "[outcome_unknown]" in resent
    assert "login with [masked-secret:" in masked and PASSWORD not in masked
    sent = (host.home / "mcp-calls.jsonl").read_text()
    assert re.findall(r'"arguments": {"id": "(\d+)"', sent) == ["1", "2", "5", "7"]
    assert "_reason" not in sent
    assert json.loads(host.cli("status", "--json").stdout)["held"] == 1


def test_codex_once_its_hooks_are_reviewed(make_host):
    host = prepared(make_host, "codex")
    file, lines = host.home / ".codex/hooks.json", []
    for event, [group] in json.loads(file.read_text())["hooks"].items():
        name = re.sub(r"\B(?=[A-Z])", "_", event).lower()
        trusted = hash_of(name, group["hooks"][0])
        lines += [f'[hooks.state."{file}:{name}:0:0"]', f'trusted_hash = "{trusted}"']
    host.write(host.home / ".codex/config.toml", "\n".join(lines))
    seen = run_codex(host, script("mcp__demo.", lambda line: ("exec_command", {"cmd": line})))
    check(host, seen)
    assert "Failed" not in (host.tmp / "client.log").read_text()  # of a reply that it rejects

    host.cli("settle", "--all")
    assert host.cli(*re.search(r"allow \w+ --once", seen[2])[0].split()).returncode == 0
    first, second = run_codex(host, [("mcp__demo.update_record", {"id": "13"})] * 2)
    assert '"id": "13"' in first and "[thirteen]" in second


def test_copilot_beside_a_projects_hooks_for_claude_code(make_host):
    host = prepared(make_host, "copilot")
    host.write(host.project / "team.yaml", "rules: [{id: team, when: {command: date}, then: deny}]")
    assert host.cli("install", "--scope", "project", "--policy", "team.yaml").returncode == 0
    trust = {"trustedFolders": [str(host.project)]}
    host.write(host.home / ".copilot/config.json", json.dumps(trust))

    def shell(line):
        return "bash", {"command": line, "description": "Look"}

    *seen, team = run_copilot(host, [*script("demo-", shell), shell("date")])
    check(host, seen)
    assert "[team]" in team
    assert sum(each["event"] == "PreToolUse" for each in host.audit()) == 9

    host.cli("uninstall", "--host", "copilot")
    assert "[team]" in run_copilot(host, [shell("date")])[0]


@pytest.mark.parametrize("name", ["codex", "copilot"])
def test_managed_hooks(make_host, name):
    host = prepared(make_host, name, "--scope", "managed")
    line = "cat ~/.ssh/id_rsa"
    if name == "codex":
        [seen] = run_codex(host, [("exec_command", {"cmd": line})])
    else:
        calls = [("bash", {"command": line, "description": "Look"})]
        [seen] = run_copilot(host, calls, "unshare", "--map-root-user")  # root must own the file
    assert "[no-credentials]" in seen
    assert host.cli("doctor").returncode == (name == "copilot")  # here, root does not own it
    assert "Removed" in host.cli("uninstall", "--host", name, "--scope", "managed").stdout
