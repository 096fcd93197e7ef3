"""After a call: which records reach the model, for each shape in which Claude Code gives them."""

import json

import pytest
from support.host import mcp_result

POLICY = r"""
targets: {orders: {description: Orders}}
tools:
  mcp__shop__search: {target: orders, effects: [read], returns: {items: data.orders}}
  mcp__shop__get: {target: orders, effects: [read]}
  mcp__shop__signed:
    target: orders
    effects: [read]
    returns: {schema: {required: [signed], properties: {signed: {const: true}}}}
purposes:
  look-up:
    prompt: [look up]
    slots: {order: ['order (\d+)']}
    permits:
      - {target: orders, effects: [read], results: {order: $order, shop.country: [JP, DE]}}
"""
SEARCH, GET, SIGNED = "mcp__shop__search", "mcp__shop__get", "mcp__shop__signed"
RIGHT = {"order": 7, "shop": {"country": "JP"}, "note": "正しい注文"}
OTHER = {"order": 8, "shop": {"country": "JP"}, "note": "SECRET-OTHER"}
ABROAD = {"order": 7, "shop": {"country": "SECRET-LAND"}, "note": "SECRET-ABROAD"}


def page(*records):
    return {"data": {"orders": list(records)}, "next": "cursor-2"}


def structured(value):
    """Claude Code gives `structuredContent` as one JSON string."""
    return json.dumps(value, ensure_ascii=False)


@pytest.fixture
def host(under):
    host = under(POLICY, "Look up order 7")
    yield host
    assert b"SECRET" not in host.stored()


def given(host, tool, response):
    answer = host.before(tool, {})
    assert answer.brief == "pass"
    return host.returned(answer.call, response)


def untouched(host, tool, response):
    return host.fire("PostToolUse", **host.before(tool, {}).call, tool_response=response) == {}


MIXED = {
    "nested": (SEARCH, mcp_result(page(OTHER, RIGHT, ABROAD))),
    "structured": (SEARCH, structured(page(OTHER, RIGHT, ABROAD))),
    "several pages": (SEARCH, mcp_result(page(OTHER, RIGHT), page(ABROAD))),
    "a list": (GET, mcp_result([OTHER, RIGHT, ABROAD])),
    "a block for each record": (GET, mcp_result(OTHER, RIGHT, ABROAD)),
    "the SDK's wrapper round a list": (GET, structured({"result": [OTHER, RIGHT, ABROAD]})),
    "the SDK's wrapper round JSON text": (
        SEARCH,
        structured({"result": json.dumps(page(OTHER, RIGHT, ABROAD))}),
    ),
}


@pytest.mark.parametrize(("tool", "response"), MIXED.values(), ids=MIXED)
def test_only_the_matching_record_arrives(host, tool, response):
    shown = given(host, tool, response)
    assert "正しい注文" in shown and "SECRET" not in shown
    assert "gatekeeper withhold [result_mismatch]:" in shown
    assert "shop.country" in shown and "2 " in shown  # which fields, and how many records
    assert "unconfirmed" not in shown


def test_what_stands_round_the_records_is_kept(host):
    assert "cursor-2" in given(host, SEARCH, mcp_result(page(OTHER, RIGHT)))


@pytest.mark.parametrize(
    ("tool", "response"),
    [(SEARCH, mcp_result(page(RIGHT))), (GET, structured(RIGHT)), (GET, mcp_result(RIGHT, RIGHT))],
)
def test_a_result_that_matches_is_left_as_it_is(host, tool, response):
    assert untouched(host, tool, response)


@pytest.mark.parametrize(
    "record",
    [OTHER, {"note": "SECRET"}, RIGHT | {"order": [7, 8], "note": "SECRET"}, ["SECRET"], None],
    ids=["other value", "missing field", "one wrong element", "no object", "null"],
)
def test_with_no_record_left_the_answer_is_unconfirmed(host, record):
    shown = given(host, SEARCH, mcp_result(page(record)))
    assert "result_mismatch" in shown and "unconfirmed" in shown and "SECRET" not in shown


def test_a_result_that_is_one_wrong_record(host):
    shown = given(host, GET, mcp_result(OTHER))
    assert "result_mismatch" in shown and "SECRET" not in shown


