"""Features in combination, played in memory through the hook's own code."""

import json
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from gatekeeper.authoring.suites import read_suite
from gatekeeper.authoring.testing import PolicyTester
from gatekeeper.core.patterns import Pattern, for_nfkc_text, nfkc
from gatekeeper.gate import Gate

FOLDER = Path(__file__).with_name("scenarios")
SUITES = [read_suite(str(path)) for path in sorted(FOLDER.glob("*.tests.yaml"))]
REFUND = "mcp__shop__refund"
bench = cache(PolicyTester)


@pytest.mark.parametrize(
    ("policy", "test"),
    [pytest.param(each.policy, test, id=test["name"]) for each in SUITES for test in each.tests],
)
def test_scenario(policy, test):
    assert bench(policy).run_test(test).failure == ""


@pytest.fixture
def talk(tmp_path):
    return Gate.load(FOLDER / "company.policy.yaml", state=tmp_path, project=tmp_path).session()


@pytest.mark.parametrize(
    "beside", [{"type": "text", "text": "Sorry:"}, {"type": "image", "data": ""}]
)
def test_a_failure_is_seen_beside_a_block_that_is_not_json(talk, beside):
    talk.prompt("goodwill")
    attempt = talk.before(REFUND, {"order": 7, "amount": 5})
    report = {"type": "text", "text": json.dumps({"ok": False, "error": "504"})}
    ended = talk.returned(attempt, [beside, report])
    assert "[outcome_unknown]" in ended.message and ended.result == [beside, report]


def test_the_ledger_keeps_arguments_only_while_a_hold_may_need_them(talk, tmp_path):
    talk.prompt("goodwill")
    talk.returned(talk.before(REFUND, {"order": "was-returned", "amount": 5}), {})
    assert talk.before(REFUND, {"order": "was-denied", "amount": 60}).verdict == "deny"
    talk.failed(talk.before(REFUND, {"order": "was-lost", "amount": 5}), "504")
    with closing(sqlite3.connect(tmp_path / "ledger.sqlite")) as ledger:
        stored = str(ledger.execute("SELECT * FROM calls").fetchall())
    assert [each for each in ("returned", "denied", "lost") if f"was-{each}" in stored] == ["lost"]


def test_the_model_is_told_which_words_a_reason_needs(talk):
    assert "`employee` for people" in talk.brief("Explore")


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
