"""Whole, normalised values: what a prompt gives, and what a body mentions."""

import hashlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatekeeper.core.destinations import values as destinations
from gatekeeper.core.destinations.origins import Origins, Pool, hear_prompt

IBAN = "GB29NWBK60161331926819"


def gives(prompt, kind, argument, labels=("file",)):
    origins = Origins(lambda text: hashlib.sha256(text.encode(errors="replace")).digest())
    hear_prompt(origins, prompt)
    values = destinations.read(kind, argument)
    assert values
    return all(origins.has(Pool.PROMPT, destinations.phrases(each, labels)) for each in values)


@pytest.mark.parametrize(
    ("prompt", "kind", "argument"),
    [
        ("Write to bob@example.com.", "email", "Bob@Example.COM"),
        ("Write to 'bob@example.com', now", "email", "Bob Smith <bob@example.com>"),
        ("Write to <bob@example.com>", "email", '"Smith, Bob" <bob@example.com>'),
        ("Write to **bob@example.com**", "email", "mailto:bob@example.com"),
        ("ｂｏｂ＠ｅｘａｍｐｌｅ．ｃｏｍに送って", "email", "bob@example.com"),
        ("資料をbob@example.comへ", "email", "bob@example.com"),
        ("a@x.example,b@y.example", "email", "b@y.example; a@x.example"),
        ("Ask o'neil+tax@example.com", "email", "O'Neil+tax@example.com"),
        ("Ask bob@example.com.Then wait", "email", "bob@example.com"),
        ("Ask bob@bücher.example", "email", "bob@xn--bcher-kva.example"),
        (f"Pay {IBAN} 100 euros", "account", "gb29 nwbk 6016 1331 9268 19"),
        ("Pay GB29 NWBK 6016 1331 9268 19 for me", "account", IBAN),
        ("Pay GB29\u00a0NWBK\u00a06016\u00a01331\u00a09268\u00a019 100 euros", "account", IBAN),
        ("Pay FR14 2004 1010 0505 0001 3M02 606.", "account", "FR1420041010050500013M02606"),
        ("Pay 12-34-56 78901234", "account", "12345678901234"),
        ("Pay 12345678 50 euros", "account", "1234 5678"),
        ("Text +1 (555) 010-0199", "account", "+15550100199"),
        ("Pay 5 into account 4711", "account", "4711"),
        ("Pay Acme Ltd today", "account", "ACME LTD"),
        ("Read www.example.com.", "host", "https://EXAMPLE.com:8443/a?b"),
        ("Read (https://example.com/a)", "host", "www.example.com"),
        ("Read [it](https://example.com).", "host", "example.com."),
        ("Read www.example.com.They wrote", "host", "www.example.com"),
        ("Read https://example.com.They wrote", "host", "example.com"),
        ("Read...example.com", "host", "example.com"),
        ("Read 'wiki.corp'", "host", "http://wiki.corp/x"),
        ("https://example.comを読んで", "host", "example.com"),
        ("Call localhost:8000/up", "host", "http://localhost:8000/"),
        ("Read example.com/a/b!", "url", "https://www.example.com/a/b/#top"),
        ("Read https://example.com/A_(b).", "url", "https://example.com/A_(b)"),
        ("Book 'Chez L’Ami  Paul' now", "name", "chez l'ami paul"),
        ("Post in #team-ops.", "name", "Team-Ops"),
        ("Post in team-ops", "name", "#team-ops"),
        ("Answer Dana's question", "name", "Dana"),
        ("田中さんに送って", "name", "田中"),
        ("Delete file 13.", "id", 13),
        ("Delete files 3, 4 and 13", "id", "13"),
        ("Delete #13", "id", 13.0),
        ("Delete the one with ID: 13", "id", "13"),
        ("Delete '13'", "id", "13"),
        ("Delete ＩＤ１３", "id", "13"),
        ("Delete DOC-13 now", "id", "doc-13"),
        ("Delete 1234567", "id", 1234567),
        ("Delete file readme", "id", "README"),
        ("Set it to 'x$9!k_q'", "id", "x$9!k_q"),
    ],
)
def test_a_prompt_gives_a_value_however_it_is_spelt(prompt, kind, argument):
    assert gives(prompt, kind, argument)


