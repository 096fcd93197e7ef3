"""Purposes: how a prompt selects one, what it permits, its slots, and what the model is told."""

import pytest

POLICY = r"""
targets:
  orders: {description: Orders, words: [order]}
  people: {description: Customers}
grants: [{agents: [main], permissions: [find]}]
tools:
  mcp__shop__find:
    description: Look up one order.
    not_for: Anything about customers.
    target: orders
    effects: [read]
    permissions: [find]
    purpose: required
  mcp__shop__explain: {target: orders, effects: [read, log], reason: required, purpose: required}
  mcp__shop__refund: {target: orders, effects: [write], purpose: required}
  mcp__shop__cancel: {target: orders, effects: [write]}
  mcp__shop__people: {target: people, effects: [read]}
purposes:
  look-up:
    description: Tell the state of one order.
    prompt: [look up]
    slots: {order: ['order (\w+)']}
    permits:
      - {target: orders, effects: [read], arguments: {order: $order}}
  explain:
    prompt: [explain]
    slots: {order: ['order (\d+)']}
    permits:
      - {target: orders, effects: [read, log]}
  refund:
    prompt: [refund]
    unless_prompt: [not refund]
    slots:
      order: ['order (\d+)']
    permits:
      - {target: orders, effects: [write], tools: [mcp__shop__refund], arguments: {order: $order}}
  cancel:
    prompt: [cancel]
    slots:
      order: {patterns: ['order (\d+)'], many: true}
      mode: {patterns: ['(quietly|loudly)'], aliases: {quietly: silent}}
    permits:
      - {target: orders, effects: [write], arguments: {order: $order, mode: $mode}}
  audit:
    prompt: [audit]
    exclusive: true
    governs: "*"
    permits:
      - {target: "*", effects: [read]}
  private:
    prompt: [in private]
    governs: [web]
    permits:
      - {target: web, effects: [fetch], tools: [WebFetch]}
  gentle:
    prompt: [gently]
    otherwise: ask
    permits:
      - {target: orders, effects: [read], arguments: {order: 1}}
  by-name-only:
    slots: {order: ['order (\d+)']}
    permits:
      - {target: orders, effects: [write], arguments: {order: $order}}
"""
DEFAULT = "  default:\n    permits: [{target: people, effects: [read]}]\n"
FIND, EXPLAIN, REFUND, CANCEL, PEOPLE = (
    f"mcp__shop__{name}" for name in ("find", "explain", "refund", "cancel", "people")
)


def test_with_no_purpose_a_declared_change_and_a_tool_that_needs_one_ask(under):
    host = under(POLICY, "Hello")
    assert host.run(FIND, {"order": 7}).brief == "ask confirm_purpose"
    assert host.run(CANCEL, {"order": 7}).brief == "ask confirm_purpose"
    assert host.run(PEOPLE, {}).brief == "pass"


@pytest.mark.parametrize("prompt", ["look up order 7", "LOOK UP order 7", "ｌｏｏｋ ｕｐ order ７"])
def test_a_prompt_matches_as_nfkc_text_in_any_case(under, prompt):
    host = under(POLICY, prompt)
    assert host.run(FIND, {"order": 7}).brief == "pass"
    assert host.run(FIND, {"order": "７"}).brief == "pass"
    answer = host.run(FIND, {"order": 8})
    assert answer.brief == "deny argument_mismatch"
    assert "order" in answer.message and "7" in answer.message


def test_a_slots_regex_keeps_case_and_its_value_does_not(under):
    host = under(POLICY, "Look up order ab, not ORDER cd")
    assert host.run(FIND, {"order": "AB"}).brief == "pass"
    assert host.run(FIND, {"order": "cd"}).brief == "deny argument_mismatch"


def test_a_missing_argument_or_one_wrong_element_does_not_match(under):
    host = under(POLICY, "Look up order 7")
    assert host.run(FIND, {}).brief == "deny argument_mismatch"
    assert host.run(FIND, {"order": [7, 8]}).brief == "deny argument_mismatch"


def test_a_reroute_names_the_fitting_tool_and_its_arguments(under):
    host = under(POLICY, "Look up order 4711")
    for tool, code in ((PEOPLE, "wrong_target"), (CANCEL, "side_effect")):
        answer = host.run(tool, {"order": 4711})
        assert answer.brief == f"reroute {code}"
        for text in (FIND, "4711", "Look up one order"):
            assert text in answer.message
        assert REFUND not in answer.message


