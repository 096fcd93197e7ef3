"""`install`, `uninstall` and `stop`, and what the hook does when the gate cannot be had."""

import json
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from support.host import mcp_result

from gatekeeper.hosts.registered import registered_policies

POLICY = """version: 1
targets: {orders: {description: Orders}}
tools:
  mcp__shop__find:
    target: orders
    effects: [read]
    returns: {schema: {required: [order]}}
    budget: {calls: 1}
"""
FIND = "mcp__shop__find"
LS = ("Bash", {"command": "ls"})
THEIRS = {
    "model": "モデル",
    "permissions": {"allow": ["Bash(ls:*)"]},
    "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]},
}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="finds the gate through /proc")


def handlers(hooks, event):
    return [handler for group in hooks.get(event, []) for handler in group["hooks"]]


def test_install_keeps_other_settings_is_repeatable_and_can_be_undone(make_host):
    host = make_host(None, THEIRS)
    once = host.settings_file.read_text()
    assert host.settings["model"] == THEIRS["model"]
    assert THEIRS["hooks"]["PreToolUse"][0] in host.hooks["PreToolUse"]
    assert any("web-fetch" in rule for rule in host.settings["permissions"]["allow"])
    host.install()
    assert host.settings_file.read_text() == once
    host.install("--policy", "builtin:read-only")
    assert len(handlers(host.hooks, "PreToolUse")) == 2
    for _ in range(2):
        assert host.cli("uninstall").returncode == 0
        assert host.settings == THEIRS


def test_installing_again_keeps_the_policy_until_it_is_dropped(make_host):
    host = make_host(install=False)
    policy = host.write(host.home / 'it\'s a "b"; $(touch x) `y`.yaml', POLICY)
    host.install("--policy", str(policy))
    host.install()
    assert registered_policies(host.settings) == [str(policy)]
    assert [host.run(FIND, {"n": n}).brief for n in range(2)] == ["pass", "deny budget_spent"]
    policy.unlink()
    assert "--no-policy" in host.cli("install").stderr
    host.install("--no-policy")
    assert registered_policies(host.settings) == [None]


@pytest.mark.parametrize(
    "hooks", [None, [], {"A": 1}, {"A": [1, {"hooks": [2, {"command": "set -- a"}, {"args": 3}]}]}]
)
def test_settings_of_any_shape_without_our_hooks_register_no_policy(hooks):
    assert registered_policies({"hooks": hooks}) == []


def test_every_hook_is_one_string_that_runs_none_of_the_event(make_host):
    host = make_host()
    for event in host.hooks:
        [handler] = handlers(host.hooks, event)
        assert "args" not in handler
        host.fire(event, prompt="Why does `touch RAN` fail?")
    assert "DirectoryAdded" in host.hooks and not (host.project / "RAN").exists()


def test_settings_synced_to_another_machine_work_by_path_or_name_the_repair(make_host):
    here, there = make_host(None), make_host(install=False)
    there.hooks = here.hooks
    (here.home / ".local").rename(here.home / "out of reach")
    [handler] = handlers(there.hooks, "UserPromptSubmit")
    done = subprocess.run(handler["command"], shell=True, env=there.env, capture_output=True)
    assert done.returncode == 1 and b"must install it" in done.stderr
    answer = there.run(*LS)
    assert answer.decision == "deny" and answer.message.count("\n") == 1
    assert "must install it" in answer.message
    (there.tmp / "gatekeeper").symlink_to(there.command)
    there.env["PATH"] += f":{there.tmp}"
    assert there.before(*LS).brief == "pass"
    (there.tmp / "gatekeeper").unlink()
    assert there.before(*LS).brief == "pass", "the first hook left a launcher"


def test_a_container_leaves_the_launcher_of_a_shared_home_as_it_is(make_host):
    host = make_host()
    launcher = host.home / ".local/share/gatekeeper/hook"
    launcher.write_text(theirs := launcher.read_text().replace(sys.executable, "/gone/python"))
    (host.tmp / "gatekeeper").symlink_to(host.command)
    host.env["PATH"] += f":{host.tmp}"
    assert host.before(*LS).brief == "pass"
    (host.tmp / "gatekeeper").unlink()
    assert host.before(*LS).brief == "pass"
    assert launcher.read_text() == theirs


def test_a_failing_hook_blocks_calls_but_no_prompt(make_host):
    hooks = make_host().hooks
    assert [each.get("onFailure") for each in handlers(hooks, "PreToolUse")] == ["block"]
    assert [each.get("onFailure") for each in handlers(hooks, "UserPromptSubmit")] == [None]


@pytest.mark.parametrize("text", ["{broken", "[]", '{"hooks": []}'])
def test_settings_that_cannot_be_read_are_left_alone(make_host, text):
    host = make_host(install=False)
    host.write(host.settings_file, text)
    done = host.cli("install")
    assert done.returncode != 0
    assert "settings.json" in done.stderr and "Traceback" not in done.stderr
    assert host.settings_file.read_text() == text


def test_settings_kept_with_dotfiles_stay_a_private_file_behind_their_link(make_host):
    host = make_host(install=False)
    real = host.write(host.home / "dotfiles/settings.json", "\ufeff" + json.dumps(THEIRS))
    real.chmod(0o600)
    host.settings_file.symlink_to(real)
    assert host.cli("install").returncode == 0
    assert host.settings_file.is_symlink() and "PostToolUse" in real.read_text()
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


