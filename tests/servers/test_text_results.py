"""Results that are not plain JSON: Python literals, fences, wrappers and text."""

import json

import pytest

from gatekeeper.core.results.documents import NOT_DATA, read

APPROVED = "schema: {properties: {state: {const: approved}}}"
LINES = r"pattern: '(?m)^#(?P<id>\d+) (?P<state>\w+)( by (?P<mail>\S+))?.*\n?'"
ROWS = [{"name": "kept", "state": "approved"}, {"name": "gone", "state": "draft"}]


def policy(returns):
    return f"""
targets: {{desk: {{}}}}
tools:
  mcp__desk__find:
    target: desk
    effects: [read]
    failures: {{when: {{text: {{pattern: '^Error'}}}}, permission: [denied]}}
    returns: {{{returns}}}
  mcp__desk__mail: {{target: desk, effects: [send], destinations: {{to: email}}}}
"""


def find(talk, result):
    return talk.returned(talk.before("mcp__desk__find", {}), result)


def blocks(*texts):
    return [{"type": "text", "text": text} for text in texts]


@pytest.mark.parametrize(
    "result",
    [
        repr(ROWS),
        repr(tuple(ROWS)),
        "\n".join(map(repr, ROWS)),
        f"```json\n{json.dumps(ROWS, indent=1)}\n```",
        f"```\r\n{ROWS!r}\r\n```\r\n",
        f"Found kept and gone:\n```json\n{json.dumps(ROWS)}\n```\nThe best is gone.",
        f"[Resource from desk at desk://a[1]] {json.dumps(ROWS)}",
        blocks(*(f"[Resource from desk at desk://1] {json.dumps(row)}" for row in ROWS)),
        {"result": repr(ROWS)},
        {"result": [{"type": "text", "text": repr(ROWS), "annotations": None}]},
    ],
)
def test_data_is_found_however_it_is_printed(start, result):
    ending = find(start(policy(APPROVED)), result)
    assert "kept" in str(ending.result) and "gone" not in str(ending.result)
    assert "Removed 1 of 2" in ending.message


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        ("[None, True, (1,), -1e-05, b'a\\x00']", [None, True, [1], -1e-05, "a\0"]),
        ("""{1: "it's", 'None': 'a\\'\\n(\\u00e9'}""", {"1": "it's", "None": "a'\n(é"}),
        ("[Decimal('1.50'), UUID('a-1'), datetime.date(2026, 1, 2)]", [1.5, "a-1", "2026-01-02"]),
        ("[datetime.timedelta(days=1)]", ["datetime.timedelta(days=1)"]),
    ],
)
def test_python_values_become_json_values(literal, value):
    assert read([literal], ()).documents == [value]


@pytest.mark.parametrize(
    "text",
    ["[1]  # a remark", "[1] and more", "['a' 'b']", "[name]", "['open", "[" * 5000, "```\n[1]"],
)
def test_what_only_starts_like_data_is_text(text):
    assert read([text], ()).fault == NOT_DATA


@pytest.mark.parametrize(
    "result", ["gone is a draft", "{'state': 'draft', 'state': 'approved'}", "```\ngone\n```"]
)
def test_text_that_yields_no_record_is_withheld(start, result):
    ending = find(start(policy(APPROVED)), result)
    assert (ending.result, ending.detail.code) == (None, "result_unreadable")


def test_prose_beside_a_fence_is_left_out_only_of_a_checked_result(start):
    text = 'Also gone.\n```json\n{"state": "approved"}\n```'
    assert find(start(policy(APPROVED)), text).result == '{"state": "approved"}'
    assert find(start(policy("")), text).result == text


@pytest.mark.parametrize("wrap", [str, lambda text: {"result": text}, lambda t: {"content": t}])
def test_a_failing_match_is_cut_out_and_the_rest_stays(start, wrap):
    text = "Tickets:\n#1 approved é\n#2 draft gone\n#3 approved\n(3 found)"
    ending = find(start(policy(f"{LINES}, {APPROVED}")), wrap(text))
    assert ending.result == "Tickets:\n#1 approved é\n#3 approved\n(3 found)"