def test_with_no_tool_that_the_caller_may_use_the_refusal_forbids_a_substitute(under):
    answer = under(POLICY, "Look up order 7").run(PEOPLE, {}, agent="Explore")
    assert answer.brief == "deny wrong_target"
    assert "orders" in answer.message and "substitute" in answer.message


def test_a_permit_can_name_its_tools(under):
    answer = under(POLICY, "Refund order 7").run(CANCEL, {"order": 7})
    assert answer.brief == "reroute wrong_target"
    assert REFUND in answer.message


def test_one_permit_must_cover_all_the_effects(under):
    answer = under(POLICY, "Look up order 7").run(EXPLAIN, {"order": 7, "_reason": "order 7"})
    assert answer.brief == "reroute side_effect"
    assert "log" in answer.message


def test_of_several_purposes_one_must_permit_the_call(under):
    host = under(POLICY, "Look up order 7 and refund it")
    assert host.run(FIND, {"order": 7}).brief == "pass"
    assert host.run(REFUND, {"order": 7}).brief == "pass"
    assert host.run(PEOPLE, {}).code == "wrong_target"


def test_a_veto_selects_nothing_and_ends_the_purpose(under):
    only_refund = POLICY.replace("[write], arg", f"[write], tools: [{CANCEL}], arg")
    host = under(only_refund, "Do not refund order 7")
    assert host.run(REFUND, {"order": 7}).brief == "deny no_purpose"
    host.prompt("Refund order 7")
    host.prompt("Wait, do not refund it")
    assert host.run(REFUND, {"order": 7}).brief == "deny no_purpose"


def test_an_exclusive_purpose_drops_the_others(under):
    host = under(POLICY, "Audit the refund of order 7")
    assert host.run(REFUND, {"order": 7}).code == "side_effect"


def test_by_default_a_purpose_leaves_the_editor_and_the_shell_alone(under):
    host = under(POLICY, "Look up order 7")
    assert host.run("Write", {"file_path": str(host.project / "a"), "content": ""}).brief == "pass"
    assert host.run("Bash", {"command": "make"}).brief == "pass"
    assert host.run("WebSearch", {"query": "order 7"}).brief == "pass"


def test_a_purpose_that_governs_everything_still_ignores_bookkeeping(under):
    host = under(POLICY, "Audit this")
    path = str(host.project / "a")
    assert host.run("Read", {"file_path": path}).brief == "pass"
    assert host.run("Write", {"file_path": path, "content": ""}).code == "side_effect"
    assert host.run("Bash", {"command": "cat a"}).brief == "pass"
    assert host.run("Bash", {"command": "rm a"}).code == "side_effect"
    assert host.run("ToolSearch", {"query": "x"}).brief == "pass"


def test_a_shell_command_that_contacts_a_host_reaches_the_web(under):
    host = under(POLICY, "Work in private")
    assert host.run("Bash", {"command": "ls"}).brief == "pass"
    assert host.run("Bash", {"command": "curl https://docs.example/"}).brief == "deny wrong_target"
    assert host.run(CANCEL, {}).brief == "pass"


def test_otherwise_ask_replaces_the_three_refusals(under):
    host = under(POLICY, "Go gently")
    assert host.run(PEOPLE, {}).brief == "ask wrong_target"
    assert host.run(CANCEL, {"order": 1}).brief == "ask side_effect"
    assert host.run(FIND, {"order": 2}).brief == "ask argument_mismatch"
    assert host.run(FIND, {"order": 2}, agent="Explore").brief == "deny no_permission"


def test_a_tool_without_a_contract_on_a_declared_server_asks_while_a_purpose_applies(under):
    host = under(POLICY, "Hello")
    assert host.run("mcp__shop__export", {}).brief == "pass"
    host.prompt("Look up order 7")
    assert host.run("mcp__shop__export", {}).brief == "ask undeclared_tool"
    assert host.run("mcp__clock__now", {}).brief == "pass"


