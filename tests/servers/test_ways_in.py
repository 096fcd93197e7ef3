"""One target by several ways in: a server's other names, SQL, and command lines."""

import json

import pytest

LOOK_ONLY = """
extends: [builtin:github, builtin:postgres]
rules:
  - {id: look-only, when: {target: [github, postgres], effect: write}, then: deny}
"""
DATABASE = """
servers: {db: {names: [ware.house, "db-*"]}}
targets: {rows: {}}
tools:
  mcp__db__run: {target: rows, sql: query, budget: {calls: 2}}
"""


def shell(talk, command):
    return talk.before("Bash", {"command": command})


def effects(decision, target):
    return {act.effect for act in decision.detail.acts if act.target == target}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT 'delete' -- drop", "read"),
        ("UPDATE a SET b = 1 WHERE c = 2", "write"),
        ("SELECT 1; DELETE FROM a WHERE c = 2", "read write delete"),
        ("DROP TABLE a", "write delete destroy"),
        ("not sql", "write delete destroy unknown"),
        ({"text": "SELECT 1"}, "write delete destroy unknown"),
        (None, "write delete destroy unknown"),
    ],
)
def test_sql_gives_a_call_its_effects(start, query, expected):
    decision = start(DATABASE).before("mcp__db__run", {"query": query})
    assert effects(decision, "rows") == set(expected.split())


def test_only_sql_that_changes_something_is_held(start):
    talk = start(DATABASE.replace("calls: 2", "calls: 9"))
    talk.lost(talk.before("mcp__db__run", {"query": "SELECT 1"}))
    talk.lost(insert := talk.before("mcp__db__run", {"query": "INSERT INTO a VALUES (1)"}))
    assert insert.verdict == "pass"
    assert talk.before("mcp__db__run", {"query": "SELECT 1"}).code == "outcome_unknown"


def test_a_servers_names_share_its_budget_and_its_rules(start):
    talk = start(DATABASE + "rules: [{id: quiet, when: {tool: mcp__db__*}, then: allow}]")
    names = ["ware_house", "plugin_a_db-eu", "db-us", "dbx"]
    calls = [talk.before(f"mcp__{name}__run", {"query": f"SELECT '{name}'"}) for name in names]
    assert [each.code for each in calls] == ["quiet", None, "budget_spent", None]


def test_the_model_is_told_the_other_names_of_a_tool_that_fits(start):
    talk = start(DATABASE + "purposes: {default: {permits: [{target: rows, effects: [read]}]}}")
    assert "`db` may be called `ware_house` or `db-*`" in talk.prompt("Go")


def test_a_listed_name_counts_as_declared(start):
    talk = start(DATABASE + "undeclared_tools: deny")
    assert talk.before("mcp__db-eu__run", {"query": "SELECT 1"}).verdict == "pass"
    assert talk.before("mcp__db-eu__other", {}).verdict == "deny"


@pytest.mark.parametrize(
    "command",
    [
        "gh pr checkout 7",
        "gh pr diff 7 > change.diff",
        "gh config set editor vim",
        "gh project item-list 1",
        "gh api graphql -F owner=a -f query='query($owner: String!) { a }'",
        "gh api search/issues --method GET -f q=a",
        "psql -o out.txt -c 'SELECT 1'",
    ],
)
def test_a_command_that_changes_only_this_machine_reads_its_target(start, command):
    assert shell(start(LOOK_ONLY), command).verdict == "pass"


@pytest.mark.parametrize(
    "command",
    [
        "sh -c 'cd /tmp && g\"\"h -R a/b pr merge status'",
        "gh api graphql -f query='mutation { a }'",
        'gh api graphql -f query="$QUERY"',
        "gh api repos/a/b/issues -f title='-X GET'",
        "gh repo delete a/b",
        "docker exec db psql -c 'INSERT INTO a VALUES (1)'",
        'psql -c "$SQL"',
        "dropdb shop",
    ],
)
def test_a_command_that_may_change_its_target_is_a_write_there(start, command):
    assert shell(start(LOOK_ONLY), command).code == "look-only"