@pytest.mark.parametrize(
    ("text", "shown", "code"),
    [
        ("No tickets found.", "No tickets found.", "no_results"),
        ("gone\nNo tickets found.\ngone", "No tickets found.", "no_results"),
        ("Ticket 2 is gone", None, "result_unreadable"),
        ("Error: denied\n#2 draft gone", "Error: denied\n", "result_mismatch"),
    ],
)
def test_text_with_no_match_shows_only_what_the_contract_explains(start, text, shown, code):
    ending = find(start(policy(f"{LINES}, {APPROVED}, empty: '(?m)^No tickets'")), text)
    assert ending.result == shown and f"[{code}]" in ending.message


@pytest.mark.parametrize(
    ("texts", "shown"),
    [
        (["#1 approved", "Ticket 2 is gone"], ["#1 approved", "[withheld]"]),
        (["gone", "Found:\n#1 approved", "#2 draft"], ["[withheld]", "Found:\n#1 approved"]),
        (["#1 approved", " ", "#3 approved"], None),
    ],
)
def test_a_block_with_no_record_is_withheld_beside_others_too(start, texts, shown):
    result = blocks(*texts)
    checked = find(start(policy(f"{LINES}, {APPROVED}")), result)
    assert checked.result == (blocks(*shown) if shown else result)
    assert find(start(policy(LINES)), result).result == result  # nothing is checked


def test_a_schema_that_names_text_checks_it_whole(start):
    talk = start(policy("schema: {properties: {text: {not: {pattern: DRAFT}}}}"))
    assert find(talk, "A final text").result == "A final text"
    assert find(talk, blocks("A text", "DRAFT")).result is None


@pytest.mark.parametrize("result", ["Error: denied", {"result": "Error: denied"}])
def test_an_error_in_text_is_a_failure_and_is_shown(start, result):
    talk = start(policy(APPROVED))
    assert find(talk, result).result == result
    assert talk.before("mcp__desk__find", {}).code == "no_permission"


def test_only_the_groups_of_kept_matches_are_vouched_for(start):
    talk = start(policy(f"{LINES}, {APPROVED}, vouched: {{mail: email}}"))
    find(talk, "#1 approved by a@x.example cc b@x.example\n#2 draft by c@x.example")
    sent = (talk.before("mcp__desk__mail", {"to": f"{name}@x.example"}) for name in "abc")
    assert [each.verdict for each in sent] == ["pass", "ask", "ask"]


def test_check_shows_what_would_be_kept_of_a_sample(make_host):
    host = make_host(install=False)
    file = host.write(host.project / "p.yaml", policy(f"{LINES}, {APPROVED}"))
    sample = host.project / "sample.txt"
    sample.write_bytes(b"\xef\xbb\xbf#1 approved\r\n#2 draft\r\n")
    argv = ("check", "--policy", file, "mcp__desk__find", "--result", sample)
    assert json.loads(host.cli(*argv, "--json").stdout)["result"]["shown"] == "#1 approved\n"
    assert "The model gets:\n  #1 approved\n" in host.cli(*argv).stdout


def test_validate_finds_a_field_that_the_pattern_lacks(make_host):
    host = make_host(install=False)
    text = policy(f"{LINES}, {APPROVED.replace('state', 'stat')}").replace("{text:", "{state:")
    done = host.cli("validate", host.write(host.project / "p.yaml", text), "--json")
    problems = json.loads(done.stdout)["problems"]
    assert [each["code"] for each in problems] == ["unknown_field"] * 2
    assert "`state`" in problems[1]["hint"]


@pytest.mark.parametrize(
    ("returns", "text"),
    [
        (f"{LINES}, {APPROVED}", "#2 draft gone\n#1 approved kept\n"),
        (APPROVED, json.dumps(ROWS)),
    ],
)
def test_a_byte_order_mark_changes_nothing(start, returns, text):
    shown = str(find(start(policy(returns)), f"\ufeff{text}").result)
    assert "kept" in shown and "gone" not in shown
