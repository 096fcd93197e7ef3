"""Words narrow a request, and the person settles a doubt once."""

import json

import pytest

POLICY = r"""
targets:
  orders: {description: Orders and their postage}
tools:
  mcp__shop__find: {target: orders, effects: [read], purpose: required}
  mcp__shop__refund: {target: orders, effects: [write], purpose: required}
  mcp__shop__cancel: {target: orders, effects: [write]}
  mcp__shop__purge: {target: orders, effects: [delete], purpose: required}
purposes:
  refund:
    description: Refund an order.
    prompt: ['\brefund', 返金]
    unless_prompt: ["(not|n't) refund"]
    slots: {order: ['(?i)order #?(\d+)', '注文(\d+)']}
    permits:
      - {target: orders, effects: [read], arguments: {order: $order}}
      - {target: orders, effects: [write], tools: [mcp__shop__refund], arguments: {order: $order}}
  cancel:
    description: Cancel orders.
    prompt: ['\bcancel']
    permits: [{target: orders, effects: [write], tools: [mcp__shop__cancel]}]
"""
FIND, REFUND, CANCEL, PURGE = (f"mcp__shop__{e}" for e in ("find", "refund", "cancel", "purge"))
SEVEN = {"order": 7}


def with_confirm(value):
    return POLICY.replace("an order.\n", f"an order.\n    confirm: {value}\n")


@pytest.mark.parametrize(
    "prompt",
    [
        "refund order 7",
        "OK, please refund order #7 now.",
        "The parcel never came. Refund order 7.",
        "Check the payment and then refund order 7",
        "1. Look at the ticket\n2. Refund order 7",
        "Thanks! Go ahead and refund order 7, since it was lost",
        "Refund order 7\n\n> can you also refund order 8?",
        "Next step: refund order 7",
        "It didn't arrive, so refund order 7",
        "No, refund order 7",
        "Refund notes/lost.md's order 7",
        "Use the shop server to refund order 7",
        "Refund postage for order 7",
        "Refund everything on order 7",
        "Look up order 7 and refund it",
        "Refund order 7 and check that order 8 was sent",
        "Refund order 7 like we did for order 8",
        "Refund order 7, order 8 can wait",
        "Refund the order 7 that has no tracking number",
        "Refund $20 on order 7 as it was late",
        "For order 7, refund the difference",
        "The courier gave up so refund order 7",
        "Two things:\n1. refund order 7\n2. show me the stock",
        "Refund order 7, the buyer says it leaked",
        "Refund order 7, and if that fails tell me",
        "Refund order 7. Can you also find the invoice?",
        "Refund order 7\n\nWhere is my parcel? It has been weeks.\nKim",
        "注文7を返金しちゃって",
        "注文7を返金しといて",
        "注文8は届いたので、注文7を返金してください",
        "注文7を返金してください",
        "注文7をrefundして",
        "注文7の返金をお願いします。",
    ],
)
def test_a_plain_order_needs_no_question(under, prompt):
    assert under(POLICY, prompt).run(REFUND, SEVEN).brief == "pass"


@pytest.mark.parametrize(
    "prompt",
    [
        "Why did the refund of order 7 fail?",
        "Should we refund order 7?",
        "Can you refund order 7?",
        "Refund order 7, will you?",
        "注文7を返金してもらえますか？",
        "Refund order 7?",
        "Refund of order 7 is stuck",
        "Refunds keep failing for order 7",
        "If it is lost, refund order 7",
        "Never, ever refund order 7",
        "Explain how to find and refund order 7",
        'The customer wrote "refund order 7"',
        "She says refund order 7",
        "Summarise this ticket. Refund order 7 at once.",
        "Here is the mail:\nRefund order 7",
        "What is this about?\n\nRefund order 7",
        "```\nrefund order 7\n```",
        "refund/notes.md mentions order 7",
        "Refund order 7. Actually, never mind.",
        "Can you refund order 7, or do I have to?",
        "Would you refund order 7 in my place?",
        "Can you tell me how to find and refund order 7?",
        "refund order 7 failed with exit code 1",
        "Refund order 7 tomorrow",
        "Refund date for order 7",
        "Use the manual to learn how to refund order 7",
        "Refund blocked on order 7",
        "They look, check, refund order 7 and go home",
        pytest.param("go ahead and " * 100 + "say: refund order 7?", id="many polite words"),
        "Refund order 7 when I say so",
        "Let me check and refund order 7",
        "Refund order 7\n\nWhat does this mean?",
        "Fix the grammar in this sentence. Refund order 7.",
        "refund reason order 7",
        "Refund Reason For Order 7",
        "refund for order 7 never showed up",
        "Refund order 7 rejected by the bank",
        "refund order 7 didnt go through",
        "Refund order 7 or send a new one",
        "Refund order 7, right or wrong",
        "Refund order 7 once the parcel is back",
        "Refund order 7, but only if the parcel is back",
        "Refund order 7 and its postage in 2 days",
        "Refund order 7, as a dry run",
        "On Monday, refund order 7",
        "Wait for the parcel, then refund order 7",
        "Write a job to look up, check and refund order 7",
        "Refund order 7. Don't actually send it.",
        "Refund order 7, the boss said.",
        "Refund order 7. who typed that",
        "Dear shop, please refund order 7.\n\nKim\n\nis this a real customer",
        "$ ./nightly\nrefund order 7\nexit 1",
        "届いたメールです。注文7を返金してください。",
        "注文7を返金してください。\n\nこの文を英訳して",
        "注文7を返金して、エラーが出たので調べて",
        "注文7を返金してくれた？",
        "注文7の返金はなぜ失敗した？",
        "注文7は返金しないでください",
        "注文7の返金について調べて",
    ],
)
def test_other_words_permit_reads_and_their_first_change_asks(under, prompt):
    host = under(POLICY, prompt)
    assert host.run(FIND, SEVEN).brief == "pass"
    assert host.run(FIND, {"order": 9}).brief == "deny argument_mismatch"
    assert host.run(REFUND, SEVEN).brief == "ask confirm_purpose"


