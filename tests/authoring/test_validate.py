"""Each finding of `validate`, caused by the smallest policy that has it."""

import re

import pytest
from support import EXAMPLES, ROOT

from gatekeeper.authoring.regex_lint import runs_away
from gatekeeper.policy import layers
from gatekeeper.policy.sources import pack_files

SHOP = """\
targets: {shop: {}, mail: {}}
tools:
  mcp__shop__refund:
    target: shop
    effects: [write, log]
    arguments: {properties: {order: {}}, additionalProperties: false}
"""


def rule(when, then="deny", more=""):
    return f"rules:\n  - {{id: r, when: {when}, then: {then}{more and ', ' + more}}}\n"


def tool(name, more="", target="shop", effects="[read]"):
    return f"  {name}: {{target: {target}, effects: {effects}{more and ', ' + more}}}\n"


def permit(text):
    return f"purposes: {{p: {{permits: [{text}]}}}}\n"


def purpose(text):
    return SHOP + f"purposes: {{p: {{{text}, permits: [{{target: shop, effects: [write, log]}}]}}}}"


def order_is(value):
    permits = f"[{{target: shop, effects: [write, log], arguments: {{order: {value}}}}}]"
    return SHOP + f"purposes: {{p: {{slots: {{order: '(\\d+)'}}, permits: {permits}}}}}"


BLOCK = "rules:\n  - id: r\n    then: deny\n    when:\n      "
LINES = "arguments: {properties: {lines: {items: {properties: {payee: {}}}}}}"
STATUS = "    status: {{tool: mcp__shop__get, applied: {{done: true}}, arguments: {}}}\n" + tool(
    "mcp__shop__get", "arguments: {properties: {number: {}}}"
).replace("{", "{{").replace("}", "}}")