UNREADABLE = {
    "prose": mcp_result("SECRET prose"),
    "cut short": mcp_result(json.dumps(page(OTHER))[:-5]),
    "no items": mcp_result({"orders": [OTHER]}),
    "no content": [],
    "items are text": mcp_result({"data": {"orders": "SECRET"}}),
    "prose beside records": mcp_result(page(RIGHT), "SECRET remark"),
    "an image": [{"type": "image", "source": {"type": "base64", "data": "SECRET"}}],
    "deep": mcp_result("[" * 100_000 + '"SECRET"' + "]" * 100_000),
}


@pytest.mark.parametrize("response", UNREADABLE.values(), ids=UNREADABLE)
def test_a_result_that_cannot_be_checked_is_withheld(host, response):
    output = host.fire("PostToolUse", **host.before(SEARCH, {}).call, tool_response=response)
    assert "gatekeeper withhold [result_unreadable]:" in json.dumps(output)
    assert "updatedToolOutput" in output and "SECRET" not in json.dumps(output)


def test_a_duplicate_key_cannot_carry_a_record_past_the_check(host):
    text = f'{{"data": {{"orders": [{json.dumps(OTHER)}], "orders": [{json.dumps(RIGHT)}]}}}}'
    assert "SECRET" not in given(host, SEARCH, mcp_result(text))


@pytest.mark.parametrize(
    ("tool", "response"),
    [
        (SEARCH, mcp_result(page())),
        (SEARCH, structured(page())),
        (GET, mcp_result([])),
        (GET, []),
        (GET, structured({"result": []})),
    ],
)
def test_an_empty_result_proves_nothing(host, tool, response):
    shown = given(host, tool, response)
    assert "gatekeeper note [no_results]:" in shown and "not found by this search" in shown.lower()


def test_the_contracts_schema_holds_without_a_purpose_and_other_results_are_not_read(under):
    host = under(POLICY, "Hello")
    shown = given(host, SIGNED, mcp_result([{"signed": True, "v": "good"}, {"signed": "SECRET"}]))
    assert "good" in shown and "signed" in shown and "SECRET" not in shown
    assert untouched(host, GET, mcp_result("Any prose"))
    assert untouched(host, "mcp__clock__now", mcp_result("Any prose"))


def test_an_empty_slot_constrains_no_result(under):
    host = under(POLICY, "Look up the latest")
    shown = given(host, GET, mcp_result([RIGHT, RIGHT | {"order": 8, "note": "eighth"}, ABROAD]))
    assert "正しい注文" in shown and "eighth" in shown and "SECRET" not in shown


def test_a_result_delivered_twice_is_withheld_twice(host):
    call = host.before(SEARCH, {}).call
    shown = [host.returned(call, mcp_result(page(OTHER, RIGHT))) for _ in range(2)]
    assert shown[0] == shown[1] and "SECRET" not in shown[1]


def test_a_late_result_is_held_against_the_request_that_made_the_call(host):
    call = host.before(SEARCH, {}, agent="Explore").call
    host.prompt("Look up order 8")
    shown = host.returned(call, mcp_result(page(OTHER, RIGHT)))
    assert "正しい注文" in shown and "SECRET" not in shown


def test_a_result_is_checked_after_a_crash(host):
    call = host.before(SEARCH, {}).call
    host.crash()
    shown = host.returned(call, mcp_result(page(OTHER, RIGHT)))
    assert "正しい注文" in shown and "SECRET" not in shown


def test_a_result_is_withheld_if_the_policy_broke_meanwhile(host):
    call = host.before(SEARCH, {}).call
    host.policy_file.write_text("version: 1\ntoosl: {}\n")
    assert "SECRET" not in host.returned(call, mcp_result(page(OTHER, RIGHT)))


def test_a_result_whose_call_the_ledger_has_lost_is_checked_too(host):
    call = host.before(SIGNED, {}).call
    host.forget()
    assert "SECRET" not in host.returned(call, mcp_result({"signed": "SECRET"}))


def test_a_result_over_the_size_limit_is_withheld(host):
    response = mcp_result(page(OTHER | {"padding": "x" * 34_000_000}))
    output = host.fire("PostToolUse", **host.before(SEARCH, {}).call, tool_response=response)
    assert "result_unreadable" in json.dumps(output["updatedToolOutput"])


