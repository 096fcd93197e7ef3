"""`gatekeeper test`: what it finds, what it reports, and the pre-commit hooks."""

import re
import shlex
from xml.etree import ElementTree

import pytest
import yaml
from support import EXAMPLES, ROOT
from support.made_up import TOKEN

POLICY = """
    targets: {shop: {}}
    tools:
      mcp__shop__find: {target: shop, effects: [read]}
      mcp__shop__refund: {target: shop, effects: [write]}
    purposes:
      look: {prompt: [find], permits: [{target: shop, effects: [read]}]}
      pay: {prompt: [refund], permits: [{target: shop, effects: [write]}]}
    rules:
      - {id: no-make, when: {command: make}, then: deny}
      - id: no-search
        when: {tool: WebSearch}
        then: deny
        examples: {match: [{call: WebSearch, args: {query: a}}]}
    """
TESTS = """
    policy: p.yaml
    tests:
      - name: finds
        steps: [{prompt: find 7}, {call: mcp__shop__find, expect: pass}]
    """
FAILING = """
    policy: p.yaml
    tests:
      - name: "wrong <&\\e"
        steps: [{call: mcp__shop__find, expect: deny}]
      - name: a crash is no denial
        steps: [{call: Bash, expect: deny}]
    """


@pytest.fixture
def shop(desk):
    desk.write("p.yaml", POLICY)
    desk.write("p.tests.yaml", TESTS)
    return desk


def test_no_report_shows_a_secret(desk):
    call = f"call: Bash, args: {{command: make {'x' * 40} {TOKEN}}}"
    rule = f"{{id: r, when: {{command: make}}, then: ask, examples: {{no_match: [{{{call}}}]}}}}"
    desk.write("p.yaml", f"rules: [{rule}]")
    steps = (f"{call}, expect: ask, sends: {{}}", f"{call}, expect: ask, shows: {TOKEN}")
    tests = ", ".join(f"{{name: a, steps: [{{{each}}}]}}" for each in steps)
    desk.write("p.tests.yaml", f"{{policy: p.yaml, tests: [{tests}]}}")
    shown = desk.run("test", "p.tests.yaml", "--junit", "r.xml").output
    assert "0 passed, 3 failed" in shown
    assert TOKEN[:10] not in shown + (desk.project / "r.xml").read_text()


def test_it_names_what_no_test_reached(shop):
    assert shop.run("test", "p.tests.yaml").output == (
        "Not reached in p.yaml:\n"
        "  1 of 2 rules: no-make\n"
        "  1 of 2 contracts: mcp__shop__refund\n"
        "  1 of 2 purposes: pay\n"
        "2 passed, 0 failed\n"
    )
    (reach,) = shop.json("test", "p.tests.yaml")["coverage"].values()
    assert reach["rules"] == {"total": 2, "unreached": ["no-make"]}


def test_junit_tells_failures_from_crashes(shop):
    shop.write("bad.tests.yaml", FAILING)
    assert shop.run("test", ".", "--junit", "out/r.xml").exit_code == 1
    root = ElementTree.parse(shop.project / "out/r.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "1"]
    failed = root.find(".//testcase[failure]")
    assert (failed.get("name"), failed.get("line")) == ("wrong <&\\x1b", "4")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("policy: p.yaml\ntests: [{name: a, step: []}]", "`steps`?"),
        ("policy: gone.yaml\ntests: []", "there is no"),
        ("version: 2\nnovelty: 1", "upgrade"),
        ("policy: p.yaml\ntests: [{name: a, steps: [{call: Bsah, expect: pass}]}]", "`Bash`?"),
    ],
)
def test_a_bad_file_is_status_2_and_the_others_still_run(shop, text, cause):
    done = shop.run("test", shop.write("bad.tests.yaml", text), "p.tests.yaml", "--junit", "r.xml")
    assert done.exit_code == 2 and cause in done.output and "2 passed" in done.output
    assert ElementTree.parse(shop.project / "r.xml").getroot().get("errors") == "1"


def test_with_no_file_it_finds_the_users_and_the_projects(desk):
    assert desk.run("test").exit_code == 2
    for folder in (desk.config, desk.project / ".gatekeeper"):
        desk.write(folder / "p.yaml", POLICY)
        desk.write(folder / "p.tests.yaml", TESTS)
    assert desk.json("test")["passed"] == 4


def test_a_policy_or_a_pack_runs_its_examples(shop):
    assert shop.json("test", "p.yaml")["passed"] == 1
    report = shop.json("test", "builtin:coding")
    assert report["passed"] > 10 and report["failed"] == 0


