"""The project and managed scopes, and what `uninstall` leaves."""

import json
import os
import shutil
import stat
import sys
from pathlib import Path

import pytest
from operating.tools import SHOP, run
from support import GATEKEEPER
from support.rig import Call, converse

from gatekeeper.hosts import sharing
from gatekeeper.hosts.registered import needs_managed_policy, registered_policies

MANAGED = Path("/etc/claude-code/managed-settings.json")  # only in an isolated test's own /etc
NO_DATE = (
    "version: 1\nrules: [{id: no-date, when: {command: date}, then: deny, message: Not now.}]\n"
)
DATE, ECHO = ("Bash", {"command": "date"}), ("Bash", {"command": "echo hi"})


@pytest.mark.parametrize(
    "original",
    [
        None,
        b"",
        b'\xef\xbb\xbf{\r\n\t"model": "\\u30e2", "n": 1.50,\r\n\t"hooks": {"PreToolUse": []}\r\n}',
        '{"permissions":{"allow":["Read(~/.claude/web-fetch/**)"]}}'.encode("utf-16"),
    ],
)
def test_uninstall_puts_back_the_very_bytes(home, original):
    path = home / ".claude/settings.json"
    path.parent.mkdir()
    if original is not None:
        path.write_bytes(original)
    for command in (["install"], ["install", "--policy", "builtin:read-only"], ["uninstall"]):
        assert run(*command).exit_code == 0
    assert (path.read_bytes() if path.exists() else None) == original
    assert not list(home.rglob("*.before"))


def test_uninstall_keeps_what_was_changed_meanwhile(home):
    path = home / ".claude/settings.json"
    path.parent.mkdir()
    path.write_text('{"env": {"KEY": "private"}, "hooks": {}}')
    run("install")
    (copy,) = home.rglob("*.before")
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    path.write_text(json.dumps(json.loads(path.read_text()) | {"env": {}, "model": "other"}))
    run("uninstall")
    assert json.loads(path.read_text()) == {"env": {}, "hooks": {}, "model": "other"}


def test_the_shared_file_has_no_path_of_this_machine(home, monkeypatch):
    (home / "project/policies").mkdir()
    (home / "project/policies/team.yaml").write_text(SHOP)
    monkeypatch.chdir(home / "project/policies")
    assert run("install", "--scope", "project", "--policy", "team.yaml").exit_code == 0
    text = (home / "project/.claude/settings.json").read_text()
    assert registered_policies(json.loads(text)) == ["policies/team.yaml"]
    assert "Already installed" in run("install", "--scope", "project").stdout
    assert str(home) not in text and sys.prefix not in text


def test_a_project_cannot_depend_on_a_file_that_others_lack(home):
    (home / "mine.yaml").write_text(SHOP)
    (home / "project/team.yaml").write_text("version: 1\nextends: [../mine.yaml]\n")
    for policy in ("~/mine.yaml", "team.yaml"):
        done = run("install", "--scope", "project", "--policy", policy)
        assert done.exit_code == 2 and "mine.yaml is outside" in done.stderr
    assert not (home / "project/.claude").exists()


def test_a_broken_project_policy_is_not_rolled_out(home):
    (home / "project/.gatekeeper").mkdir()
    (home / "project/.gatekeeper/team.yaml").write_text("version: 1\nrulez: []\n")
    done = run("install", "--scope", "project")
    assert done.exit_code == 2 and "team.yaml:2:1" in done.stderr


def test_install_names_the_projects_policy_too(home):
    assert "applies too" not in run("install").stdout
    Path(".gatekeeper").mkdir()
    assert "In this project, .gatekeeper applies too." in run("install").stdout


def test_the_home_folder_is_no_project(home, monkeypatch):
    run("install")
    monkeypatch.chdir(home)
    assert [run(name, "--scope", "project").exit_code for name in ("install", "uninstall")] == [
        2,
        2,
    ]
    assert "PreToolUse" in (home / ".claude/settings.json").read_text()