ERRORS = [
    ("invalid", BLOCK + "tool: Read\n    path: /a", "belongs under `when`"),
    ("invalid", BLOCK + "tool: Read\n      message: No.", "further out"),
    ("invalid", BLOCK + "tools: Read", "`tool`?"),
    ("invalid", "tools:\nmcp__a__b: {}", "under `tools`, indent"),
    ("invalid", "targets:\n  shop:\n  description: Orders.", "beside `shop`"),
    ("invalid", "targets: [shop, mail]", "no `-`"),
    ("invalid", "budget: 5", "its keys: calls"),
    ("invalid", "rules:\n\t- id: r", "not tabs"),
    ("invalid", BLOCK + "path: {project}/a", "quote a path"),
    ("invalid", rule("{path: {project}/a}"), "quote a path"),
    ("invalid", BLOCK + "path: ~", "quote it"),
    ("invalid", BLOCK + "path: config\\prod", "put / between"),
    ("invalid", BLOCK + "effect: write, delete", "[write, delete]"),
    ("invalid", rule("{tool:Bash}"), "space after the colon"),
    ("invalid", "version: 1\nmode:monitor\nrules: []", "a colon and a space"),
    ("invalid", "version:\xa01\n\n# Later\nmode: enforce", "no-break space"),
    ("invalid", rule("{command: 'git (push|pull)'}"), "list several"),
    ("invalid", rule("{args: {url: {regex: a}}}"), "pattern"),
    ("invalid", "extends: coding", "`builtin:coding`?"),
    (
        "invalid",
        SHOP + permit("{target: shop, effects: [log], tools: refund}"),
        "mcp__shop__refund",
    ),
    ("invalid", "mdoe: monitor", "`mode`?"),
    ("invalid", rule("{target: locl}"), "`local`?"),
    ("invalid", rule("{tool: WebFecth}"), "`WebFetch`?"),
    ("invalid", rule("{tool: Bash, args: {comand: x}}"), "`command`?"),
    ("invalid", SHOP + tool("mcp__shop__a", "arguments: {requierd: [a]}"), "`required`?"),
    ("invalid", "mode: enforce\nmode: monitor", "duplicate key"),
    ("invalid", rule("{reason: '('}"), "bad regex"),
    ("invalid", "extends: [p.yaml]", "cycle"),
    ("invalid", "version: 2\nnovelty: 1", "upgrade"),
    ("invalid", 'version: "2"', "upgrade"),
    ("invalid", "version:\xa01\nmode: enforce", "no-break space"),
    ("invalid", "```yaml\nversion: 1\n```", "remove ```"),
    ("invalid", "mode: \uff4d\uff4f\uff4e\uff49\uff54\uff4f\uff52", "`monitor`?"),
    ("invalid", "mode:", "give the key a value"),
    ("invalid", "rules: [", "not valid YAML"),
    ("invalid", rule("{tool: Read}", more="examples: {no_match: [{call: Raed}]}"), "`Read`?"),
    ("runaway_regex", rule("{reason: '(a+)+$'}"), "time limit"),
    ("runaway_regex", SHOP + tool("mcp__shop__a", "arguments: {pattern: '(a*)*b'}"), "a+ for"),
    (
        "failing_example",
        rule("{command: rm}", more="examples: {match: [{call: Bash, args: {command: ls}}]}"),
        "does not match",
    ),
    (
        "failing_example",
        rule("{command: ls}", more="examples: {no_match: [{call: Bash, args: {command: ls}}]}"),
        "the rule matches",
    ),
]
WARNINGS = [
    ("wrong_notation", rule("{tool: Bash, args: {command: '*rm -rf*'}}"), "{pattern:"),
    ("wrong_notation", rule("{tool: WebFetch, args: {url: '^http:'}}"), "{pattern:"),
    ("wrong_notation", rule("{args: {to: '*@a.example'}}"), "{pattern:"),
    ("wrong_notation", rule("{args: {amount: '> 100'}}"), "minimum"),
    ("wrong_notation", rule("{args: {state: \u201cpaid\u201d}}"), "curly"),
    ("wrong_notation", rule("{args: {'lines[*].sku': a}}"), "dotted path"),
    ("wrong_notation", SHOP + "    returns: {items: $.orders}", "dotted path"),
    ("wrong_notation", SHOP + tool("mcp__a__b", "destinations: {'to[].a': email}"), "dotted path"),
    ("wrong_notation", order_is("'${order}'"), "$name"),
    ("wrong_notation", order_is("'{{ order }}'"), "$name"),
    ("wrong_notation", order_is("order"), "$order"),
    ("wrong_notation", purpose("prompt: 'refund*order'"), "write .*"),
    ("wrong_notation", purpose("prompt: /refund/i"), "slashes"),
    ("wrong_notation", purpose(r"slots: {order: '(\\d+)'}"), "one backslash"),
    ("look_alike_letter", rule("{path: \u201c/etc/**\u201d}"), "QUOTATION MARK"),
    ("unknown_tool", SHOP + rule("{tool: refund}"), "`mcp__shop__refund`?"),
    ("unknown_tool", BLOCK + "tool: Edit, Write", "[Edit, Write]"),
    ("unknown_argument", SHOP + STATUS.format("{numbr: $order}"), "`number`?"),
    ("unknown_argument", SHOP + STATUS.format("{number: $oder}"), "`order`?"),
    (
        "unknown_argument",
        SHOP + tool("mcp__a__b", LINES + ", destinations: {lines.paye: account}"),
        "`payee`?",
    ),
    (
        "unknown_argument",
        SHOP
        + tool(
            "mcp__a__b", "arguments: {x-listed: a, properties: {to: {}}}, destinations: {cc: email}"
        ),
        "no `cc`",
    ),
    ("never_fires", rule("{tool: Read, effect: write}"), "effects of Read: read"),
    ("never_fires", rule("{tool: Read, command: cat}"), "for shell commands"),
    ("never_fires", rule("{tool: WebFetch, path: /a}"), "no path"),
    ("never_fires", rule("{tool: Edit, host: a.example}"), "no host"),
    ("never_fires", rule("{tool: mcp__a__b, effect: write}"), "no contract"),
    ("never_fires", SHOP + rule("{target: shop, path: /a}"), "needs `paths`"),
    ("never_fires", SHOP + rule("{target: mail}"), "no act has this `target`"),
    ("never_fires", rule("{command: /usr/bin/git push}"), "no folder"),
    ("never_fires", rule("{command: xargs}"), "no wrapper"),
    ("reason_grants", rule("{command: make, reason: urgent}", "allow"), "own wording"),
    ("reason_grants", rule("{command: make}", more="unless: {reason: urgent}"), "own wording"),
    ("never_fires", rule("{command: git push}", more="unless: {command: git}"), "exempts all"),
    (
        "shadowed_rule",
        rule("{path: /a/b}", "allow") + "  - {id: s, when: {path: /a/**}, then: ask}",
        "`s`",
    ),
    ("unknown_tool", rule("{tool: 'Web*Fecth'}"), "WebFetch"),
    ("unknown_tool", rule("{tool: 'Edit|Write'}"), "not a regex"),
    ("unknown_tool", rule("{tool: 'Bash(git:*)'}"), "name alone"),
    ("unknown_tool", rule("{tool: mcp__shop}"), "mcp__shop__*"),
    ("unknown_tool", rule("{tool: mcp__my.shop__a}"), "becomes `_`"),
    ("unknown_tool", SHOP + rule("{tool: mcp__shop__refnd}"), "mcp__shop__refund"),
    ("unknown_tool", SHOP + rule("{tool: 'mcp__shopp__*'}"), "server `shop`"),
    ("unknown_tool", SHOP + rule("{tool: 'mcp__shop__refnd*'}"), "no contract on that server"),
    ("unknown_argument", SHOP + rule("{tool: mcp__shop__refund, args: {oder: 1}}"), "`order`?"),
    ("unknown_argument", SHOP + "    scope: [id]", "no `id`"),
    ("no_fitting_tool", SHOP + permit("{target: shop, effects: [write]}"), "also has: log"),
    ("no_fitting_tool", SHOP + permit("{target: mail, effects: [read]}"), "no contract has"),
    ("ungoverned_target", SHOP + permit("{target: web, effects: [fetch]}"), "`governs`"),
    ("no_purposes", SHOP + "    purpose: required", "always refused"),
    ("unheld_permission", SHOP + "    permissions: [refunds]", "`refunds`"),
    ("unheld_permission", SHOP + "    cases: [{args: {order: 1}, permissions: [b]}]", "`b`"),
    ("look_alike_tools", SHOP + tool("mcp__shop__refund_preview"), "not_for"),
    (
        "look_alike_tools",
        SHOP + tool("mcp__shop__get_doc") + tool("mcp__shop__get_documents"),
        "not_for",
    ),
    (
        "look_alike_tools",
        SHOP + tool("mcp__a__search_orders") + tool("mcp__a__search_mail", target="mail"),
        "not_for",
    ),
    ("look_alike_letter", "targets: {sh\u043ep: {}}", "CYRILLIC"),
    ("look_alike_letter", rule("{agent: Ex\u200bplore}"), "ZERO WIDTH"),
    ("look_alike_letter", rule("{path: /\uff45tc/**}"), "FULLWIDTH"),
]
SOUND = [
    rule("{args: {scope: '*', pattern: {const: '*.js'}, range: ^1.2.0, sum: 2*3, $filter: a}}"),
    rule("{path: '/a/\\[id\\]/**'}"),
    order_is("$order"),
    purpose(r"prompt: ['refunds* ', 'refund.*order', '\w*ing', /admin/, 'C:\\windows']"),
    SHOP + STATUS.format("{number: $order}"),
    SHOP + tool("mcp__a__b", LINES + ", scope: [lines.payee, lines.0.payee, lines.other]"),
    SHOP + "    returns: {vouched: {.: name}}",
    rule("{tool: Bash, effect: write, path: /etc/**}"),
    rule("{tool: [Read, Write], effect: write}"),
    rule("{tool: 'mcp__*__delete_*'}"),
    rule("{tool: mcp__any__thing, args: {a: 1}}"),
    rule("{command: [sudo, env, git push, terraform apply, in-house sync]}"),
    rule("{command: git}", more="unless: {command: git status}"),
    rule("{path: /a/**}", "allow") + "  - {id: s, when: {path: /a/b}, then: deny}",
    rule("{path: /資料/第３版/**}"),
    "targets: {документы: {words: [café]}}",
    SHOP + "    paths: [order]\n" + rule("{target: shop, path: /a}"),
    SHOP + tool("mcp__shop__refund_preview", "not_for: Refunding."),
    SHOP + tool("mcp__shop__get_order") + tool("mcp__shop__get_mail", target="mail"),
    SHOP + permit("{target: shop, effects: [write, log]}"),
    SHOP + tool("mcp__shop__get_v1") + tool("mcp__shop__get_v12"),
    SHOP + permit(""),
]


