"""Features in combination, played in memory through the hook's own code."""

import json
from functools import cache
from pathlib import Path

import pytest

from gatekeeper.authoring.suites import read_suite
from gatekeeper.authoring.testing import Bench
from gatekeeper.core.patterns import Pattern, for_nfkc_text, nfkc
from gatekeeper.runtime.dry_run import Rehearsal
from gatekeeper.runtime.gate import Gate
from gatekeeper.runtime.scene import Invocation

FOLDER = Path(__file__).with_name("scenarios")
SUITES = [read_suite(str(path)) for path in sorted(FOLDER.glob("*.tests.yaml"))]
REFUND = "mcp__shop__refund"
bench = cache(Bench)


@pytest.mark.parametrize(
    ("policy", "test"),
    [pytest.param(each.policy, test, id=test["name"]) for each in SUITES for test in each.tests],
)
def test_scenario(policy, test):
    assert bench(policy).run_test(test).failure == ""


@pytest.fixture
def talk(tmp_path):
    env = {"HOME": str(tmp_path), "CLAUDE_PROJECT_DIR": str(tmp_path)}
    invocation = Invocation(str(FOLDER / "company.policy.yaml"), env, alone=True)
    return Rehearsal(Gate(None), invocation, str(tmp_path))


@pytest.mark.parametrize(
    "beside", [{"type": "text", "text": "Sorry:"}, {"type": "image", "data": ""}]
)
def test_a_failure_is_seen_beside_a_block_that_is_not_json(talk, beside):
    talk.prompt("goodwill")
    attempt = talk.before(REFUND, {"order": 7, "amount": 5})
    report = {"type": "text", "text": json.dumps({"ok": False, "error": "504"})}
    decision = talk.fire("PostToolUse", **attempt.fields, tool_response=[beside, report])
    assert (decision.code, decision.result) == ("outcome_unknown", None)


def test_the_ledger_keeps_arguments_only_while_a_hold_may_need_them(talk):
    talk.prompt("goodwill")
    talk.returned(talk.before(REFUND, {"order": "was-returned", "amount": 5}), {})
    talk.denied(talk.before(REFUND, {"order": "was-denied", "amount": 60}))
    talk.failed(talk.before(REFUND, {"order": "was-lost", "amount": 5}), "504")
    with talk.gate.ledger.open("", 0) as page:
        stored = str(page.execute("SELECT data FROM calls").fetchall())
    assert [each for each in ("returned", "denied", "lost") if f"was-{each}" in stored] == ["lost"]


def test_the_model_is_told_which_words_a_reason_needs(talk):
    assert "`employee` for people" in talk.fire("SessionStart", source="startup").context[0]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("^（至急）$", "（至急）"),
        (r"^\（a\）$", "(a)"),
        (r"^\\＊$", "\\*"),
        ("^[０-９]+$", "42"),
        ("^ｶﾞｲﾄﾞ$", "ガイド"),
        ("^cafe\u0301$", "café"),
        ("^[ｦ-ﾟa]$", "a"),
    ],
)
def test_a_regex_is_normalised_like_the_text_that_it_sees(source, text):
    assert Pattern(for_nfkc_text(source)).search(nfkc(text))
