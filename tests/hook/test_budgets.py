"""Budgets for calls, retries and reselections, wherever they are set."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.host import TIMEOUT, mcp_result

FIND, LIST, REFUND, PEOPLE = (f"mcp__shop__{n}" for n in ("find", "list", "refund", "people"))
LS = ("Bash", {"command": "ls"})
SPENT = "deny budget_spent"
PROMPT = "Look up order 4711"


def shop(top="{}", purpose="{}", tool="{}", more=""):
    return rf"""version: 1
budget: {top}
targets: {{orders: {{description: Orders}}, people: {{description: Customers}}}}
tools:
  {FIND}:
    target: orders
    effects: [read]
    arguments: {{properties: {{n: {{type: integer}}}}}}
    returns: {{items: orders, schema: {{required: [order]}}}}
    failures: {{when: {{ok: false}}, permission: [forbidden]}}
    budget: {tool}
  {LIST}: {{target: orders, effects: [read]}}
  {REFUND}: {{target: orders, effects: [write]}}
  {PEOPLE}: {{target: people, effects: [read]}}
  {more}
purposes:
  look-up:
    prompt: [look up]
    slots: {{order: ['order (\d+)']}}
    governs: [orders]
    permits: [{{target: orders, effects: [read]}}]
    budget: {purpose}
