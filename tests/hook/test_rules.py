"""Rules: each condition, each verdict, and the reroutes to a tool and to other arguments."""

from itertools import permutations

import pytest

SHOP = """
extends: []
targets: {orders: {description: Orders}}
tools:
  mcp__shop__find:
    description: Look up one order.
    target: orders
    effects: [read]
    arguments: {properties: {limit: {type: integer}}}
purposes:
  look-up: {prompt: [look up], permits: [{target: orders, effects: [read]}]}
rules:
"""
FIND = "mcp__shop__find"


def rule(name, when, then="deny", more=""):
    return f"  - {{id: {name}, when: {when}, then: {then}, message: Said by {name}., {more}}}\n"


def bash(command, **more):
    return "Bash", {"command": command, **more}


def fetch(url):
    return "WebFetch", {"url": url, "prompt": "Read it"}


def read(path):
    return "Read", {"file_path": path}


# A condition, a call that it matches, and a near miss.
CONDITIONS = {
    "tool": ("{tool: WebSearch}", ("WebSearch", {"query": "q"}), bash("ls")),
    "tool glob": ("{tool: 'mcp__shop__*'}", (FIND, {}), ("mcp__shopping__find", {})),
    "target": ("{target: orders}", (FIND, {}), bash("ls")),
    "effect": ("{effect: [write, delete]}", bash("rm a"), bash("cat a")),
    "home": ("{path: '~/notes/**'}", read("{home}/notes/a/b"), read("{home}/notes2/b")),
    "project": ("{path: '{project}/*.db'}", read("{project}/a.db"), read("{project}/x/a.db")),
    "tmp": ("{path: '{tmp}/*.lock'}", read("{tmp}/a.lock"), read("{project}/a.lock")),
    "dot files": ("{path: '{project}/**'}", read("{project}/.a/.b"), read("{home}/.a/.b")),
    "host": ("{host: '*.corp.example'}", fetch("https://A.corp.example/"), fetch("https://xcorp.example/")),
    "command": ("{command: git push}", bash("git -C sub push origin"), bash("git log push")),
    "flags": ("{command: rm, flags: [--force, -f]}", bash("rm -rf a"), bash("rm -r a")),
    "args": ("{args: {a.b: [1, 2]}}", (FIND, {"a": {"b": 2}}), (FIND, {"a": {"b": 3}})),
    "args, one element": ("{args: {to: x}}", (FIND, {"to": ["y", "x"]}), (FIND, {"to": ["y"]})),
    "args, schema": ("{args: {n: {type: integer, minimum: 5}}}", (FIND, {"n": 5}), (FIND, {})),
    "args, whole list": (
        "{args: {to: {type: array, minItems: 2}}}",
        (FIND, {"to": [1, 2]}),
        (FIND, {"to": [1]}),
    ),
    "reason": ("{reason: 'work ?around'}", bash("ls", description="a workaround"), bash("ls")),
    "either": ("[{command: mv}, {command: rm}]", bash("rm a"), bash("cat a")),
    "declared": ("{declared: true}", (FIND, {}), bash("ls")),
    "contract": ("{contract: false}", ("mcp__clock__now", {}), bash("ls")),
    "one act": ("{effect: delete, path: '**/a'}", bash("cat b; rm a"), bash("cat a; rm b")),
}  # fmt: skip


@pytest.mark.parametrize(("when", "hit", "miss"), CONDITIONS.values(), ids=CONDITIONS)
def test_conditions(under, when, hit, miss):
    host = under(SHOP + rule("r", when))

    def judge(tool, args):
        if path := args.get("file_path"):
            args = {"file_path": path.format(home=host.home, project=host.project, tmp=host.tmp)}
        return host.run(tool, args)

    answer = judge(*hit)
    assert answer.brief == "deny r"
    assert "Said by r." in answer.message
    assert judge(*miss).brief == "pass"


def test_the_conditions_agent_and_purpose(under):
    rules = rule("a", "{agent: Explore}") + rule("p", "{purpose: look-up, tool: Bash}")
    host = under(SHOP + rules)
    assert host.run(*bash("ls")).brief == "pass"
    assert host.run(*bash("ls"), agent="Plan").brief == "pass"
    assert host.run(*bash("ls"), agent="Explore").brief == "deny a"
    host.prompt("Look up my order")
    assert host.run(*bash("ls")).brief == "deny p"


def test_one_rule_covers_every_spelling_of_an_act(under):
    host = under(SHOP + rule("r", "{effect: read, path: '**/plan.txt'}"))
    plan = host.write(host.project / "plan.txt", "")
    (host.project / "link").symlink_to(plan)
    for call in (
        read(str(plan)),
        read(str(host.project / "link")),
        ("Grep", {"pattern": "x", "path": "plan.txt", "output_mode": "content"}),
        bash("cat plan.txt"),
        bash("grep x ./link"),
        ("Monitor", {"command": "tail -f plan.txt", "description": "Watch", "timeout_ms": 1}),
    ):
        assert host.run(*call).brief == "deny r", call


def test_unless_spares_only_its_own_act(under):
    host = under(SHOP + rule("r", "{path: '**/keys/*'}", more="unless: {path: '**/*.pub'}"))
    assert host.run(*bash("cat keys/a.pub")).brief == "pass"
    assert host.run(*bash("cat keys/a.pub keys/a")).brief == "deny r"


