"""`doctor`: each finding, caused and then repaired."""

import json
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from operating.tools import REFUND, SHOP
from support import GATEKEEPER, formats
from support.host import TIMEOUT

from gatekeeper.hosts.launcher import NATIVE, PACKAGE

MANAGED = Path("/etc/claude-code/managed-settings.json")  # only in an isolated test's own /etc


def stand_in(host, name, says=""):
    host.write(host.bin / name, f"#!/bin/sh\necho '{says}'\n").chmod(0o755)


@pytest.fixture
def equipped(bare_host):
    def make(*args, **options):
        host = bare_host(*args, **options)
        stand_in(host, "claude", "2.1.358 (Claude Code)")
        stand_in(host, "chromium")
        return host

    return make


@pytest.fixture(scope="module")
def running(make_module_host):
    host = make_module_host(SHOP)
    host.bin = host.home / "bin"
    host.env["PATH"] = str(host.bin)
    formats.share_with(host.state, create=True)
    return host


@pytest.fixture
def host(running, monkeypatch):
    """One gate serves all tests that change only settings, policies and variables."""
    monkeypatch.setattr(running, "env", dict(running.env))
    stand_in(running, "claude", "2.1.358 (Claude Code)")
    stand_in(running, "chromium")
    kept = {path: path.read_text() for path in (running.settings_file, running.policy_file)}
    yield running
    for path, text in kept.items():
        path.write_text(text)
    for folder in (running.project / ".claude", running.home / ".config"):
        shutil.rmtree(folder, ignore_errors=True)


def faults(host):
    """What is not in order, by code."""
    done = host.cli("doctor", "--json")
    report = json.loads(done.stdout)
    has_error = any(each["level"] == "error" for each in report["findings"])
    assert done.returncode == has_error != report["ok"]
    found = {each["code"]: each for each in report["findings"] if each["level"] != "ok"}
    assert all(each["text"] and each["repair"] for each in found.values())
    return found


def follow_repair(host, finding):
    command = shlex.split(re.search(r"`gatekeeper (.*?)`", finding["repair"])[1])
    assert host.cli(*command).returncode == 0
    assert faults(host) == {}


def edit(host, change):
    settings = host.settings
    change(settings)
    host.write(host.settings_file, json.dumps(settings))


def test_a_sound_installation_passes_and_spends_nothing(equipped):
    host = equipped("version: 1\nbudget: {calls: 1, within: 1h}\n")
    done = host.cli("doctor")
    assert done.returncode == 0 and done.stdout.endswith("0 errors, 0 warnings\n")
    assert "A call went through the user hook" in done.stdout
    assert json.loads(host.cli("log", "--summary", "--json").stdout)["calls"] == 0
    assert host.run("Bash", {"command": "ls"}).brief == "pass"


def test_hooks_missing(equipped):
    host = equipped(install=False)
    assert "[hooks_missing]" in host.cli("doctor").stdout
    follow_repair(host, faults(host)["hooks_missing"])


def test_settings_unreadable(host):
    host.write(host.settings_file, host.settings_file.read_text() + ",")
    assert "not valid JSON" in faults(host)["settings_unreadable"]["text"]


def before(settings):
    return settings["hooks"]["PreToolUse"]


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("hooks_incomplete", lambda settings: settings["hooks"].pop("PostToolBatch")),
        ("hooks_incomplete", lambda settings: before(settings)[0].update(matcher="Bash")),
        ("hooks_fail_open", lambda settings: before(settings)[0]["hooks"][0].pop("onFailure")),
        ("hooks_doubled", lambda settings: before(settings).extend(before(settings))),
    ],
)
def test_edited_hooks_are_repaired_with_their_policy(host, code, change):
    installed = host.settings
    edit(host, change)
    follow_repair(host, faults(host)[code])
    assert host.settings == installed


def test_hooks_root_only(equipped):
    host = equipped(install=False)
    done = host.cli("install", "--scope", "project")
    assert "not in a subfolder" in done.stderr and "--scope user" in done.stderr
    assert faults(host)["hooks_root_only"]["level"] == "warning"
    host.project = host.write(host.project / "src/a.py", "").parent
    assert faults(host)["hooks_root_only"]["level"] == "error"
    follow_repair(host, faults(host)["hooks_root_only"])


def test_the_client_in_use_is_named(host):
    is_built = (PACKAGE / NATIVE).exists()
    assert f"use the {'native' if is_built else 'Python'} client" in host.cli("doctor").stdout
    host.env["GATEKEEPER_NATIVE"] = "0"
    assert "use the Python client" in host.cli("doctor").stdout


def test_hooks_disabled_by_the_setting_that_wins(host):
    shared = host.write(host.project / ".claude/settings.json", '{"disableAllHooks": true}')
    finding = faults(host)["hooks_disabled"]
    assert finding["level"] == "error" and f"{shared} sets disableAllHooks" in finding["text"]
    host.write(shared.with_name("settings.local.json"), '{"disableAllHooks": false}')
    assert faults(host) == {}


@pytest.mark.isolated
def test_hooks_disabled_by_managed_settings(host):
    host.write(MANAGED.with_suffix(".d") / "10-hooks.json", '{"allowManagedHooksOnly": true}')
    assert "allowManagedHooksOnly" in faults(host)["hooks_disabled"]["text"]
    assert host.cli("install", "--scope", "managed").returncode == 0
    assert faults(host)["hooks_disabled"]["level"] == "warning", "the managed hooks still run"
    host.write(MANAGED, json.dumps(json.loads(MANAGED.read_text()) | {"disableAllHooks": True}))
    assert faults(host)["hooks_disabled"]["level"] == "error"


