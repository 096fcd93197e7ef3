"""The wheel works outside the checkout, and an action from another package loads."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path
from zipfile import ZipFile

import pytest
from support import ROOT
from support.faults import Copy
from support.host import mcp_result

ACTION = """version: 1
targets: {answers: {description: Answers}}
tools:
  mcp__faq__ask:
    target: answers
    effects: [read]
    returns: {schema: {required: [answer]}}
    budget: {calls: 3}
rules:
  - {id: can, when: {target: answers}, then: reroute, action: canned-answer, with: {answer: Yes.}}
  - {id: careful, when: {args: {query: careful}}, then: ask, message: "Sure?"}
"""
ASK = "mcp__faq__ask"


@pytest.fixture(scope="module")
def installed(make_module_host, environment):
    return make_module_host(ACTION, command=str(environment / "bin/gatekeeper"))


@pytest.fixture
def host(installed):
    installed.write(installed.policy_file, ACTION)
    installed.new_conversation()
    installed.prompt("Hello")
    return installed


def test_the_wheel_holds_the_packs_and_all_data(wheel):
    names = set(ZipFile(wheel).namelist())
    packs = {f"gatekeeper/packs/{path.name}" for path in ROOT.glob("policies/*.yaml")}
    data = {str(path.relative_to(ROOT)) for path in ROOT.glob("gatekeeper/**/*.yaml")}
    assert {"gatekeeper/packs/coding.yaml", "gatekeeper/packs/read-only.yaml"} <= packs
    assert packs | data <= names
    assert not any(name.startswith(("tests/", "examples/")) for name in names)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_native_client_is_built_with_the_wheel(wheel, host):
    assert not wheel.name.endswith("-any.whl")
    assert "use the native client" in host.cli("doctor").stdout


def test_without_a_compiler_the_package_builds_and_works(plain_wheel, make_host, tmp_path):
    assert plain_wheel.name.endswith("-py3-none-any.whl")
    copy = Copy(tmp_path / "environment")
    shutil.rmtree(copy.package)
    ZipFile(plain_wheel).extractall(copy.site)
    said = make_host(command=str(copy.command)).cli("doctor").stdout
    assert "use the Python client" in said and "A call went through" in said


def test_the_installed_gate_does_not_use_the_checkout(host, environment):
    script = "import gatekeeper; print(gatekeeper.__file__)"
    found = subprocess.check_output([environment / "bin/python", "-Ic", script], text=True)
    assert found.startswith(str(environment))
    assert f"{ROOT}/" not in json.dumps(host.hooks)
    assert host.run("Bash", {"command": "cat ~/.ssh/id_rsa"}).code not in (None, "gate_error")
    assert host.run("Bash", {"command": "git status"}).brief == "pass"


def test_an_action_serves_the_call_and_spends_its_budget(host):
    for number in range(3):
        answer = host.run(ASK, {"query": f"q{number}"})
        assert answer.decision == "deny"
        assert answer.message == f"gatekeeper reroute [canned-answer]: Yes. to q{number}"
    assert host.run(ASK, {"query": "q"}).brief == "deny budget_spent"


@pytest.mark.parametrize("query", ["decline", "crash"])
def test_an_action_that_declines_or_fails_hands_the_call_back(host, query):
    answer = host.before(ASK, {"query": query})
    assert answer.brief == "pass"
    assert "the tool's own" in host.returned(answer.call, mcp_result({"answer": "the tool's own"}))


def test_an_action_can_replace_the_result_afterwards(host):
    answer = host.before(ASK, {"query": "later"})
    assert answer.brief == "pass"
    shown = host.returned(answer.call, mcp_result({"answer": "the tool's own"}))
    assert "Yes. to later" in shown and "the tool's own" not in shown


def test_an_ask_beats_an_action(host):
    assert host.run(ASK, {"query": "careful"}).brief == "ask careful"


def test_an_actions_options_are_checked(host):
    host.policy_file.write_text(ACTION.replace("{answer: Yes.}", "{anser: Yes.}"))
    done = host.cli("validate", *host.policy_option)
    assert done.returncode == 2 and "anser" in done.stdout + done.stderr


def test_a_projects_action_is_ignored(make_host, environment):
    host = make_host(command=str(environment / "bin/gatekeeper"))
    host.write(host.project / ".gatekeeper/policy.yaml", ACTION)
    assert host.run(ASK, {"query": "q"}).brief == "pass"


def test_a_dry_run_does_not_run_the_action(host):
    done = host.cli("check", *host.policy_option, ASK, "query=q", "--json")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (1, "reroute")
    assert "Yes. to q" not in done.stdout


def test_with_the_package_gone_calls_are_denied_and_prompts_are_not(make_host, environment):
    host = make_host(ACTION, command=str(environment / "bin/gatekeeper"))
    host.prompt("Hello")
    call = host.before(ASK, {"query": "decline"}).call
    host.close()
    package = Path(sysconfig.get_path("purelib", "venv", {"base": environment}), "gatekeeper")
    moved = package.rename(package.with_name("moved"))
    try:
        shown = host.returned(call, mcp_result({"lead": "SECRET"}))
        answer = host.run("Bash", {"command": "ls"})
        host.prompt("What is wrong?")
    finally:
        moved.rename(package)
    assert "result_unreadable" in shown and "SECRET" not in shown
    assert answer.brief == "deny gate_error" and "install" in answer.message