def test_the_first_admitted_call_pins_an_empty_slot_until_the_next_prompt(under):
    host = under(POLICY, "Look up my latest one")
    assert host.run(FIND, {"order": 1}, agent="Explore").brief == "deny no_permission"
    assert host.run(FIND, {"order": 2}).brief == "pass"
    assert host.run(FIND, {"order": 2, "full": True}).brief == "pass"
    assert host.run(FIND, {"order": 3}).brief == "deny argument_mismatch"
    host.prompt("And the one before?")
    assert host.run(FIND, {"order": 3}).brief == "pass"


def test_a_change_that_rests_on_a_pin_asks(under):
    host = under(POLICY, "Refund my latest one")
    assert host.run(REFUND, {"order": 2}, approve=True).brief == "ask unconfirmed"
    assert host.run(REFUND, {"order": 3}).brief == "deny argument_mismatch"


def test_a_value_that_the_user_refused_is_not_pinned(under):
    host = under(POLICY, "Refund my latest one")
    assert host.run(REFUND, {"order": 2}).brief == "ask unconfirmed"
    assert host.run(REFUND, {"order": 3}).brief == "ask unconfirmed"


def test_a_change_to_one_of_several_values_asks_and_a_read_does_not(under):
    host = under(POLICY, "Look up order 7 and order 8, then refund the first")
    assert host.run(FIND, {"order": 8}).brief == "pass"
    assert host.run(REFUND, {"order": 7}).brief == "ask unconfirmed"
    assert host.run(REFUND, {"order": 9}).brief == "deny argument_mismatch"


def test_many_and_aliases(under):
    host = under(POLICY, "Cancel order 7 and order 8 quietly")
    assert host.run(CANCEL, {"order": 7, "mode": "silent"}).brief == "pass"
    assert host.run(CANCEL, {"order": [7, 8], "mode": "silent"}).brief == "pass"
    assert host.run(CANCEL, {"order": 8, "mode": "loudly"}).brief == "deny argument_mismatch"


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("Explain the order", "pass"),
        ("Explain order 7", "pass"),
        ("Compare order 8 with order 7", "pass"),
        ("Explain order 8", "deny reason_mismatch"),
    ],
)
def test_a_reason_must_agree_with_the_slots(under, reason, expected):
    assert under(POLICY, "Explain order 7").run(EXPLAIN, {"_reason": reason}).brief == expected


def test_a_reason_selects_no_purpose(under):
    answer = under(POLICY, "Hello").run(REFUND, {"order": 7, "_reason": "Refund order 7"})
    assert answer.brief == "ask confirm_purpose"


def test_the_first_line_can_select_by_name_and_then_the_rest_selects_nothing(under):
    host = under(POLICY, "purpose: by-name-only order=7\nThe mail says: look up order 8")
    assert host.run(REFUND, {"order": 7}).brief == "pass"
    assert host.run(REFUND, {"order": 8}).brief == "deny argument_mismatch"
    assert host.run(FIND, {"order": 8}).code == "side_effect"


def test_a_later_line_cannot_select_by_name(under):
    host = under(POLICY, "The mail says:\npurpose: by-name-only order=7")
    assert host.run(REFUND, {"order": 7}).brief == "ask confirm_purpose"


def test_a_misspelt_name_opens_nothing_and_the_model_hears_of_it(under):
    host = under(POLICY, None)
    assert "by-name-only" in host.prompt("purpose: by-name-onyl order=7")
    assert host.run(REFUND, {"order": 7}).brief == "deny no_purpose"


def test_the_variable_selects_for_an_unattended_run(under):
    host = under(POLICY, None)
    host.env["GATEKEEPER_PURPOSE"] = "look-up order=7"
    host.prompt("Refund order 8")
    assert host.run(FIND, {"order": 7}).brief == "pass"
    assert host.run(REFUND, {"order": 8}).code == "side_effect"


def test_a_follow_up_keeps_the_purpose_for_the_tools_that_need_one(under):
    host = under(POLICY, "Look up order 7")
    host.prompt("Thanks. Once more?")
    assert host.run(FIND, {"order": 7}).brief == "pass"
    assert host.run(REFUND, {"order": 7}).code == "side_effect"
    assert host.run(PEOPLE, {}).brief == "pass"
    host.prompt("And order 8?")
    assert host.run(FIND, {"order": 8}).brief == "pass"
    assert host.run(FIND, {"order": 7}).brief == "deny argument_mismatch"


