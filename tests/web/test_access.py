"""Which requests the user's rules and the policy let the action make. Nothing is dialled."""

import jsonschema
import pytest

from gatekeeper.web.access import Access
from gatekeeper.web.action import WebMarkdown
from gatekeeper.web.addresses import classify

DOCS = "https://docs.example/guide"
ASK, DENIED = "host_not_permitted", "host_denied"


def refusal(call, url=DOCS, *, is_page=True):
    return Access(call, call.args["url"])(url, is_page).refusal


@pytest.mark.parametrize(
    ("hosts", "rules", "expected"),
    [
        ([], {}, ASK),
        (["docs.example"], {}, None),
        (["DOCS.example."], {}, None),
        (["*.example"], {}, None),
        (["*"], {}, None),
        (["example", "*.docs.example", "xdocs.example"], {}, ASK),
        ([], {"allow": ["WebFetch", "WebFetch(domain:docs.example)"]}, ASK),
        (["*"], {"ask": ["WebFetch(domain:*.example)"]}, ASK),
        (["*"], {"ask": ["WebFetch(domain:example)", "WebFetch(domain:docs.*.com)"]}, None),
        (["*"], {"ask": ["WebFetch"]}, ASK),
        (["*"], {"ask": ["WebFetch(domain:docs.*)"]}, ASK),
        (["*"], {"ask": ["WebFetch(domain:other.example)", "Bash"]}, None),
        (["*"], {"deny": ["WebFetch(domain:Docs.Example)"], "allow": ["WebFetch"]}, DENIED),
        (["*"], {"deny": ["WebFetch(domain:*)"]}, DENIED),
        (["*"], {"deny": ["Web*"]}, DENIED),
        (["*"], {"deny": ["WebFetch(https://docs.example/*)"]}, ASK),
    ],
)
def test_hosts_and_the_users_rules(make_call, hosts, rules, expected):
    assert refusal(make_call(DOCS, hosts, permission_rules=rules)) == expected


def test_bypass_mode_permits_nothing(make_call):
    assert refusal(make_call(DOCS, [], permission_mode="bypassPermissions")) == ASK


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, None),
        ({"permission_rules": {"ask": ["WebFetch"]}}, ASK),
        ({"permission_rules": {"deny": ["WebFetch(domain:docs.example)"]}}, DENIED),
        ({"objection": lambda url: "ask"}, ASK),
    ],
)
def test_a_host_that_the_client_fetched_is_permitted_unless_restricted(make_call, fields, expected):
    call = make_call(DOCS, [], fetched="docs.example".__eq__, **fields)
    assert refusal(call) == expected
    assert refusal(call, "https://www.docs.example/") == ASK


def test_an_approval_covers_its_own_site_only(make_call):
    rules = {"ask": ["WebFetch(domain:docs.example)"]}
    call = make_call(DOCS, [], ran=True, permission_rules=rules)
    assert refusal(call) is None
    assert refusal(call, "https://www.docs.example/") is None
    assert refusal(call, "https://other.example/") == ASK


def test_an_approval_does_not_answer_a_question_that_was_not_asked(make_call):
    call = make_call(DOCS, [], ran=True, objection=lambda url: "ask" if "admin" in url else None)
    assert refusal(call, "https://docs.example/admin") == ASK
    assert refusal(make_call(DOCS, [], ran=True, objection=lambda url: "ask")) is None
    assert refusal(make_call(DOCS, [], ran=True, objection=lambda url: "deny")) == DENIED


def test_what_a_page_loads_is_judged_as_a_page_is(make_call):
    rules = {"deny": ["WebFetch(domain:a.example)"], "ask": ["WebFetch(domain:b.example)"]}
    hosts = ["a.example", "b.example", "c.example"]
    call = make_call(DOCS, hosts, permission_rules=rules, fetched="d.example".__eq__)
    found = [refusal(call, f"https://{name}.example/x.js", is_page=False) for name in "abcde"]
    assert found == [DENIED, ASK, None, None, ASK]


def test_only_a_host_named_in_full_may_be_private(make_call):
    access = Access(make_call(DOCS, ["*", "*.corp.example", "wiki.example"]), DOCS)
    assert access("http://wiki.example/", True).named
    assert not access("http://a.corp.example/", True).named


@pytest.mark.parametrize(
    "host", ["2130706433", "0x7f.1", "127.1", "0177.0.0.1", "[0:0::1]", "a.example!.b.example"]
)
def test_a_host_in_a_spelling_that_rules_would_miss_is_refused(make_call, host):
    assert refusal(make_call(DOCS, ["*"]), f"http://{host}/") == "bad_url"


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]", "A_b.Example.", "例え.jp", "1.example"])
def test_usual_spellings_are_accepted(make_call, host):
    assert refusal(make_call(DOCS, ["*"]), f"http://{host}/") is None


def test_claudes_own_addresses_are_left_to_its_tool(make_call):
    url = "https://claude.ai/code/artifact/1"
    assert refusal(make_call(url, ["*"], ran=True), url) == "builtin_only"


@pytest.mark.parametrize(
    ("kind", "addresses"),
    [
        ("public", "93.184.216.34 2606:4700::1111 64:ff9b::5db8:d822"),
        ("loopback", "127.0.0.1 127.9.9.9 ::1 64:ff9b::7f00:1"),
        ("link-local", "169.254.10.1 fe80::1"),
        ("private", "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 0.0.0.0 fd00::1 ::"),
        ("multicast", "224.0.0.1 ff02::1"),
        ("ipv4-mapped", "::ffff:127.0.0.1 ::ffff:93.184.216.34"),
    ],
)
def test_addresses_are_classified(kind, addresses):
    assert {classify(address) for address in addresses.split()} == {kind}


@pytest.mark.parametrize(
    "address", ["2002:7f00:1::", "2001::1", "::7f00:1", "fec0::1", "192.0.0.9"]
)
def test_tunnels_and_reserved_blocks_are_not_public(address):
    assert classify(address) != "public"


def test_a_host_option_is_a_name_and_not_an_address():
    check = jsonschema.Draft202012Validator(WebMarkdown.options_schema).is_valid
    assert check(
        {"hosts": ["*", "*.a.example", "127.0.0.1", "[::1]", "例え.jp"], "save_text": True}
    )
    for wrong in ("https://a.example", "a.example/docs", "a.*.example", "a.example:8080"):
        assert not check({"hosts": [wrong]}), wrong