def test_monitor_mode_passes_as_in_the_hook_unless_the_file_enforces_it(desk):
    desk.write("p.yaml", "mode: monitor\nrules: [{id: r, when: {tool: Glob}, then: deny}]")
    steps = "[{call: Glob, expect: deny, code: r}]"
    desk.write("t.yaml", f"policy: p.yaml\ntests: [{{name: a, steps: {steps}}}]")
    assert "got pass (the policy is in monitor mode" in desk.run("test", "t.yaml").output
    desk.write("t.yaml", f"policy: p.yaml\nenforce: true\ntests: [{{name: a, steps: {steps}}}]")
    assert desk.run("test", "t.yaml").output == "1 passed, 0 failed\n"


@pytest.mark.parametrize(
    ("more", "tool", "argument", "verdict"),
    [
        ("", "mcp__a__read", "path", "ask"),
        ("extends: builtin:coding", "mcp__a__read", "path", "ask"),
        ("", "Read", "file_path", "ask"),
        ("extends: []", "Read", "file_path", "ask"),
        ("rules: {id: r, when: {tool: mcp__a__read}, then: allow}", "mcp__a__read", "path", "ask"),
    ],
)
def test_a_projects_policy_is_tested_as_the_hook_judges_it(desk, more, tool, argument, verdict):
    contract = "tools: {mcp__a__read: {target: local, effects: [read], paths: [path]}}"
    desk.write(".gatekeeper/p.yaml", f"{contract}\n{more}")
    step = f"{{call: {tool}, args: {{{argument}: .env}}, expect: {verdict}}}"
    desk.write(".gatekeeper/p.tests.yaml", f"policy: .\ntests: [{{name: a, steps: [{step}]}}]")
    assert desk.json("check", tool, f"{argument}=.env")["verdict"] == verdict
    assert desk.run("test").output.endswith("1 passed, 0 failed\n")


@pytest.mark.parametrize(
    ("tool", "hints"),
    [
        ("mcp__shop__fnd", ["did you mean `mcp__shop__find`?"]),
        ("mcp__shopp__find", ["did you mean the server `shop`?"]),
        ("mcp__mail__send", []),
    ],
)
def test_a_misspelt_tool_does_not_pass_in_silence(shop, tool, hints):
    steps = f"[{{call: {tool}, expect: pass}}]"
    shop.write("t.tests.yaml", f"policy: p.yaml\ntests: [{{name: a, steps: {steps}}}]")
    report = shop.json("test", "t.tests.yaml")
    assert (report["failed"], [each["hint"] for each in report["warnings"]]) == (0, hints)
    warned = shop.run("check", "--policy", "p.yaml", tool).stderr.splitlines()
    assert [line.rpartition(": ")[2] for line in warned] == hints


def test_check_says_which_layer_has_the_contract(desk):
    desk.write(".gatekeeper/p.yaml", POLICY)
    shown = " ".join(desk.run("check", "mcp__shop__find").output.split())
    assert "only in the project layer" in shown and "has no contract" not in shown


@pytest.mark.parametrize("name", ["github", "filesystem", "postgres"])
def test_an_examples_tests_pass_and_reach_all_of_it(desk, name):
    done = desk.run("test", EXAMPLES / name)
    assert re.fullmatch(r"\d+ passed, 0 failed\n", done.output), done.output


def test_the_manuals_tests_file_passes(desk):
    page = (ROOT / "docs/authoring.md").read_text()
    for name, text in re.findall(r'```yaml title="(.+?)"\n(.*?)```', page, re.DOTALL):
        desk.write(name, text)
    assert desk.run("test", "shop.tests.yaml").output == "1 passed, 0 failed\n"


@pytest.mark.parametrize("hook", yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()))
@pytest.mark.parametrize("name", [".gatekeeper/a.yml", "ops/team.policy.yaml"])
def test_a_pre_commit_hook_checks_policies_and_no_other_yaml(desk, hook, name):
    desk.write("mkdocs.yml", "site_name: Shop")
    changed = [each for each in (name, "mkdocs.yml") if re.search(hook["files"], each)]
    args = [*shlex.split(hook["entry"])[1:], *hook.get("args", ())]
    args += changed if hook.get("pass_filenames", True) else []
    desk.write(name, POLICY)
    assert changed == [name] and desk.run(*args).exit_code == 0
    desk.write(name, POLICY.replace("call: WebSearch", "call: Glob"))
    assert desk.run(*args).exit_code != 0