@pytest.mark.parametrize(("code", "policy", "said"), ERRORS + WARNINGS)
def test_a_finding(desk, code, policy, said):
    (problem,) = desk.problems(policy)
    is_error = (code, policy, said) in ERRORS
    assert (problem["code"], problem["level"]) == (code, "error" if is_error else "warning")
    assert said in f"{problem['message']} {problem['hint']}"
    assert desk.run("validate", "--policy", "p.yaml").exit_code == (2 if is_error else 0)


@pytest.mark.parametrize("policy", SOUND)
def test_a_near_miss_is_no_finding(desk, policy):
    assert desk.problems(policy) == []


@pytest.mark.parametrize(
    "policy",
    [
        rule("{tool: Read}", "allow"),
        rule("{tool: Bash}", "reroute", "set: {timeout: 1}"),
        rule("{tool: WebFetch}", "reroute", "action: web-markdown"),
        "protect_gate: false",
        "allow_rules: managed",
    ],
)
def test_what_a_project_may_not_say_is_reported(desk, policy):
    assert [each["code"] for each in desk.problems(policy, ".gatekeeper/p.yaml")] == ["ignored"]
    assert desk.problems(policy, "elsewhere.yaml") == []


def test_an_allow_rule_that_the_managed_layer_voids_is_reported(desk, monkeypatch):
    managed = desk.write("managed/p.yaml", "allow_rules: managed").parent
    monkeypatch.setattr(layers, "MANAGED_FOLDER", str(managed))
    desk.write(desk.config / "p.yaml", rule("{tool: Read}", "allow"))
    assert [each["code"] for each in desk.json("validate")["problems"]] == ["ignored"]


