"""No protection goes in silence: not for a trial file, nor because a policy's file has gone."""

import shutil
from pathlib import Path

import pytest

NO_TERRAFORM = "version: 1\nrules: [{id: no-terraform, when: {command: terraform}, then: deny}]\n"
NO_HELM = "rules: [{id: no-helm, when: {command: helm}, then: deny}]\n"
TRIAL = "version: 1\nmode: monitor\n"
BROKEN = "deny gate_error"


@pytest.fixture(scope="module")
def bare(make_module_host):
    return make_module_host(in_process=True)


@pytest.fixture
def host(bare):
    bare.folder = bare.home / ".config/gatekeeper"
    bare.new_conversation()
    yield bare
    for name in (".config", "project/.gatekeeper", "dotfiles"):
        path = bare.home / name
        path.unlink() if path.is_symlink() else shutil.rmtree(path, ignore_errors=True)


def bash(host, command):
    return host.run("Bash", {"command": command}).brief


@pytest.mark.parametrize("folder", [".config/gatekeeper", "project/.gatekeeper"])
@pytest.mark.parametrize("name", ["a.yaml", "trial.yml"])
def test_a_trial_file_monitors_only_what_it_defines(host, folder, name):
    host.write(host.home / folder / "company.yaml", NO_TERRAFORM)
    host.write(host.home / folder / name, TRIAL + NO_HELM)
    assert bash(host, "terraform plan") == "deny no-terraform"
    assert bash(host, "cat .env") == "ask secrets"
    assert bash(host, "helm list") == "pass"
    assert "no-helm" in host.cli("log", "--json").stdout.splitlines()[-1]


@pytest.mark.parametrize(
    "loosening",
    [
        "extends: []",
        "disable: [secrets]",
        "protect_gate: false",
        "rules: [{id: secrets, when: {command: nothing}, then: ask}]",
        "rules: [{id: all, when: {tool: Bash}, then: allow}]",
        "exceptions: [{rule: secrets, when: {command: cat}, why: A trial.}]",
    ],
)
def test_a_trial_file_loosens_nothing(host, loosening):
    host.write(host.folder / "company.yaml", NO_TERRAFORM)
    host.write(host.folder / "trial.yaml", TRIAL + loosening)
    assert bash(host, "ls") == "pass"
    assert bash(host, "cat .env") == "ask secrets"
    write = {"file_path": str(host.project / ".claude/settings.json"), "content": "{}"}
    assert host.run("Write", write).brief == "ask protect_gate"


def test_a_trial_file_that_another_extends_does_not_switch_that_off(host):
    host.write(host.home / "dotfiles/trial.yaml", TRIAL + NO_HELM)
    host.write(host.folder / "policy.yaml", NO_TERRAFORM + "extends: [~/dotfiles/trial.yaml]")
    assert (bash(host, "terraform plan"), bash(host, "helm list")) == ("deny no-terraform", "pass")


def test_the_other_files_may_name_what_a_trial_file_defines(host):
    tried = """targets: {orders: {description: Orders}}
tools: {mcp__shop__status: {target: orders, effects: [read], budget: {calls: 0}}}
purposes: {look: {prompt: [look], permits: [{target: orders, effects: [read]}]}}
"""
    enforced = """version: 1
tools:
  mcp__shop__refund:
    target: orders
    effects: [write]
    status: {tool: mcp__shop__status, applied: {state: done}}
rules: [{id: looking, when: {purpose: look, command: helm}, then: deny}]
"""
    host.write(host.folder / "trial.yaml", TRIAL + tried)
    host.write(host.folder / "shop.yaml", enforced)
    host.prompt("Have a look")
    assert bash(host, "helm list") == "pass"
    assert host.run("mcp__shop__refund", {}, error="fetch failed").brief == "pass"
    assert host.run("mcp__shop__refund", {}).brief == "deny outcome_unknown"
    assert host.cli("settle", "--all").returncode == 0


def test_the_mode_of_the_main_file_covers_its_folder(host):
    host.write(host.folder / "company.yaml", NO_TERRAFORM)
    host.write(host.folder / "policy.yaml", TRIAL)
    assert (bash(host, "terraform plan"), bash(host, "cat .env")) == ("pass", "ask secrets")


@pytest.mark.parametrize(
    "link",
    [".config", ".config/gatekeeper", ".config/gatekeeper/p.yaml", "project/.gatekeeper"],
)
def test_a_dangling_link_is_a_broken_policy_until_it_leads_somewhere(host, link):
    path, target = host.home / link, host.home / "dotfiles/gone"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    assert bash(host, "ls") == BROKEN
    assert host.cli("validate").returncode == 2
    file = {".config": "gatekeeper/p.yaml", ".config/gatekeeper/p.yaml": ""}.get(link, "p.yaml")
    host.write(target / file, NO_TERRAFORM)
    assert bash(host, "terraform plan") == "deny no-terraform"


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", BROKEN), ("\r\n \n", BROKEN), ("\ufeff", BROKEN), ("# Nothing yet\n", "pass")],
)
def test_an_emptied_file_means_the_same_to_all(host, text, expected):
    path = host.write(host.folder / "p.yaml", NO_TERRAFORM)
    assert bash(host, "terraform plan") == "deny no-terraform"
    host.write(path, text)
    assert bash(host, "ls") == expected
    assert bool(host.cli("validate").returncode) == (expected == BROKEN)
    assert bool(host.cli("check", "Bash", "command=ls").returncode) == (expected == BROKEN)
    host.crash()
    assert bash(host, "ls") == expected


def test_a_bare_check_uses_the_installed_policy(make_host):
    host = make_host(NO_TERRAFORM, in_process=True)
    call = ("Bash", "command=terraform plan")
    assert "no-terraform" in host.cli("check", *call).stdout
    assert host.cli("check", "--policy", "builtin:coding", *call).returncode == 0


@pytest.mark.parametrize("name", ["pretooluse", "PRETOOLUSE", "postToolUse"])
def test_check_refuses_an_event_name_in_another_case(host, name):
    event = f'{{"hook_event_name": "{name}", "tool_name": "Bash", "tool_input": {{}}}}\n'
    done = host.cli("check", "--events", "-", stdin=event)
    assert "it is spelt" in done.stdout + done.stderr


@pytest.mark.isolated
def test_the_managed_policy_neither_goes_nor_is_weakened_in_silence(make_host):
    host, folder = make_host(install=False, in_process=True), Path("/etc/gatekeeper")
    company = host.write(folder / "company.yaml", NO_TERRAFORM)
    trial = host.write(folder / "trial.yaml", TRIAL + NO_HELM + "protect_gate: false\n")
    host.install()
    settings = host.settings_file.read_text().replace(" claude;", " claude needs-managed-policy;")
    host.write(Path("/etc/claude-code/managed-settings.d/gatekeeper.json"), settings)
    assert (bash(host, "terraform plan"), bash(host, "helm list")) == ("deny no-terraform", "pass")
    assert bash(host, "rm .claude/settings.json") == "ask protect_gate"

    company.unlink()
    trial.unlink()
    assert "the managed policy has gone" in host.run("Bash", {"command": "ls"}).message
    folder.rmdir()
    assert bash(host, "ls") == BROKEN and host.cli("validate").returncode == 2
    host.write(company, NO_TERRAFORM)
    assert bash(host, "ls") == "pass"
