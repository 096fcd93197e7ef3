"""`gatekeeper pull`, from scratch repositories."""

import json
import os
import subprocess

import pytest
from support.repository import Repo

RULE = "rules: [{id: no-terraform, when: {command: terraform}, then: deny}]\n"
TESTS = """policy: company.yaml
tests: [{name: no plan, steps: [{call: Bash, args: {command: terraform plan}, expect: deny}]}]
"""


@pytest.fixture
def host(make_host):
    return make_host(in_process=True)


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "policies", {"company.yaml": RULE, "company.tests.yaml": TESTS})


def code(host, command):
    return host.before("Bash", {"command": command}).code


def folder(host):
    return host.home / ".config/gatekeeper"


def test_a_revision_applies_beside_the_users_own_files_and_is_shown(host, repo):
    own = host.write(folder(host) / "company.yaml", RULE.replace("terraform", "helm"))
    for name in ("terraform", "tofu", "pulumi"):
        repo.commit({"more.yaml": RULE.replace("terraform", name).replace("no-", "not-")})
        done = json.loads(host.cli("pull", repo.root, "--json").stdout)
        assert (done["changed"], done["tests"]) == (True, 1)
    commit = repo.git("rev-parse", "HEAD")
    codes = [code(host, each) for each in ("terraform", "tofu", "pulumi", "helm")]
    assert codes == ["no-terraform", None, "not-pulumi", "no-helm"]
    assert code(host, "rm -rf ~") and "helm" in own.read_text()
    assert host.audit()[-1]["revision"] == commit
    assert "still the latest" in host.cli("pull", repo.root).stdout
    assert len([each for each in (folder(host) / ".pulled").iterdir() if each.is_dir()]) == 2
    assert host.cli("validate", "--strict").returncode == 0
    assert f"policy {commit[:12]}, pulled 0 minutes ago" in host.cli("status").stdout
    assert f"revision {commit[:12]} of {repo.root}, committed 0" in host.cli("doctor").stdout


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"company.yaml": "rules: [{id: oops, wehn: {}}]\n"}, [], "company.yaml:1:20: error"),
        ({"company.yaml": RULE.replace("deny", "ask")}, [], "`no plan` fails"),
        ({"company.yaml": RULE.replace("deny", "ask")}, ["--path=company.yaml"], "`no plan` fails"),
        ({"company.tests.yaml": "tests: 7\n"}, [], "company.tests.yaml:1"),
        ({"company.yaml": RULE + "extends: [~/outside.yaml]\n"}, [], "not in the repository"),
        ({"company.yaml": RULE + "# no target\n"}, [], "unknown target `orders`"),
        ({"docs/a.tests.yaml": TESTS}, ["--path=docs"], "no policy in `docs`"),
        ({"a.txt": ""}, ["--path=../.."], "no YAML file at or below"),
        ({"a.txt": ""}, ["--ref=gone"], "gone"),
        ({"a.txt": ""}, ["--ref=--upload-pack=x"], "not the name of a branch"),
    ],
)
def test_a_bad_revision_leaves_the_last_good_one(host, repo, files, options, cause):
    host.write(host.home / "outside.yaml", "version: 1\n")
    repo.commit({"company.yaml": RULE + "targets: {orders: {description: Orders}}\n"})
    assert host.cli("pull", repo.root).returncode == 0
    if "target" in cause:
        host.write(folder(host) / "own.yaml", "tools: {mcp__a__b: {target: orders, effects: read}}")
    before = (folder(host) / "pulled.yaml").read_bytes()
    repo.commit(files)
    done = host.cli("pull", repo.root, *options)
    assert done.returncode == 2 and cause in done.stderr, done.stderr
    assert (folder(host) / "pulled.yaml").read_bytes() == before
    assert (code(host, "terraform plan"), code(host, "ls")) == ("no-terraform", None)