def test_an_in_house_program_reaches_a_target_by_subcommand(start):
    talk = start("""
targets: {staging: {}, production: {}}
programs:
  shipit:
    target: staging
    commands: {status: read, deploy: "fetch, write", promote: {does: write, target: production}}
  opaque: {target: staging}
""")
    assert effects(shell(talk, "shipit status"), "staging") == {"read"}
    assert effects(shell(talk, "shipit deploy"), "staging") == {"read", "write"}
    promotion = shell(talk, "shipit promote")
    assert (effects(promotion, "production"), effects(promotion, "staging")) == ({"write"}, set())
    opaque = shell(talk, "opaque run")
    assert "destroy" in effects(opaque, "staging") and opaque.verdict == "pass"


def test_one_purpose_and_its_budget_cover_both_ways_in(start):
    talk = start("""
extends: [builtin:github]
purposes: {default: {permits: [{target: github, effects: [read]}], budget: {calls: 2}}}
""")
    assert shell(talk, "gh issue close 7").code == "side_effect"
    for call in (shell(talk, "gh issue list"), talk.before("mcp__github__get_me", {})):
        assert call.verdict == "pass"
        talk.returned(call, "[1]")
    assert shell(talk, "gh pr list").code == "budget_spent"
    assert shell(talk, "touch a").verdict == "pass"


def test_a_permit_that_checks_results_admits_no_command(start):
    talk = start("""
extends: [builtin:postgres]
purposes: {default: {permits: [{target: postgres, effects: [read], results: {tenant: a}}]}}
""")
    assert talk.before("mcp__postgres__execute_sql", {"sql": "SELECT 1"}).verdict == "pass"
    assert "mcp__postgres__" in shell(talk, "psql -c 'SELECT 1'").message


@pytest.mark.parametrize(
    ("when", "allowed"),
    [
        ("{target: github, effect: read}", ["gh pr view 7"]),
        ("{command: gh pr}", ["gh pr view 7", "gh pr close 7", "gh pr checkout 7"]),
        ("{effect: [read, write]}", []),
    ],
)
def test_an_allow_rule_may_name_the_command_or_its_target(start, when, allowed):
    talk = start(f"extends: [builtin:github]\nrules: [{{id: a, when: {when}, then: allow}}]")
    commands = ["gh pr view 7", "gh pr close 7", "gh pr checkout 7", "gh pr view 7; make"]
    assert [each for each in commands if shell(talk, each).verdict == "allow"] == allowed


def test_other_commands_stay_free_of_the_ledger(start):
    talk = start(LOOK_ONLY)
    assert not shell(talk, "git status && echo gh").detail.awaits_end
    routed = shell(talk, "gh pr view 7")
    assert routed.detail.awaits_end
    assert talk.returned(routed, "Done").detail.details.state == "returned"


def test_doctor_lists_uncovered_servers_with_the_pack_that_fits(make_host):
    host = make_host("extends: [builtin:postgres]\n")
    own = {
        "postgresql": {"command": "serve"},
        "browser": {"command": "npx", "args": ["@playwright/mcp@latest"]},
        "shop": {"command": "serve"},
    }
    host.write(host.project / ".mcp.json", json.dumps({"mcpServers": own}))
    plugin, hub = host.home / "plugin", {"type": "http", "url": "https://api.githubcopilot.com/mcp"}
    host.write(plugin / ".mcp.json", json.dumps({"hub": hub}))
    inline = {"mcpServers": {"postgres": {"command": "serve"}}}
    host.write(plugin / ".claude-plugin/plugin.json", json.dumps(inline))
    installed = {"plugins": {name: [{"installPath": str(plugin)}] for name in ("on@m", "off@m")}}
    host.write(host.home / ".claude/plugins/installed_plugins.json", json.dumps(installed))
    enabled = {"enabledPlugins": {"on@m": True, "off@m": False}}
    host.write(host.project / ".claude/settings.local.json", json.dumps(enabled))
    findings = json.loads(host.cli("doctor", "--json").stdout)["findings"]
    bare = {
        f["text"].split("`")[1]: f["repair"] for f in findings if f["code"] == "server_uncovered"
    }
    assert list(bare) == ["browser", "shop", "plugin:on:hub"]
    assert "builtin:playwright" in bare["browser"] and "builtin:github" in bare["plugin:on:hub"]
    assert "builtin:" not in bare["shop"]