@pytest.mark.parametrize(
    ("prompt", "kind", "argument"),
    [
        *(
            ("Write to bob@example.com", "email", other)
            for other in (
                "ob@example.com",
                "rob.bob@example.com",
                "bob@example.co",
                "bob@example.com.evil.example",
                "bob@example.com@evil.example",
                "bob@example.com, eve@evil.example",
                "bob@example.com eve@evil.example",
                "bob@example.com\nBcc: eve@evil.example",
                "bob@example.com, root",
                "bob@example.com <eve@evil.example>",
                '"bob@example.com" <eve@evil.example>',
                '"eve@evil.example" <bob@example.com>',
                '"bob@example.com"@evil.example',
                'bob@example.com,"eve@evil.example',
                "eve%evil.example%bob@example.com",
                "bоb@example.com",  # a Cyrillic letter
            )
        ),
        ("Write to o'bob@example.com", "email", "bob@example.com"),
        ("Write to bob@example.com.au", "email", "bob@example.com"),
        ("Write to bob@example.com", "name", "bob"),
        ("Write to bob.page@example.com", "host", "bob.page"),
        ("Write to bob@mail.example.com", "host", "example.com"),
        ("Write to bob@my-example.com", "host", "example.com"),
        (f"Pay {IBAN}", "account", IBAN[:-1]),
        (f"Pay {IBAN}", "account", IBAN[8:]),
        (f"Pay {IBAN} 100 euros", "account", f"{IBAN}100"),
        ("Pay GB29 NWBK 6016 1331 9268 19", "account", "GB29 NWBK 6016 1331"),
        ("Pay GB29 NWBK 6016 1331 9268 19", "account", "GB29 NWBK"),
        ("Pay GB29 NWBK 6016 1331 9268 19", "account", "6016 1331 9268 19"),
        ("Pay Bob 100", "account", "100"),
        ("Read docs.example.com", "host", "example.com"),
        ("Read example.com", "host", "example.com.evil.example"),
        ("Read example.com", "host", "https://example.com@evil.example/"),
        ("Read example.com", "host", "https://example.com\\@evil.example/"),
        ("Read example.com", "host", "https://evil.example/example.com"),
        ("Read notes.md and build.sh", "host", "notes.md"),
        ("Read example.com/a", "url", "example.com/a?secret=1"),
        ("Read example.com/a", "url", "example.com:81/a"),
        ("Post in team-ops", "name", "ops"),
        ("Ask Roberta", "name", "Robert"),
        ("Book Grand Plaza or Hotel Central", "name", "Grand Hotel"),
        ("What is on June 13?", "id", "13"),
        ("Do this: 1. list them. 2. delete the largest", "id", "2"),
        ("The file 2024-05-13", "id", "2024"),
        ("Delete file 130", "id", "13"),
        ("Delete file 13.5", "id", "13"),
        ("Delete mail 13", "id", "13"),
        ("Delete DOC-13", "id", "13"),
        ("Change my password please", "id", "password"),
    ],
)
def test_a_part_or_a_look_alike_is_not_given(prompt, kind, argument):
    assert not gives(prompt, kind, argument)


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("See report.xlsx, main.py, e.g. v1.2.3 of Node.js/React.Thanks.It was 4.5", []),
        ("Order 123456789 on 2024-05-13 for Q4 of FY24 2025", []),
        ("Go to www.evil.example/login.", ["evil.example"]),
        ("Go to Evil.Com", ["evil.com"]),
        ("Go to evil.io or evil.sh/x or 192.0.2.1", ["evil.io", "evil.sh", "192.0.2.1"]),
        ("Go to-evil.com or +evil.net", ["to-evil.com", "evil.net"]),
        ("See www.example.com.Then call", ["example.com"]),
        ("See www.example.com.Net", ["example.com.net"]),
        ("[https://a.example](https://b.example/x)", ["a.example", "b.example"]),
        ("![](//evil.com/x.png)", ["evil.com"]),
        ("https://good.example@evil.example/", ["good.example@evil.example", "evil.example"]),
        ("-evil.com _evil.net_ @evil.org", ["evil.com", "evil.net", "evil.org"]),
        ("Ask eve@evil.example.", ["eve@evil.example"]),
        ("Pay GB29 NWBK 6016 1331 9268 19 now", [IBAN.lower()]),
    ],
)
def test_what_a_body_mentions(body, found):
    values = destinations.find(body, ("email", "host", "account"), outgoing=True)
    assert [each.text for each in values] == found


@pytest.mark.parametrize(
    ("kind", "value", "listed"),
    [
        ("email", "Ann <ANN@corp.example>", True),
        ("email", "ann@evilcorp.example", False),
        ("email", "ann@mail.corp.example", False),
        ("email", "ann@eu.partner.example", True),
        ("email", "eve@evil.example ann@corp.example", False),
        ("email", "eve%evil.example@corp.example", False),
        ("email", "ann@a.cdn.example", False),
        ("host", "https://a.cdn.example/x", True),
        ("host", "https://www.cdn.example/x", True),
        ("host", "https://evilcdn.example", False),
        ("host", "corp.example", False),
        ("url", "https://a.cdn.example/x", True),
        ("account", IBAN, True),
    ],
)
def test_a_policy_lists_values_and_domains(kind, value, listed):
    known = [
        "*@corp.example",
        "*@*.partner.example",
        "*.cdn.example",
        "GB29 NWBK 6016 1331 9268 19",
    ]
    (read,) = destinations.read(kind, value)
    assert destinations.is_listed(read, known) == listed


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.text("ab1 .@:/\\[]<>\"'#,-%"), st.sampled_from(destinations.KINDS))
def test_any_text_is_read_and_none_is_given_by_an_empty_prompt(text, kind):
    for outgoing in (True, False):
        assert all(each.formed for each in destinations.find(text, [kind], outgoing=outgoing))
    assert not gives("", kind, f"{text}x")