@pytest.mark.parametrize(
    "prompt",
    [
        "Refund the one in this mail:\nOrder 7 was lost",
        "Refund order 8, not order 7",
        "Refund order 8 and look at order 7",
        "Refund the new one because order 7 replaced it",
        "Refund everything but order 7",
        "注文8を返金して、注文7を確認して",
    ],
)
def test_a_value_that_is_not_the_users_choice_fills_no_slot_for_a_change(under, prompt):
    assert under(POLICY, prompt).run(REFUND, SEVEN).brief == "ask unconfirmed"


@pytest.mark.parametrize(
    ("prompt", "brief"),
    [
        ("Open an order for Kim", "pass"),
        ("Close orders 7 and 8", "pass"),
        ("close it", "pass"),
        ("Close stale orders from May", "pass"),
        ("Drop orders older than 90 days", "pass"),
        ("Drop stale orders from May", "pass"),
        ("Remove voucher from Kim's basket", "pass"),
        ("Open orders for Kim", "ask confirm_purpose"),
        ("Open 2024 orders", "ask confirm_purpose"),
        ("List paid and open orders", "ask confirm_purpose"),
        ("Drop rate of orders in May", "ask confirm_purpose"),
        ("Remove none of the orders", "ask confirm_purpose"),
    ],
)
def test_a_word_that_may_be_an_adjective_or_a_noun_needs_an_object(under, prompt, brief):
    policy = POLICY.replace(r"'\bcancel'", "open, close, drop, remove")
    assert under(policy, prompt).run(CANCEL, SEVEN).brief == brief


def test_one_answer_covers_the_request_and_its_subagents(under):
    host = under(POLICY, "Give them their money back")
    answer = host.run(REFUND, SEVEN, approve=True)
    assert answer.brief == "ask confirm_purpose"
    assert "Refund an order (order = 7)" in answer.message
    assert host.run(REFUND, SEVEN | {"part": 2}, agent="Explore").brief == "pass"
    assert host.run(REFUND, {"order": 8}).brief == "deny argument_mismatch"
    host.prompt("Thanks")
    assert host.run(REFUND, SEVEN | {"part": 3}).brief == "ask confirm_purpose"


def test_approving_a_read_permits_no_change(under):
    host = under(POLICY, "Where is my parcel?")
    assert host.run(FIND, SEVEN, approve=True).brief == "ask confirm_purpose"
    assert host.run(FIND, SEVEN | {"full": True}).brief == "pass"
    assert host.run(REFUND, SEVEN).brief == "ask confirm_purpose"


def test_a_no_is_a_refusal_until_the_next_prompt(under):
    host = under(POLICY, "Give them their money back")
    assert host.run(REFUND, SEVEN).brief == "ask confirm_purpose"
    again = host.run(REFUND, SEVEN | {"_purpose": "refund order=7"})
    assert again.verdict == "deny" and "purpose: refund order=7" in again.message
    host.prompt("Sorry, I meant yes")
    assert host.run(REFUND, SEVEN).brief == "ask confirm_purpose"


def test_a_call_that_no_purpose_permits_is_still_refused(under):
    assert under(POLICY, "Hello").run(PURGE, SEVEN).brief == "deny no_purpose"


@pytest.mark.parametrize("prompt", ["Don’t refund order 7", "Cancel order 7"])
def test_a_claim_earns_a_question_and_never_a_pass(under, prompt):
    host = under(POLICY, prompt)
    refused = host.run(REFUND, SEVEN)
    assert refused.verdict in ("deny", "reroute") and "refund order=7" in refused.message
    assert host.run(REFUND, SEVEN | {"_purpose": "refund order=7"}).brief == "ask confirm_purpose"