def test_one_run_reports_every_problem_and_none_that_follows_from_another(desk):
    problems = desk.problems("""
        tools:
          mcp__a__b: {target: local, efects: [write]}
        rules:
          - {id: a, when: {tool: Read, effect: write}, then: deny}
          - {id: b, when: {tool: mcp__a__b, effect: write}, then: deny}
          - {id: c, when: {reason: '(a+)+$'}, then: dney}
          - {id: d, when: {tool: Glob}, then: ask, examples: {no_match: [{call: Glob}]}}
        """)
    assert [(each["line"], each["code"]) for each in problems] == [
        (2, "invalid"),
        (4, "never_fires"),
        (6, "runaway_regex"),
        (6, "invalid"),
        (7, "failing_example"),
    ]


def test_a_problem_is_shown_with_its_place_line_and_hint(desk):
    assert desk.run("validate", desk.write("p.yaml", "version: 1\nmode: moniter\n")).stdout == (
        "p.yaml:2:7: error: unknown value `moniter`\n"
        "     2 | mode: moniter\n"
        "       |       ^\n"
        "  hint: did you mean `monitor`?\n"
        "1 error, 0 warnings.\n"
    )


def test_a_name_cannot_drive_the_terminal(desk):
    shown = desk.run("validate", desk.write("p.yaml", '"\\e[2J": 1')).output
    assert "\\x1b[2J" in shown and "\x1b" not in shown


def test_strict_fails_on_a_warning(desk):
    desk.write("p.yaml", rule("{tool: Read, effect: write}"))
    assert desk.run("validate", "--strict", "p.yaml").exit_code == 1


def test_a_file_of_a_layer_is_checked_with_its_neighbours(desk):
    desk.write(".gatekeeper/shop.yaml", SHOP)
    assert desk.problems(rule("{target: shop}"), ".gatekeeper/rules.yaml") == []


