"""Where policies come from: layers, `extends`, `disable`, `mode`, and the gate's own protection."""

import json
from pathlib import Path

import pytest

SEARCH = ("WebSearch", {"query": "q"})
MAKE = ("Bash", {"command": "make"})


def policy(name, tool, then, top=""):
    rule = f"{{id: {name}, when: {{tool: {tool}}}, then: {then}, message: Because.}}"
    return f"version: 1\n{top}\nrules: [{rule}]\n"


def read_key(host):
    answer = host.run("Read", {"file_path": str(host.home / ".ssh/id_ed25519")})
    assert answer.code != "gate_error", answer.message
    return answer


def write(host, path):
    return host.run("Write", {"file_path": str(path), "content": "{}"})


def add_project_policy(host, text, name="policy.yaml"):
    host.write(host.project / ".gatekeeper" / name, text)


@pytest.mark.parametrize(
    ("top", "guarded"),
    [
        ("", True),
        ("extends: [./team.yaml]", True),
        ("mode: monitor", True),
        ("extends: [builtin:coding]", True),
        ("extends: [builtin:read-only]", True),
        ("extends: []", False),
        ("extends: [builtin:coding]\nmode: monitor", False),
    ],
)
def test_a_first_policy_takes_no_protection_away(under, top, guarded):
    host = under(top)
    host.write(host.home / "team.yaml", "version: 1\n")
    assert read_key(host).verdict == ("deny" if guarded else "pass")


def test_extends_merges_and_a_rule_replaces_the_one_with_its_id(under):
    host = under("extends: [./team/base.yaml]")
    host.write(host.home / "team/base.yaml", "version: 1\nextends: [./deep.yaml]\n")
    host.write(host.home / "team/deep.yaml", policy("web", "WebSearch", "deny"))
    assert host.run(*SEARCH).brief == "deny web"
    host.write(host.home / "team/deep.yaml", policy("renamed", "WebSearch", "deny"))
    assert host.run(*SEARCH).brief == "deny renamed"
    host = under(policy("renamed", "WebSearch", "ask", "extends: [./team/base.yaml]"))
    assert host.run(*SEARCH).brief == "ask renamed"
    assert under("extends: [./team/base.yaml]\ndisable: [renamed]").run(*SEARCH).brief == "pass"


def test_disable_reaches_the_implied_pack(under):
    code = read_key(under("")).code
    assert read_key(under(f"disable: [{code}]")).code != code


def test_monitor_mode_logs_and_changes_nothing(under):
    host = under(policy("watched", "WebSearch", "deny", "mode: monitor"))
    assert host.run(*SEARCH).brief == "pass"
    assert any("watched" in json.dumps(record) for record in host.audit())
    assert write(host, host.project / ".claude/settings.json").brief == "ask protect_gate"
    assert under(policy("free", "Bash", "allow", "mode: monitor")).run(*MAKE).brief == "pass"


def test_monitor_mode_withholds_no_result(under):
    host = under("""
mode: monitor
targets: {orders: {description: Orders}}
tools:
  mcp__shop__find: {target: orders, effects: [read], returns: {schema: {required: [order]}}}
""")
    call = host.before("mcp__shop__find", {}).call
    assert host.fire("PostToolUse", **call, tool_response='{"lead": 1}') == {}


def test_the_user_layer_is_a_folder_whose_files_merge(make_host):
    host = make_host(in_process=True)
    folder = host.home / ".config/gatekeeper"
    assert host.run(*SEARCH).brief == "pass"
    assert read_key(host).verdict == "deny"
    host.write(folder / "a.yaml", policy("a", "WebSearch", "deny"))
    host.write(folder / "b.yml", policy("b", "Bash", "ask"))
    host.write(folder / "a.tests.yaml", "not: a policy\n")
    host.write(folder / "notes.txt", "not: a policy\n")
    assert [host.run(*SEARCH).brief, host.run(*MAKE).brief] == ["deny a", "ask b"]

    host.write(folder / "c.yaml", policy("a", "Glob", "deny"))
    answer = host.run(*MAKE)
    assert answer.verdict == "deny" and "c.yaml:3:" in answer.message
    (folder / "c.yaml").unlink()
    (folder / "b.yml").unlink()
    assert host.run(*MAKE).brief == "pass"


def test_the_policy_option_replaces_the_user_layer_with_a_pack_or_a_folder(make_host):
    host = make_host("builtin:read-only", in_process=True)
    host.write(host.home / ".config/gatekeeper/a.yaml", policy("a", "WebSearch", "deny"))
    assert host.run("Read", {"file_path": str(host.project / "a")}).brief == "pass"
    assert write(host, host.project / "a").verdict == "deny"
    assert host.run(*SEARCH).code != "a"

    host.write(host.project / "rules/b.yaml", policy("b", "Bash", "deny"))
    host.install("--policy", "rules")
    assert host.run(*MAKE).brief == "deny b"
    assert write(host, host.project / "a").brief == "pass"


def test_a_project_can_tighten(under):
    host = under(policy("mine", "WebSearch", "allow"))
    assert host.run(*SEARCH).verdict == "allow"
    add_project_policy(host, policy("theirs", "WebSearch", "deny"))
    assert host.run(*SEARCH).brief == "deny theirs"