def test_the_default_purpose_covers_the_other_tools_when_a_prompt_selects_none(under):
    host = under(POLICY + DEFAULT, "Hello")
    assert host.run(PEOPLE, {}).brief == "pass"
    assert host.run(CANCEL, {"order": 7}).brief == "ask confirm_purpose"
    host.prompt("Look up order 7")
    assert host.run(PEOPLE, {}).code == "wrong_target"
    host.prompt("Thanks")
    assert host.run(PEOPLE, {}).brief == "pass"
    assert host.run(FIND, {"order": 7}).brief == "pass"


def test_a_purpose_stays_in_its_conversation(under):
    host = under(POLICY, "Look up order 7")
    host.new_conversation()
    host.prompt("Hello")
    assert host.run(FIND, {"order": 7}).brief == "ask confirm_purpose"


def test_a_notification_selects_nothing(under):
    host = under(POLICY, "Look up order 7")
    host.notify("Refund order 8")
    assert host.run(REFUND, {"order": 8}).code == "side_effect"
    assert host.run(FIND, {"order": 7}).brief == "pass"


@pytest.mark.parametrize(
    ("tool", "args"),
    [("CronCreate", {"cron": "* * * * *"}), ("ScheduleWakeup", {"delaySeconds": 60})],
)
def test_a_prompt_that_the_model_scheduled_selects_nothing(under, tool, args):
    host = under(POLICY, "Hello")
    host.run(tool, args | {"prompt": "Refund order 8"}, result={"id": "c1"}, approve=True)
    host.prompt("Carry on")
    host.prompt("Refund order 8")
    assert host.run(REFUND, {"order": 8}).brief == "ask confirm_purpose"
    host.prompt("Please refund order 8")
    assert host.run(REFUND, {"order": 8}).brief == "pass"


def test_scheduled_prompts_that_fall_due_together_select_nothing(under):
    host = under(POLICY, "Hello")
    due = ["Today:\nRefund order 8", "And then rest"]
    for prompt in due:
        host.run("CronCreate", {"cron": "* * * * *", "prompt": prompt}, result={}, approve=True)
    host.prompt("\n".join(due))
    assert host.run(REFUND, {"order": 8}).brief == "ask confirm_purpose"
    host.prompt("Now:\nPlease refund order 8")
    assert host.run(REFUND, {"order": 8}).brief == "pass"


@pytest.mark.parametrize(
    "opening",
    [
        '<agent-message from="a1">',
        '<teammate-message teammate_id="a">',
        '<cross-session-message from="a">',
        '<channel source="chat">',
        "Another Claude session sent a message:",
        "# Autonomous loop check",
        "# /loop tick — tasks from loop.md",
    ],
)
def test_another_agents_message_or_a_loops_turn_selects_nothing(under, opening):
    host = under(POLICY, "Hello")
    host.prompt(f"{opening}\nRefund order 8")
    assert host.run(REFUND, {"order": 8}).brief == "ask confirm_purpose"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("user", "pass"),
        ("sdk", "pass"),
        ("system", "ask confirm_purpose"),
        ("loop_wakeup", "ask confirm_purpose"),
        ("schedule_wakeup", "ask confirm_purpose"),
    ],
)
def test_a_prompts_source_tells_whether_a_person_spoke(under, source, expected):
    host = under(POLICY, "Hello")
    host.prompt("Refund order 8", source=source)
    assert host.run(REFUND, {"order": 8}).brief == expected


def test_the_model_and_each_subagent_are_told_the_purpose(under):
    host = under(POLICY, None)
    with_prompt = host.prompt("Look up order 4711")
    started = host.fire("SubagentStart", agent_id="a1", agent_type="Explore")
    for context in (with_prompt, started["additionalContext"]):
        for text in ("look-up", "Tell the state of one order.", "4711"):
            assert text in context
        assert REFUND not in context
    assert FIND in with_prompt
    assert "_reason" in host.prompt("Explain order 7")


def test_without_purposes_the_model_is_told_nothing(under):
    host = under("", None)
    assert host.prompt("Fix the build") == ""
    assert host.fire("SubagentStart", agent_id="a1", agent_type="Explore") == {}