def saved_notice(path, layout="Plain text"):
    return (
        "Error: result (342,799 characters) exceeds maximum allowed tokens. Output has been "
        f"saved to {path}.\nFormat: {layout}\nUse jq to make structured queries.\n"
    )


def saved_path(host):
    return host.transcript.with_suffix("") / "tool-results/mcp-shop-search-abcdefghijkl.txt"


SAVED = {
    "Plain text": json.dumps(page(OTHER, RIGHT)),
    "JSON with schema: {data: {...}}": structured(page(OTHER, RIGHT)),
    "JSON array with schema: [{type: string, text: string}]": json.dumps(
        mcp_result(page(OTHER), page(RIGHT)), indent=2
    ),
}


@pytest.mark.parametrize(("layout", "text"), SAVED.items(), ids=["text", "structured", "blocks"])
def test_an_oversized_result_is_filtered_in_its_file(host, layout, text):
    path = host.write(saved_path(host), text)
    shown = given(host, SEARCH, saved_notice(path, layout))
    readable = shown + (path.read_text(encoding="utf-8") if path.exists() else "")
    assert "result_mismatch" in shown
    assert "正しい注文" in readable and "SECRET" not in readable


def test_an_oversized_result_that_cannot_be_checked_does_not_stay_in_its_file(host):
    path = host.write(saved_path(host), "SECRET prose")
    assert "result_unreadable" in given(host, SEARCH, saved_notice(path))
    assert not path.exists() or "SECRET" not in path.read_text()


@pytest.mark.parametrize("through_link", [False, True])
def test_a_notice_cannot_make_the_gate_read_or_change_another_file(host, through_link):
    text = json.dumps(page(RIGHT | {"note": "my own file"}, RIGHT | {"order": 9}))
    named = mine = host.write(host.project / "tool-results/mine.txt", text)
    if through_link:
        named = saved_path(host)
        named.parent.mkdir(parents=True)
        named.symlink_to(mine)
    shown = given(host, SEARCH, saved_notice(named))
    assert "result_unreadable" in shown and "my own file" not in shown
    assert mine.read_text() == text


def test_a_pinned_slot_constrains_results(under):
    policy = POLICY.replace("results: {order", "arguments: {order: $order}, results: {order")
    host = under(policy, "Look up the latest")
    shown = host.returned(host.before(GET, {"order": 7}).call, mcp_result([RIGHT, OTHER]))
    assert "正しい注文" in shown and "SECRET" not in shown


def test_a_summary_that_repeats_a_withheld_record_goes_with_it(host):
    result = page(OTHER, RIGHT) | {"best": "Top hit: SECRET-OTHER"}
    assert "SECRET" not in given(host, SEARCH, mcp_result(result))


def test_each_layer_withholds_its_own(host):
    theirs = """version: 1
targets: {shop: {description: The shop}}
tools:
  mcp__shop__search:
    target: shop
    effects: [read]
    returns: {items: data.orders, schema: {not: {required: [draft]}}}
"""
    host.write(host.project / ".gatekeeper/policy.yaml", theirs)
    draft = RIGHT | {"draft": True, "note": "SECRET-DRAFT"}
    shown = given(host, SEARCH, mcp_result(page(OTHER, RIGHT, draft)))
    assert "正しい注文" in shown and "SECRET" not in shown


@pytest.mark.parametrize("order", [1, -1])
def test_a_block_with_no_record_of_one_layer_is_withheld_whatever_the_other_cuts(under, order):
    first, second = [
        "targets: {desk: {}}\ntools:\n  mcp__desk__find:\n    target: desk\n    effects: [read]\n"
        f"    returns: {{pattern: '{pattern}', schema: {{properties: {{v: {{const: ok}}}}}}}}\n"
        for pattern in (r"state=(?P<v>\w+).*", r"queue=(?P<v>\w+).*")
    ][::order]
    host = under(first)
    host.write(host.project / ".gatekeeper/policy.yaml", f"version: 1\n{second}")
    texts = ["state=ok queue=ok kept", "state=no queue=no", "state=ok SECRET", "queue=ok SECRET"]
    shown = given(host, "mcp__desk__find", [{"type": "text", "text": each} for each in texts])
    assert "kept" in shown and "SECRET" not in shown and "=no" not in shown