def test_to_allow_every_act_and_every_element_must_be_allowed(under):
    rules = rule("make", "{command: make}", "allow") + rule("cat", "{command: cat}", "allow")
    host = under(SHOP + rules + rule("team", "{args: {to: team}}", "allow"))
    assert host.run(*bash("make test")).verdict == "allow"
    assert host.run(*bash("make test && cat log")).verdict == "allow"
    assert host.run(*bash("make test && rm log")).verdict == "pass"
    assert host.run(FIND, {"to": ["team"]}).verdict == "allow"
    assert host.run(FIND, {"to": ["team", "world"]}).verdict == "pass"


def test_an_allow_rule_does_not_lift_a_contract(under):
    host = under(SHOP + rule("r", "{target: orders}", "allow"))
    assert host.run(FIND, {"limit": "all"}).brief == "deny bad_arguments"


PRECEDENCE = [("deny", ""), ("reroute", f"to: {FIND}"), ("ask", ""), ("allow", "")]


@pytest.mark.parametrize("strictest", range(len(PRECEDENCE)))
def test_the_strictest_verdict_wins_in_any_order(under, strictest):
    rules = [rule(f"r-{v}", "{tool: Bash}", v, more) for v, more in PRECEDENCE[strictest:]]
    verdict = PRECEDENCE[strictest][0]
    for order in list(permutations(rules))[::5]:
        assert under(SHOP + "".join(order)).run(*bash("ls")).brief == f"{verdict} r-{verdict}"


def test_a_reroute_to_a_tool_is_a_denial_that_names_it(under):
    host = under(SHOP + rule("r", "{command: psql}", "reroute", f"to: {FIND}"))
    answer = host.run(*bash("psql shop"))
    assert (answer.decision, answer.brief) == ("deny", "reroute r")
    assert FIND in answer.message and "Look up one order." in answer.message


CAP = rule("cap", "{args: {limit: {type: integer, minimum: 11}}}", "reroute", "set: {limit: 10}")


def test_a_rewrite_keeps_the_other_arguments_grants_nothing_and_tells_the_model(under):
    answer = under(SHOP + CAP).run(FIND, {"limit": 99, "q": "x", "_reason": "All orders"})
    assert (answer.decision, answer.call["tool_input"]) == ("pass", {"limit": 10, "q": "x"})
    assert "[cap]" in answer.context and "limit" in answer.context


def test_a_denial_of_the_original_survives_a_rewrite(under):
    host = under(SHOP + CAP + rule("huge", "{args: {limit: 999}}"))
    assert host.run(FIND, {"limit": 999}).brief == "deny huge"


@pytest.mark.parametrize("verdict", ["deny", "ask", "allow"])
def test_the_verdict_is_that_of_the_rewritten_call(under, verdict):
    host = under(SHOP + CAP + rule("ten", "{args: {limit: 10}}", verdict))
    answer = host.run(FIND, {"limit": 99})
    assert answer.brief == f"{verdict} ten"
    assert verdict == "deny" or answer.call["tool_input"] == {"limit": 10}


def test_a_rewrite_is_held_against_the_contract(under):
    host = under(SHOP + rule("r", "{tool: mcp__shop__find}", "reroute", "set: {limit: all}"))
    assert host.run(FIND, {"limit": 1}).brief == "deny bad_arguments"


def test_a_skills_inline_command_is_judged_as_bash(under):
    host = under(SHOP + rule("no-rm", "{command: rm}") + rule("mv", "{command: mv}", "ask"))

    def inline(command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
        return host.fire("PreSkillShellCommand", **call, command_name="s", invoked_by="claude")

    assert inline("git status") == {}
    assert inline("rm a")["permissionDecision"] == "deny"
    assert "[no-rm]" in inline("rm a")["permissionDecisionReason"]
    assert inline("mv a b")["permissionDecision"] in ("ask", "deny")  # both stop it there


def test_the_policy_s_own_rule_gives_the_code_and_every_question_is_shown(make_host):
    host = make_host(
        "rules:\n"
        "  - {id: zz-keys, when: {path: '~/.ssh/**'}, then: deny}\n"
        "  - {id: zz-git, when: {command: git}, then: ask}\n",
        in_process=True,
    )
    assert host.before("Read", {"file_path": f"{host.home}/.ssh/id_rsa"}).code == "zz-keys"
    answer = host.before("Bash", {"command": "git reset --hard"})
    assert answer.code == "zz-git" and "Also [uncommitted-work]" in answer.message
    settings = {"file_path": f"{host.home}/.claude/settings.json", "content": "{}"}
    assert host.before("Write", settings).code == "protect_gate"


@pytest.mark.parametrize("pattern", ["/{home}/real/**", "{home}/./real/**", "~/link/**"])
def test_a_folder_is_guarded_however_the_rule_spells_it(under, module_host, pattern):
    home = module_host.home
    file = module_host.write(home / "real/a.txt", "")
    if not (home / "link").exists():
        (home / "link").symlink_to(file.parent)
    host = under(SHOP + rule("here", f"{{path: '{pattern.format(home=home)}'}}"))
    assert host.before(*read(str(file))).brief == "deny here"