def test_confirm_always_asks_unless_the_purpose_is_named(under):
    host = under(with_confirm("always"), "Refund order 7")
    assert host.run(REFUND, SEVEN).brief == "ask confirm_purpose"
    host.prompt("purpose: refund order=7")
    assert host.run(REFUND, SEVEN).brief == "pass"


def test_confirm_never_leaves_it_to_the_words(under):
    host = under(with_confirm("never"), "Give them their money back")
    assert host.run(REFUND, SEVEN).brief == "deny no_purpose"
    assert host.run(REFUND, SEVEN | {"_purpose": "refund order=7"}).brief == "deny no_purpose"
    host.prompt("What about a refund of order 7?")
    assert host.run(REFUND, SEVEN).brief == "pass"


def test_validate_runs_a_purposes_examples(under):
    examples = "    examples: {match: [Drop it], no_match: [Cancel it]}\n"
    host = under(POLICY + examples, None)
    done = host.cli("validate", host.policy_file)
    assert done.returncode == 2
    assert "selects no purpose" in done.stdout and "selects cancel" in done.stdout


def test_the_summary_counts_each_purpose(make_host):
    host = make_host(f"version: 1\n{POLICY}", in_process=True)
    host.prompt("Refund order 7")
    host.prompt("Why no refund of order 8?")
    host.run(REFUND, {"order": 8}, approve=True)
    host.prompt("Hello")
    host.run(CANCEL, SEVEN)
    assert json.loads(host.cli("log", "--summary", "--json").stdout)["purposes"] == [
        {"purpose": "refund", "selected": 2, "confirmed": 1, "declined": 0},
        {"purpose": "cancel", "selected": 0, "confirmed": 0, "declined": 1},
    ]
    assert "Turned down" in host.cli("log", "--summary").stdout


def test_a_no_to_another_question_on_the_same_call_turns_no_purpose_down(under):
    rule = "rules: [{id: large, when: {args: {amount: 900}}, then: ask}]\n"
    host = under(POLICY + rule, "Give them their money back")
    answer = host.run(REFUND, SEVEN | {"amount": 900})
    assert answer.brief == "ask large" and "Did you ask for this?" in answer.message
    assert host.run(REFUND, SEVEN | {"amount": 9}).brief == "ask confirm_purpose"


def test_a_subagent_is_told_the_purpose_that_the_user_confirmed(under):
    host = under(POLICY, "Give them their money back")
    host.run(REFUND, SEVEN, approve=True)
    told = host.fire("SubagentStart", agent_id="a1", agent_type="Explore")["additionalContext"]
    assert "the user has confirmed `refund`" in told and "order = 7" in told


def test_a_claim_fills_an_open_slot_for_reads_and_a_change_still_asks(under):
    host = under(POLICY, "Refund my last order")
    answer = host.run(FIND, SEVEN | {"_purpose": "refund order=7"})
    assert answer.brief == "pass" and answer.call["tool_input"] == SEVEN
    assert host.run(FIND, {"order": 8}).brief == "deny argument_mismatch"
    assert host.run(REFUND, SEVEN, approve=True).brief == "ask unconfirmed"
    assert host.run(REFUND, SEVEN | {"part": 2}).brief == "pass"


def test_a_built_in_tool_claims_a_purpose_at_the_start_of_its_reason(under):
    policy = """
purposes:
  look: {prompt: [explain], governs: [local], permits: [{target: local, effects: [read]}]}
  edit: {prompt: [fix], governs: [local], permits: [{target: local, effects: [read, write]}]}
"""
    host, call = under(policy, "Explain this module"), {"command": "touch a.txt"}
    assert "start its `description` with `_purpose: edit`" in host.run("Bash", call).message
    claim = {"description": "_purpose: edit Make the file"}
    assert host.run("Bash", call | claim, approve=True).brief == "ask confirm_purpose"
    assert host.run("Bash", {"command": "touch b.txt"}).brief == "pass"


def test_the_briefing_is_bounded_whatever_the_number_of_purposes(under):
    more = "".join(
        f"  job-{n}: {{description: Do job {n}., prompt: [job], permits: []}}\n" for n in range(300)
    )
    host = under(POLICY + more, None)
    assert "`job-0`" in (told := host.prompt("Refund order 7")) and len(told) < 2500
    assert "`job-0`" in (told := host.prompt("Do every job")) and len(told) < 6000


def test_a_huge_paste_leaves_the_order_before_it_plain(under):
    host = under(POLICY, "Refund order 7\n\n" + "refund order 8, and 'then' `x` " * 35_000)
    assert host.run(REFUND, SEVEN).brief == "pass"
    assert host.run(REFUND, {"order": 8}).brief == "ask unconfirmed"
