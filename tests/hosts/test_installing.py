"""`install`, `uninstall`, `doctor` and `validate` for Codex and Copilot."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest

from gatekeeper.hosts.codex.installation import hash_of

FILES = {
    ("codex", "user"): "../.codex/hooks.json",
    ("codex", "project"): ".codex/hooks.json",
    ("copilot", "user"): "../.copilot/hooks/gatekeeper.json",
    ("copilot", "project"): ".github/hooks/gatekeeper.json",
}
THEIRS = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}'


def faults(host, *options):
    findings = json.loads(host.cli("doctor", "--json", *options).stdout)["findings"]
    assert "call" in [each["code"] for each in findings] or "missing" in findings[0]["code"]
    return [f"{each['level']} {each['code']}" for each in findings if each["level"] != "ok"]


def hooks_in(host, name, scope="user"):
    return json.loads((host.project / FILES[name, scope]).read_text())["hooks"]


def run_hook(host, name, event, **fields):
    [group] = hooks_in(host, name)[event]
    command = group.get("hooks", [group])[0]["command"]
    body = json.dumps({"session_id": "s", "cwd": str(host.project), **fields})
    options = {"cwd": host.project, "env": host.env, "capture_output": True, "text": True}
    return json.loads(subprocess.run(command, shell=True, input=body, **options).stdout or "{}")


@pytest.mark.parametrize(("name", "scope"), FILES)
@pytest.mark.parametrize("before", [None, THEIRS], ids=["new", "shared"])
def test_uninstall_leaves_the_file_as_it_was(make_host, name, scope, before):
    host, options = make_host(install=False), ("--host", name, "--scope", scope)
    file = host.project / FILES[name, scope]
    if before:
        host.write(file, before)
    assert "Installed" in host.cli("install", *options, "--policy", "builtin:read-only").stdout
    again = json.loads(host.cli("install", *options, "--json").stdout)
    assert (again["changed"], again["policy"]) == (False, "builtin:read-only")
    assert "off" not in host.cli("status").stdout and not host.settings_file.exists()
    host.cli("uninstall", *options)
    assert (file.read_text() if file.exists() else None) == before


def test_doctor_follows_the_review_of_codexs_hooks(make_host):
    host = make_host(install=False)
    assert faults(host, "--host", "codex") == ["error hooks_missing"]
    assert "review" in host.cli("install", "--host", "codex").stderr
    assert faults(host) == ["error hooks_unreviewed"]
    file, config = host.home / ".codex/hooks.json", host.home / ".codex/config.toml"
    for event, [group] in hooks_in(host, "codex").items():
        name = "".join(f"_{c.lower()}" if c.isupper() else c for c in event)[1:]
        with config.open("a") as lines:
            trusted = hash_of(name, group["hooks"][0])
            print(f'[hooks.state."{file}:{name}:0:0"]\ntrusted_hash = "{trusted}"', file=lines)
    assert faults(host) == []
    assert "review" in host.cli("install", "--host", "codex", "--policy", "builtin:coding").stderr
    assert faults(host) == ["warning hooks_unreviewed"]
    config.write_text("features.hooks = false")
    assert faults(host) == ["error hooks_disabled"]


def test_doctor_sees_what_lets_a_call_past_copilots_hooks(make_host):
    host = make_host(install=False)
    host.cli("install", "--host", "copilot")
    host.write(host.project / ".github/copilot/settings.json", '{"disableAllHooks": true}')
    assert faults(host) == []
    trust = json.dumps({"trustedFolders": [str(host.project)]})
    config = host.write(host.home / ".copilot/config.json", f"// Copilot's own\n{trust}")
    assert faults(host) == ["error hooks_disabled"]
    config.unlink()
    file = host.project / FILES["copilot", "user"]
    file.write_text(file.read_text().replace('"timeoutSec": 600', '"timeoutSec": 5'))
    assert faults(host) == ["error hooks_fail_open"]


def test_a_gate_that_hangs_does_not_let_copilot_time_out(make_host):
    host = make_host(install=False)
    host.cli("install", "--host", "copilot")
    call = {"tool_name": "Read", "tool_input": {"path": "~/.ssh/id_rsa"}}
    run_hook(host, "copilot", "PreToolUse", **call)
    for pid in host.gate_pids():
        os.kill(pid, signal.SIGSTOP)
    host.env["GATEKEEPER_DEADLINE"] = "0.3"
    assert run_hook(host, "copilot", "PreToolUse", **call)["permissionDecision"] == "deny"


def test_validate_names_what_a_host_cannot_enforce(make_host):
    policy = """rules:
  - {id: asks, when: {command: deploy}, then: ask}
  - {id: reads, when: {tool: Read, path: /srv/**}, then: deny}
  - {id: edits, when: {tool: Edit, path: /srv/**}, then: deny}
  - {id: both, when: {tool: [Edit, Write], path: /opt/**}, then: deny}
"""
    host = make_host(policy, install=False)

    def limited(*options):
        report = json.loads(host.cli("validate", host.policy_file, "--json", *options).stdout)
        assert bool(report.get("notes")) == bool(options)
        return [each["line"] for each in report["problems"] if each["code"] == "host_limit"]

    assert limited() == limited("--host", "claude") == []
    assert (limited("--host", "codex"), limited("--host", "copilot")) == ([2, 3, 4], [4])


def test_claude_code_pays_for_no_other_adapter():
    code = "import sys, gatekeeper.hosts.service; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert not re.search(r"hosts\.(codex|copilot|adapter|translated|installation)", loaded)