def test_a_file_that_its_layer_does_not_read_is_reported(desk):
    unread = ["a.YAML", "b.yaml.txt", "more/c.yaml"]
    for name in (*unread, "d.yaml.bak", ".e.yaml", "shared/f.yaml"):
        desk.write(f".gatekeeper/{name}", "version: 1")
    desk.write(".gatekeeper/more/p.tests.yaml", "policy: ..\ntests: []")
    problems = desk.problems("extends: shared", ".gatekeeper/p.yaml")
    found = [(each["code"], each["file"].partition(".gatekeeper/")[2]) for each in problems]
    assert found == [("ignored", name) for name in unread]


def test_a_misnamed_tests_file_is_told_its_name(desk):
    desk.write(".gatekeeper/p.test.yaml", "policy: .\ntests: []")
    (problem,) = desk.json("validate")["problems"]
    assert "must end with .tests.yaml" in problem["hint"]


def test_a_key_without_its_colon_is_reported_on_its_own_line(desk):
    (problem,) = desk.problems("version: 1\nmode:monitor\n\nrules: []")
    assert problem["line"] == 2


def test_a_tests_file_is_checked_with_its_policy(desk):
    desk.write("p.yaml", "mdoe: monitor")
    (problem,) = desk.problems("policy: p.yaml\ntests: []", "p.tests.yaml")
    assert problem["file"].endswith("/p.yaml")


def test_a_missing_file_is_an_error_and_an_empty_folder_a_warning(desk):
    (desk.project / "empty").mkdir()
    found = desk.json("validate", "empty", "missing.yaml")["problems"]
    assert [each["code"] for each in found] == ["no_policy", "invalid"]


@pytest.mark.parametrize("path", [*pack_files(), *map(str, sorted(EXAMPLES.glob("*/*.yaml")))])
def test_what_ships_has_no_warning(desk, path):
    assert desk.json("validate", path)["problems"] == []


def test_the_manual_lists_every_code():
    sources = [*ROOT.glob("gatekeeper/authoring/lint/*.py"), ROOT / "gatekeeper/cli/validate.py"]
    text = "".join(path.read_text() for path in sources)
    codes = set(re.findall(r'(?:warning\(\s*|code=)"(\w+)"', text))
    manual = (ROOT / "docs/authoring.md").read_text()
    assert len(codes) > 15
    assert {code for code in codes if f"`{code}`" not in manual} == set()


@pytest.mark.parametrize(
    "source",
    r"""(a+)+$ ^(\w+\s?)*$ (a|a)*b (a|aa)+$ (.*)*x (x+x+)+y ^([a-z0-9]+[._-]?)+@ ^order:(\d+,?)+;
    (\p{L}+\s*)+$ (.*a){20}$ (a+){2,50}$ (?=(a+)+$) (?<n>a|aa)+\K$ (?i)^x(A+a+)+$
    (foo|foofoo)+$""".split(),  # noqa: SIM905
)
def test_a_runaway_regex_is_caught(source):
    assert runs_away(source)


@pytest.mark.parametrize(
    "source",
    r"""\bv(\d+(?:\.\d+)+) ^[\w.+-]+@[\w-]+(\.[\w-]+)+$ (\d{1,3}\.){3}\d{1,3} ^(?:[0-9a-f]{2})+$
    .*foo.*bar.* "(?:[^"\\]|\\.)*" ^(/[^/]+)+/?$ (?:(?!foo).)*bar (a++)+$ (?>a+)+$ 第(\d+)版
    ^\p{Lu}\p{Ll}+(?:-\p{Lu}\p{Ll}+)*$ ^[a-z0-9]+(?:-[a-z0-9]+)*$ (?:\b\w+\b\s*)+$ (\w+\s*)+
    ^(?:[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]{2,}$ (?:\w+\W+){0,30}?x (\d{20})+$
    \bopen\b.{0,80}\bissue (\d{1,3})+$ (a|b)*.*x (.*,){2}x (['"])(?:(?!\1).)*\1 \(a+\)+$
    [(]a+[)]+$""".split(),  # noqa: SIM905
)
def test_an_ordinary_regex_is_not(source):
    assert not runs_away(source, ignore_case=True)


def test_case_counts_where_the_regex_keeps_it():
    camel = "^(?:[A-Z][a-z]+)+$"
    assert runs_away(camel, ignore_case=True) and not runs_away(camel)