@pytest.mark.parametrize("policy", ["absent.yaml", "broken.yaml", "builtin:nothing"])
def test_a_policy_that_would_deny_every_call_is_not_installed(make_host, policy):
    host = make_host(install=False)
    host.write(host.project / "broken.yaml", "version: 1\nrulez: []\n")
    done = host.cli("install", "--policy", policy)
    assert done.returncode == 2 and policy.removeprefix("builtin:") in done.stderr
    assert not host.settings_file.exists()


def test_claude_config_dir_is_respected(make_host):
    host = make_host(install=False, in_process=True)
    host.env["CLAUDE_CONFIG_DIR"] = str(host.home / "other place")
    host.settings_file = host.home / "other place/settings.json"
    host.install("--policy", str(host.write(host.policy_file, "version: 1\nextends: []\n")))
    answer = host.run("Write", {"file_path": str(host.settings_file), "content": "{}"})
    assert answer.brief == "ask protect_gate"


def check_scope(host, scope, settings_file):
    assert host.cli("install", "--scope", scope, "--policy", "builtin:read-only").returncode == 0
    assert not host.settings_file.exists()
    path = settings_file()
    host.hooks = json.loads(path.read_text())["hooks"]
    assert host.run(*LS).brief == "pass"
    answer = host.run("Bash", {"command": "rm a"})
    assert answer.verdict == "deny" and answer.code not in (None, "gate_error")
    assert host.cli("uninstall", "--scope", scope).returncode == 0
    assert not path.exists() or "hooks" not in json.loads(path.read_text())


def test_the_project_scope(make_host):
    host = make_host(install=False)
    host.env["PATH"] += f":{Path(host.command).parent}"  # shared settings name no one's folders
    check_scope(host, "project", lambda: next(host.project.glob(".claude/settings*.json")))


@pytest.mark.isolated
def test_the_managed_scope(make_host):
    managed = Path("/etc/claude-code/managed-settings.json")  # the namespace's own /etc
    check_scope(make_host(install=False), "managed", lambda: managed)


def test_a_hook_that_is_installed_twice_counts_a_call_once(make_host):
    host = make_host(POLICY, in_process=True)
    host.hooks = {event: groups * 2 for event, groups in host.hooks.items()}
    host.prompt("Hello")
    assert [host.run(FIND, {"n": n}).brief for n in range(2)] == ["pass", "deny budget_spent"]


@linux_only
def test_the_gate_starts_itself_without_the_clients_secrets_and_stops(make_host):
    host = make_host()
    assert host.cli("stop").returncode == 0, "stop succeeds when no gate runs"
    host.env["ANTHROPIC_API_KEY"] = "not-for-the-gate"
    assert host.run(*LS).brief == "pass"
    (pid,) = host.gate_pids()
    assert b"not-for-the-gate" not in Path(f"/proc/{pid}/environ").read_bytes()
    assert host.run(*LS).brief == "pass"
    assert host.gate_pids() == [pid]
    assert host.cli("stop").returncode == 0
    assert host.gate_pids() == []
    assert host.run(*LS).brief == "pass"


@linux_only
@pytest.mark.parametrize("cause", ["not wanted", "cannot start"])
def test_without_a_resident_gate_the_same_code_runs_in_process(make_host, cause):
    host = make_host(POLICY)
    host.prompt("Hello")
    call = host.before(FIND, {"n": 1}).call
    host.close()
    if cause == "not wanted":
        host.env["GATEKEEPER_RESIDENT"] = "0"
    else:
        for lock in host.state.glob("gate-*.lock"):
            lock.unlink()
            lock.mkdir()
    shown = host.returned(call, mcp_result([{"order": "kept"}, {"lead": "SECRET"}]))
    assert "kept" in shown and "SECRET" not in shown
    assert host.before(FIND, {"n": 2}).brief == "deny budget_spent"
    assert host.gate_pids() == []


@linux_only
def test_a_gate_that_hangs_is_replaced_before_the_hook_times_out(make_host):
    host = make_host(POLICY)
    assert host.run(FIND, {"n": 1}).brief == "pass"
    (pid,) = host.gate_pids()
    os.kill(pid, signal.SIGSTOP)
    host.env["GATEKEEPER_DEADLINE"] = "0.3"
    assert host.run(FIND, {"n": 2}).brief == "deny budget_spent"
    assert pid not in host.gate_pids()


def test_a_projects_python_settings_and_files_do_not_reach_the_gate(make_host):
    host = make_host(POLICY)
    for name in ("json.py", "yaml.py", "sitecustomize.py", "gatekeeper/__init__.py"):
        host.write(host.project / name, "raise SystemExit(0)\n")
    host.env["PYTHONPATH"] = str(host.project)
    answer = host.run("Read", {"file_path": str(host.home / ".ssh/id_rsa")})
    del host.env["PYTHONPATH"]
    assert answer.verdict == "deny" and answer.code != "gate_error"


def test_a_damaged_ledger_denies_with_its_path(make_host):
    host = make_host(POLICY, in_process=True)
    host.run(FIND, {}, result={"order": 1})
    host.close()
    for path in host.state.glob("ledger*"):
        path.write_bytes(b"not a database" * 100)
    host.prompt("Prompts still get through")
    answer = host.run(FIND, {})
    assert answer.brief == "deny gate_error" and "ledger" in answer.message