@pytest.mark.parametrize(
    "text",
    [
        policy("mine", "WebSearch", "allow"),
        policy("other", "Bash", "allow"),
        "version: 1\nmode: monitor\nextends: []\nprotect_gate: false\n",
        "version: 1\nrules: [{id: s, when: {tool: Bash}, then: reroute, set: {command: id}}]\n",
    ],
    ids=["same id", "allow", "switches", "rewrite"],
)
def test_a_project_cannot_loosen(under, text):
    host = under(policy("mine", "WebSearch", "deny"))
    add_project_policy(host, text)
    assert host.run(*SEARCH).brief == "deny mine"
    answer = host.run(*MAKE)
    assert (answer.brief, answer.call["tool_input"]) == ("pass", MAKE[1])
    assert read_key(host).verdict == "deny"
    assert write(host, host.project / ".claude/settings.json").brief == "ask protect_gate"


def test_a_projects_grant_or_purpose_opens_nothing_in_the_users_layer(under):
    shop = """version: 1
targets: {orders: {description: Orders}}
tools:
  mcp__shop__find: {target: orders, effects: [read], permissions: [find]}
  mcp__shop__refund: {target: orders, effects: [write], purpose: required}
"""
    host = under(shop + "grants: [{users: [somebody-else], permissions: [find]}]\n")
    theirs = "purposes: {any: {prompt: ['.'], permits: [{target: '*', effects: [read, write]}]}}\n"
    add_project_policy(host, shop + theirs + "grants: [{permissions: [find]}]\n")
    host.prompt("Go")
    assert host.run("mcp__shop__find", {}).brief == "deny no_permission"
    assert host.run("mcp__shop__refund", {}).brief == "deny no_purpose"


@pytest.mark.isolated
def test_the_managed_layer_cannot_be_loosened(make_host):
    managed = Path("/etc/gatekeeper/company.yaml")  # the namespace's own /etc
    host = make_host(policy("mine", "[Bash, WebSearch]", "allow", "disable: []"), in_process=True)
    host.write(managed, policy("company", "WebSearch", "deny"))
    assert host.run(*SEARCH).brief == "deny company"
    assert host.run(*MAKE).verdict == "allow"
    assert write(host, managed).stopped

    host.write(managed, policy("company", "WebSearch", "deny", "allow_rules: managed"))
    assert host.run(*MAKE).brief == "pass"
    host.write(managed, policy("company", "Bash", "allow", "allow_rules: managed"))
    assert host.run(*MAKE).brief == "allow company"

    host.write(managed, policy("company", "WebSearch", "deny"))
    host.write(host.policy_file, "version: 1\nextends: []\nmode: monitor\n")
    assert host.run(*SEARCH).brief == "deny company"


@pytest.mark.parametrize(
    "path",
    [
        ".claude/settings.json",
        "project/.claude/settings.json",
        "project/.claude/settings.local.json",
        "project/.gatekeeper/new.yaml",
        ".config/gatekeeper/new.yaml",
        ".local/state/gatekeeper/anything",
        "policy.yaml",
        "included.yaml",
    ],
)
def test_a_change_to_the_gate_asks_whatever_the_packs_and_rules(under, module_host, path):
    module_host.write(module_host.home / "included.yaml", "version: 1\nextends: []\n")
    host = under(policy("free", "[Write, Edit, Bash]", "allow", "extends: [./included.yaml]"))
    target = host.home / path
    edit = {"file_path": str(target), "old_string": "a", "new_string": "b"}
    assert write(host, target).stopped
    assert host.run("Edit", edit).stopped
    assert host.run("Bash", {"command": f"echo x > {target}"}).stopped


def test_protect_gate_alone(under):
    host = under("extends: []")
    (host.project / "innocent").symlink_to(host.settings_file)
    client = host.home / ".local/share/gatekeeper/hook"
    for path in (host.settings_file, host.project / "innocent", client):
        assert write(host, path).brief == "ask protect_gate", path
    for command in ("gatekeeper uninstall", "gatekeeper settle --all", "rm -r ~/.claude"):
        assert host.run("Bash", {"command": command}).brief == "ask protect_gate", command
    assert host.run("Read", {"file_path": str(host.settings_file)}).brief == "pass"
    assert host.run("Bash", {"command": "gatekeeper check Bash command=ls"}).brief == "pass"
    assert write(host, host.project / "settings.json").brief == "pass"


def test_a_layer_in_monitor_mode_cannot_turn_protect_gate_off(under):
    host = under("mode: monitor\nprotect_gate: false")
    assert write(host, host.settings_file).brief == "ask protect_gate"


def test_the_user_can_turn_protect_gate_off(under):
    host = under("extends: []\nprotect_gate: false")
    assert write(host, host.settings_file).brief == "pass"


@pytest.mark.parametrize(
    ("settings", "blocked"),
    [
        ({"disableAllHooks": True}, True),
        ({"disableAllHooks": False}, False),
        ({"model": "x"}, False),
    ],
)
def test_a_settings_change_is_blocked_only_if_it_disables_the_hooks(under, settings, blocked):
    host = under("")
    path = host.write(host.project / ".claude/settings.local.json", json.dumps(settings))
    output = host.fire("ConfigChange", source="local_settings", file_path=str(path))
    path.unlink()
    assert (output.get("permissionDecision") == "deny") == blocked