"""


def find(host, number=0, **options):
    options.setdefault("result", {"orders": [{"order": 1}]})
    return host.run(FIND, {"n": number}, **options).brief


@pytest.mark.parametrize(
    ("where", "same_target", "other_target", "shell"),
    [("top", SPENT, SPENT, SPENT), ("purpose", SPENT, "pass", "pass"), ("tool", *["pass"] * 3)],
)
def test_a_calls_budget_refuses_what_it_covers(under, where, same_target, other_target, shell):
    host = under(shop(**{where: "{calls: 2}"}), PROMPT)
    assert [find(host, n) for n in range(3)] == ["pass", "pass", SPENT]
    assert host.run(LIST, {}).brief == same_target
    assert host.run(PEOPLE, {}).brief == other_target
    assert host.run(*LS).brief == shell
    assert host.run("ToolSearch", {"query": "x"}).brief == "pass"
    host.prompt(PROMPT)
    assert find(host) == "pass"


def test_a_budget_of_zero_admits_nothing(under):
    assert find(under(shop(tool="{calls: 0}"))) == SPENT


def test_subagents_share_the_budget_and_conversations_do_not(under):
    host = under(shop(tool="{calls: 2}"))
    assert [find(host, 1), find(host, 2, agent="Explore")] == ["pass", "pass"]
    assert find(host, 3, agent="Plan") == SPENT
    assert find(under(shop(tool="{calls: 2}"))) == "pass"


def test_only_a_person_refills_a_budget(under):
    host = under(shop(tool="{calls: 1}"))
    host.run(
        "CronCreate", {"cron": "* * * * *", "prompt": "Again"}, result={"id": "c"}, approve=True
    )
    assert find(host) == "pass"
    for not_a_person in (
        lambda: host.notify("Agent finished"),
        lambda: host.prompt("Again"),
        lambda: host.prompt("Once more", source="schedule_wakeup"),
        lambda: host.fire("SessionStart", source="compact"),
    ):
        not_a_person()
        assert find(host) == SPENT


def test_a_call_that_never_ran_is_free(under):
    host = under(shop(tool="{calls: 1}"))
    assert find(host, "not a number") == "deny bad_arguments"
    host.refused(host.before(FIND, {"n": 1}).call)
    host.end_batch(host.before(FIND, {"n": 1}).call, "Permission to use it has been denied.")
    call = host.before(FIND, {"n": 1}).call
    host.fire("PermissionRequest", tool_name=FIND, tool_input=call["tool_input"])
    host.interrupt("permission_denied")
    assert [find(host, 1), find(host, 2)] == ["pass", SPENT]


def test_a_failed_call_is_not_free(under):
    host = under(shop(tool="{calls: 1}"))
    assert [find(host, 1, error="boom"), find(host, 2)] == ["pass", SPENT]


def test_the_shell_counts_and_a_refused_command_does_not(under):
    host = under(shop(more="Bash: {budget: {calls: 2}}"))
    host.refused(host.before(*LS).call)
    assert [host.run(*LS).brief for _ in range(3)] == ["pass", "pass", SPENT]


def test_an_event_delivered_twice_counts_once_and_gets_the_same_answer(under):
    host = under(shop(tool="{calls: 2}"))
    answers = [host.before(FIND, {"n": n}) for n in range(3)]
    assert [answer.brief for answer in answers] == ["pass", "pass", SPENT]
    again = [host.decide(answer.call) for answer in answers]
    assert [each.message[:90] for each in again] == [each.message[:90] for each in answers]
    host.refused(answers[0].call)
    host.refused(answers[0].call)
    assert [find(host, 4), find(host, 5)] == ["pass", SPENT]


def test_a_prompt_delivered_twice_refills_nothing(under):
    host = under(shop(tool="{calls: 1}"), PROMPT)
    assert find(host) == "pass"
    host.fire("UserPromptSubmit", prompt=PROMPT)  # with the same prompt_id
    assert find(host) == SPENT


@pytest.mark.parametrize("cold", [False, True], ids=["warm", "cold"])
def test_parallel_hooks_cannot_overspend(under, cold):
    host = under(shop(tool="{calls: 5}"))
    if cold:
        host.crash()
    with ThreadPoolExecutor(24) as pool:
        answers = list(pool.map(lambda n: host.before(FIND, {"n": n}).brief, range(24)))
    assert sorted(answers) == [SPENT] * 19 + ["pass"] * 5


def test_a_budget_survives_a_crash(under):
    host = under(shop(tool="{calls: 1}"))
    assert find(host, 1) == "pass"
    host.crash()
    assert find(host, 2) == SPENT


def test_a_window_counts_across_conversations_and_slides(make_host):
    host = make_host(shop(tool="{calls: 2, within: 1h}"), in_process=True)
    host.refused(host.before(FIND, {"n": 0}).call)
    for expected in ("pass", "pass", SPENT):
        host.new_conversation()
        host.prompt("Hello")
        assert find(host) == expected
    host.policy_file.write_text(shop(tool="{calls: 1, within: 1s}"))
    find(host)
    time.sleep(1.1)
    assert find(host) == "pass"


FAILURES = {
    "error": {"error": "boom"},
    "timeout": {"error": TIMEOUT},
    "failure inside a success": {"result": {"ok": False}},
}


@pytest.mark.parametrize("failure", FAILURES.values(), ids=FAILURES)
@pytest.mark.parametrize("where", ["top", "purpose", "tool"])
def test_retries_count_for_each_distinct_call(under, where, failure):
    host = under(shop(**{where: "{retries: 1}"}), PROMPT)
    assert [find(host, 1, **failure) for _ in range(3)] == ["pass", "pass", SPENT]
    assert [find(host, 2, **failure) for _ in range(3)] == ["pass", "pass", SPENT]
    host.prompt(PROMPT)
    assert find(host, 1) == "pass"


def test_a_new_reason_or_another_order_of_keys_is_the_same_call(under):
    host = under(shop(tool="{retries: 0}"))
    host.run(FIND, {"n": 1, "q": "x", "_reason": "First"}, error="boom")
    assert host.run(FIND, {"_reason": "Second", "q": "x", "n": 1}).brief == SPENT


def test_repeating_a_success_or_a_call_that_never_ran_is_no_retry(under):
    host = under(shop(tool="{retries: 0}"))
    host.refused(host.before(FIND, {"n": 0}).call)
    assert [find(host), find(host)] == ["pass", "pass"]


def test_running_the_tests_again_is_ordinary_unless_the_shell_has_its_own_retries(under):
    def thrice(host):
        calls = ({"command": "make test", "description": f"Try {n}"} for n in range(3))
        return [host.run("Bash", args, error="Exit code 1").brief for args in calls]

    assert thrice(under(shop(top="{retries: 0}"))) == ["pass"] * 3
    assert thrice(under(shop(more="Bash: {budget: {retries: 1}}"))) == ["pass", "pass", SPENT]


SETBACKS = {
    "refusal": {"number": "not a number"},
    "failure": {"error": "boom"},
    "empty": {"result": {"orders": []}},
    "wholly withheld": {"result": {"orders": [{"lead": 1}]}},
    "unreadable": {"result": "prose"},
}


@pytest.mark.parametrize("setback", SETBACKS.values(), ids=SETBACKS)
@pytest.mark.parametrize("where", ["top", "purpose", "tool"])
def test_going_over_reselections_closes_the_request(under, where, setback):
    host = under(shop(**{where: "{reselections: 1}"}), PROMPT)
    find(host, **setback)
    assert host.run(LIST, {}).brief == "pass"
    find(host, **setback)
    assert host.run(LIST, {}).brief == SPENT
    assert [find(host, 9), host.run(PEOPLE, {}).brief] == [SPENT, SPENT]
    assert host.run(*LS).brief == "pass"
    host.prompt(PROMPT)
    assert find(host, 9) == "pass"


def test_what_is_no_reselection(under):
    host = under(shop(top="{reselections: 0}"), PROMPT)
    find(host, 1, error="boom")
    assert find(host, 2) == "pass", "the same tool again"
    assert host.run(LIST, {}).brief == "pass", "another tool after a success"
    find(host, 3, result={"orders": [{"lead": 1}, {"order": 1}]})
    assert host.run(LIST, {}).brief == "pass", "after a result that was withheld in part"
    host.run(*LS, error="Exit code 1")
    assert host.run(LIST, {}).brief == "pass", "after a failure on an ungoverned target"
    find(host, 4, error="boom", agent="Explore")
    assert host.run(LIST, {}).brief == "pass", "after another agent's failure"


def test_calls_of_one_batch_are_no_reselection(under):
    host = under(shop(top="{reselections: 0}"), PROMPT)
    first = host.before(FIND, {"n": 1}).call
    host.fire("PostToolUseFailure", **first, error="boom", is_interrupt=False)
    assert host.before(LIST, {}).brief == "pass"


def test_a_detour_through_the_shell_does_not_hide_a_reselection(under):
    host = under(shop(top="{reselections: 0}"), PROMPT)
    find(host, error="boom")
    host.run("ToolSearch", {"query": "orders"})
    host.run(*LS)
    assert host.run(LIST, {}).brief == SPENT


def test_on_a_tool_only_turns_away_from_it_count(under):
    host = under(shop(tool="{reselections: 0}"), PROMPT)
    host.run(LIST, {}, error="boom")
    assert find(host, error="boom") == "pass"
    assert host.run(LIST, {}).brief == SPENT


def test_with_no_reselection_left_a_reroute_becomes_a_denial(under):
    host = under(shop(purpose="{reselections: 0}"), PROMPT)
    assert host.run(REFUND, {}).brief == "deny side_effect"
    host = under(shop(purpose="{reselections: 1}"), PROMPT)
    assert host.run(REFUND, {}).brief == "reroute side_effect"


@pytest.mark.parametrize("budget", ["{calls: 1}", "{reselections: 0}"])
def test_the_refusal_hands_over_to_the_user(under, budget):
    host = under(shop(purpose=budget), PROMPT)
    find(host, result={"orders": []})
    answer = host.run(LIST, {})
    assert answer.brief == SPENT
    for text in ("4711", "confirmed", "not obtained", "resume"):
        assert text in answer.message


@pytest.mark.parametrize(
    "refusal", [{"error": "403 forbidden"}, {"result": {"ok": False, "why": "forbidden"}}]
)
def test_after_not_permitted_no_tool_reaches_that_target(under, refusal):
    host = under(shop())
    find(host, **refusal)
    assert find(host) == "deny no_permission"
    assert host.run(LIST, {}, agent="Explore").brief == "deny no_permission"
    assert host.run(PEOPLE, {}).brief == "pass"
    host.prompt("I have fixed the account")
    assert host.run(LIST, {}).brief == "pass"


def test_a_running_call_is_not_started_twice(under):
    host = under(shop())
    first = host.before(LIST, {"n": 1, "_reason": "First"})
    assert host.before(LIST, {"n": 1}, agent="Explore").brief == "deny in_flight"
    assert host.run(LIST, {"n": 2}, agent="Plan").brief == "pass"
    host.returned(first.call, mcp_result({}))
    assert host.run(LIST, {"n": 1}).brief == "pass"
    assert [host.before(*LS).brief, host.before(*LS).brief] == ["pass", "pass"]