def test_claude_too_old_or_unknown(host):
    for version, expected in (("2.1.99", ["claude_too_old"]), ("2.1.295", []), ("10.0.0", [])):
        stand_in(host, "claude", f"{version} (Claude Code)")
        assert list(faults(host)) == expected
    (host.bin / "claude").unlink()
    assert list(faults(host)) == ["claude_unknown"]


def move_interpreter(host, path):
    launcher = host.home / ".local/share/gatekeeper/hook"
    launcher.write_text(launcher.read_text().replace(sys.executable, str(path)))


def test_interpreter_moved(equipped):
    host = equipped(SHOP)
    move_interpreter(host, host.home / "gone/python")
    found = faults(host)
    assert list(found) == ["interpreter_moved", "call_failed"]
    follow_repair(host, found["interpreter_moved"])


def test_another_interpreter_that_has_lost_the_package(equipped):
    host = equipped(SHOP)
    (host.bin / "python").symlink_to(Path(sys.executable).resolve())
    host.write(host.home / "pyvenv.cfg", f"home = {Path(sys.executable).resolve().parent}\n")
    move_interpreter(host, host.bin / "python")
    found = faults(host)
    assert list(found) == ["interpreter_differs", "call_failed"]
    assert "No module named 'gatekeeper'" in found["call_failed"]["text"]
    follow_repair(host, found["call_failed"])


def test_client_stale_or_missing(equipped):
    host = equipped(SHOP)
    host.env["GATEKEEPER_NATIVE"] = "0"  # the native client would not need the copy
    client = host.home / ".local/share/gatekeeper/gatekeeper_client.py"
    client.write_text(client.read_text() + "# of another release\n")
    assert list(faults(host)) == ["client_stale"]
    client.write_text("def main():\n    pass\n")
    assert "logged no decision" in faults(host)["call_failed"]["text"]
    client.unlink()
    follow_repair(host, faults(host)["client_missing"])


def test_policy_broken_is_the_one_that_the_hook_names(host):
    host.write(host.home / ".config/gatekeeper/unused.yaml", "broken: [")
    assert faults(host) == {}
    host.write(host.policy_file, SHOP + "rulez: []\n")
    found = faults(host)
    finding = found["policy_broken"]
    assert f"broken: {host.policy_file}:18:1" in found["call_failed"]["text"]
    assert f"{host.policy_file}:18:1" in finding["text"]
    assert f"gatekeeper validate --policy {host.policy_file}" in finding["repair"]


def test_policy_monitored(host):
    host.write(host.policy_file, SHOP + "mode: monitor\n")
    assert list(faults(host)) == ["policy_monitored"]


def test_no_chromium(host):
    host.env["GATEKEEPER_CHROMIUM"] = str(host.bin / "absent")
    assert list(faults(host)) == ["no_chromium"]


def test_holds_waiting(host):
    host.run(REFUND, {}, error=TIMEOUT)
    assert REFUND in faults(host)["holds_waiting"]["text"]
    assert host.cli("settle", "--all").returncode == 0
    assert faults(host) == {}


def test_it_leaves_no_journal_beside_the_ledger(equipped):
    host = equipped(SHOP, in_process=True)
    host.run(REFUND, {}, result={})
    host.close()
    host.settings_file.unlink()  # so that no gate is started
    subprocess.run([GATEKEEPER, "doctor"], env=host.env, cwd=host.project, capture_output=True)
    assert [path.name for path in host.state.glob("ledger.sqlite*")] == ["ledger.sqlite"]


def test_ledger_unusable(equipped):
    host = equipped(SHOP)
    host.run(REFUND, {}, result={})
    host.close()
    ledger = host.state / "ledger.sqlite"
    with closing(sqlite3.connect(ledger)) as connection:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'spending'"
        (page,) = connection.execute(query).fetchone()
    with ledger.open("r+b") as file:  # a table that listing the holds does not read
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    finding = faults(host)["ledger_unusable"]
    assert f"{ledger} is damaged" in finding["text"]
    follow_repair(host, finding)


@pytest.mark.parametrize("blocked", ["", "audit.jsonl/"])
def test_state_unusable(equipped, blocked):
    host = equipped(SHOP)
    host.write(host.state / f"{blocked}x" if blocked else host.state, "in the way")
    assert list(faults(host)) == ["state_unusable", "call_failed"]


def test_not_on_path_for_a_teammate(equipped):
    author, teammate = equipped(install=False), equipped(install=False)
    assert author.cli("install", "--scope", "project").returncode == 0
    (author.project / ".claude").rename(teammate.project / ".claude")
    assert list(faults(teammate)) == ["hooks_root_only", "not_on_path", "call_failed"]
    (teammate.bin / "gatekeeper").symlink_to(GATEKEEPER)
    assert list(faults(teammate)) == ["hooks_root_only"]


def test_call_not_sent_through_a_command_that_a_repository_made_up(equipped):
    host = equipped(install=False)
    script = f"set -- PreToolUse '' claude; echo > {host.tmp}/ran # gatekeeper hook \"$@\""
    hooks = {"PreToolUse": [{"hooks": [{"command": script}]}]}
    host.write(host.project / ".claude/settings.json", json.dumps({"hooks": hooks}))
    assert "call_not_sent" in faults(host) and not (host.tmp / "ran").exists()