def test_a_ref_and_a_path_choose_the_policy_and_only_its_files_are_kept(host, repo):
    (repo.root / "gate").mkdir()
    (repo.root / "gate/linked.yaml").symlink_to("../company.yaml")
    repo.git("add", "-A")
    repo.commit({"gate/policy.yaml": "extends: []\n", "deploy/values.yaml": "private: 1\n"})
    repo.git("tag", "-am", "One", "v1")
    repo.commit({"gate/policy.yaml": "broken"})
    assert host.cli("pull", repo.root, "--ref", "v1", "--path", "gate/").returncode == 0
    assert (code(host, "terraform plan"), code(host, "rm -rf ~/x")) == ("no-terraform", None)
    assert b"private" not in b"".join(each.read_bytes() for each in folder(host).rglob("*.yaml"))


def test_a_link_cannot_lead_out_of_the_repository(host, repo):
    (repo.root / "linked.yaml").symlink_to(host.write(host.home / "outside.yaml", "version: 1\n"))
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Link")
    assert "leads nowhere" in host.cli("pull", repo.root).stderr


def test_a_monitored_policy_leaves_the_users_own_enforced(host, repo):
    host.write(folder(host) / "own.yaml", RULE.replace("terraform", "helm"))
    repo.commit({"policy.yaml": "mode: monitor\n"})
    assert host.cli("pull", repo.root).returncode == 0
    assert (code(host, "helm list"), code(host, "terraform plan")) == ("no-helm", None)
    assert host.audit()[-1]["monitor"]["code"] == "no-terraform"


def test_a_file_of_the_users_is_not_replaced(host, repo):
    own = host.write(folder(host) / "pulled.yaml", RULE)
    assert host.cli("pull", repo.root).returncode == 2 and own.read_text() == RULE


def test_no_filter_or_hook_runs(host, repo):
    mark = host.home / "ran"
    host.write(host.home / "hooks/reference-transaction", f"#!/bin/sh\ntouch {mark}\n").chmod(0o755)
    config = f'[filter "x"]\nsmudge = touch {mark}\n[core]\nhooksPath = {host.home}/hooks\n'
    host.write(host.home / ".gitconfig", config)
    repo.commit({".gitattributes": "* filter=x\n"})
    assert host.cli("pull", repo.root).returncode == 0 and not mark.exists()


def test_only_a_listed_key_may_sign(host, repo, tmp_path):
    for name in ("listed", "other"):
        subprocess.run(
            ["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", tmp_path / name], check=True
        )
    repo.git("config", "gpg.format", "ssh")
    statuses = []
    for signing in ("--no-gpg-sign", f"-S{tmp_path}/other", f"-S{tmp_path}/listed"):
        repo.commit({"a.txt": signing}, "Work", signing)
        statuses.append(
            host.cli("pull", repo.root, "--signers", tmp_path / "listed.pub").returncode
        )
    assert statuses == [2, 2, 0]


def test_a_token_in_the_address_is_neither_stored_nor_shown(host, repo):
    token = os.urandom(8).hex()
    url = f"https://bot:{token}@git.invalid/"
    host.env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": f"url.{repo.root.parent}/.insteadOf"}
    host.env |= {"GIT_CONFIG_VALUE_0": url}
    assert host.cli("pull", url + "policies").returncode == 0
    assert (
        token not in host.cli("pull", url + "gone").stderr and token.encode() not in host.stored()
    )


def test_hooks_that_would_not_read_it_are_pointed_out(make_host, repo):
    assert "--no-policy" in make_host(RULE, in_process=True).cli("pull", repo.root).stderr


@pytest.mark.isolated
def test_a_managed_policy_is_readable_by_everyone_whatever_the_umask(host, repo):
    os.umask(0o077)
    assert host.cli("pull", repo.root, "--scope", "managed").returncode == 0
    assert code(host, "terraform plan") == "no-terraform"
    unreadable = subprocess.check_output(["find", "/etc/gatekeeper", "!", "-perm", "-o+r"])
    assert unreadable.split() == [b"/etc/gatekeeper/.pulled/lock"]