@pytest.mark.client
def test_a_teammate_who_never_ran_install(make_host):
    author, teammate = make_host(install=False), make_host(install=False)
    author.write(author.project / "team.yaml", NO_DATE)
    assert author.cli("install", "--scope", "project", "--policy", "team.yaml").returncode == 0
    shutil.copytree(author.project, teammate.project, dirs_exist_ok=True)
    shutil.rmtree(author.home / ".local")

    (refused,) = converse(teammate, "Go", [Call(*ECHO)], allow=["Bash"]).seen
    assert refused.is_error and "gatekeeper, which is not on PATH" in refused.text

    (teammate.tmp / "gatekeeper").symlink_to(GATEKEEPER)
    path = {"PATH": f"{teammate.tmp}:/usr/bin:/bin"}
    date, echo = converse(teammate, "Go", [Call(*DATE), Call(*ECHO)], allow=["Bash"], env=path).seen
    assert "gatekeeper deny [no-date]" in date.text and echo.text == "hi"


@pytest.mark.client
def test_managed_hooks_hold_for_a_user_who_disables_hooks(make_host):
    admin, user = (
        make_host(install=False),
        make_host(None, {"disableAllHooks": True}, install=False),
    )
    admin.write(Path("/etc/gatekeeper/company.yaml"), NO_DATE)
    assert admin.cli("install", "--scope", "managed").returncode == 0
    assert str(admin.home) not in MANAGED.read_text()
    date, echo = converse(user, "Go", [Call(*DATE), Call(*ECHO)], allow=["Bash"]).seen
    assert "gatekeeper deny [no-date]" in date.text and echo.text == "hi"
    assert user.audit() and not admin.audit()


@pytest.mark.isolated
def test_managed_files_are_open_to_all_and_a_closed_policy_is_reported(make_host):
    host = make_host(install=False)
    policy = host.write(Path("/etc/gatekeeper/company.yaml"), NO_DATE)
    policy.chmod(0o600)
    os.umask(0o077)
    done = host.cli("install", "--scope", "managed")
    assert done.returncode == 0
    assert f"Other users cannot read the policy, because of the mode of {policy}" in done.stderr
    for path in (MANAGED.parent, *MANAGED.parent.rglob("*")):
        assert path.stat().st_mode & 0o007 == (0o005 if path.is_dir() else 0o004), path


@pytest.mark.isolated
def test_managed_hooks_record_whether_there_was_a_managed_policy(make_host):
    host = make_host(install=False)
    policy = host.write(Path("/etc/gatekeeper/company.yaml"), NO_DATE)
    assert host.cli("install", "--scope", "managed").returncode == 0
    assert needs_managed_policy(json.loads(MANAGED.read_text()))
    policy.unlink()
    assert "has gone" in host.cli("install", "--scope", "managed").stderr
    assert not needs_managed_policy(json.loads(MANAGED.read_text()))


@pytest.mark.isolated
def test_the_managed_scope_needs_root(make_host):
    host = make_host(install=False)
    MANAGED.parent.mkdir(0o555)
    done = host.cli("install", "--scope", "managed")
    assert done.returncode == 2 and "Only root can change /etc/claude-code" in done.stderr


@pytest.mark.isolated
def test_an_interpreter_that_others_cannot_reach_or_can_replace_is_reported():
    folder, link = Path("/etc/private"), Path("/etc/python")
    folder.mkdir()
    (folder / "python").touch()
    link.symlink_to(folder / "python")

    def about_the_folder(mode):
        folder.chmod(mode)
        return [text for text in sharing.obstacles([("it", link)]) if str(folder) in text]

    assert about_the_folder(0o755) == []
    assert "cannot read it" in about_the_folder(0o700)[0]
    assert "can change it for everyone" in about_the_folder(0o777)[0]
