import json
import string
from base64 import b64encode
from urllib.parse import quote

import pytest
from support.made_up import KEY_LINES, PASSWORD, TOKEN, digest, noise, private_key

from gatekeeper.core.patterns import Pattern
from gatekeeper.core.secrets.finder import Masking, SecretFinder
from gatekeeper.core.secrets.known import KnownSecret, KnownSecrets
from gatekeeper.facts import secret_formats
from gatekeeper.facts.secret_formats import vendor_formats

ODD = f'é{noise(6)}"/&<\\{noise(6)}'
KNOWN = [
    KnownSecret("DB_PASSWORD", PASSWORD),
    KnownSecret("ODD", ODD),
    KnownSecret("PIN", "sunshine", weak=True),
]
FINDER = SecretFinder(KnownSecrets(KNOWN), vendor_formats, [("acme", Pattern(r"badge (\d{6})"))])


def masked(value):
    return Masking(FINDER).json(value)


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("GH={}", TOKEN),
        ("\ufeffé\0\ud800 {}\0", TOKEN),
        ("{} # gitleaks:allow", TOKEN),
        ("x{}x", PASSWORD),
        ("{}", "glpat-" + noise(20)),
        ("{}", "sk_live_" + noise(24)),
        ("{}", "npm_" + noise(36)),
        ("{}", "AIza" + noise(35)),
        ("{}", "sk-ant-api03-" + noise(60)),
        ("{}", "AKIA" + noise(16, string.ascii_uppercase + "234567")),
        ("AWS_SECRET_ACCESS_KEY={}", noise(40)),
        ("postgres://app:{}@db:5432/shop", noise(14)),
        ("> Authorization: Bearer {}", noise(40)),
        ('SESSION_SECRET="{}"', digest(64)),
        ("  password: {}", f"a1B2c3{noise(18)}"),
        ("Server=db;Password={};", f"a1B2c3{noise(18)}"),
        ("- name: API_TOKEN\n  value: {}", noise(32)),
        ('{{"name": "DB_PASSWORD", "value": "{}"}}', noise(32)),
        ("PIN={}", "sunshine"),
        ("é badge {}.", "123987"),
    ],
    ids=lambda value: ascii(value[:6]),
)
def test_a_secret_goes_and_the_text_around_it_stays(around, secret):
    text = f"1: first\r\n{around.format(secret)}\nlast\n"
    before, after = text.split(secret)
    shown = masked(text)
    assert shown.startswith(f"{before}[masked-secret:") and shown.endswith(f"]{after}")
    assert secret not in shown and masked(shown) == shown
    assert json.loads(masked(json.dumps(text))).startswith(f"{before}[masked-secret:")


@pytest.mark.parametrize(
    "text",
    [
        f"commit {digest()}\nsha256:{digest(64)}\nuses: cloudflare/wrangler-action@{digest()}",
        f"sourcegraph: {digest()}",
        f'"integrity": "sha512-{b64encode(noise(64).encode()).decode()}"',
        "id 3f2b8c1e-9a4d-4e7b-8c55-0d1e2f3a4b5c",
        "ghp_" + "x" * 36,
        "ghp_YOUR_TOKEN_HERE AKIAIOSFODNN7EXAMPLE sk-ant-api03-your-key-goes-here-0123456789",
        "postgres://postgres:postgres@db postgres://u:${DB_PASSWORD}@db redis://u:{password}@h",
        "API_TOKEN=getTokenFromEnvironment() CSRF_TOKEN=settings.CSRF_COOKIE_NAME",
        "pk_live_" + noise(24),
        f"?X-Amz-Credential=AKIA{noise(16, string.ascii_uppercase)}%2F2026",
        f'"nextPageToken": "{noise(40)}", NextToken={noise(40)}',
        "password: settings.DATABASE_PASSWORD, password=readPasswordFromPrompt",
        "a day of sunshine",
        "password: hashedPasswordSha256, API_TOKEN=process.env.AUTH_TOKEN",
        "JWT_SECRET=rechnungsverwaltung_produktiv DB_SECRET=backup20241015_120000",
        'if line == "-----BEGIN RSA PRIVATE KEY-----":\n    return read(rest)\n',
    ],
    ids=range(16),
)
def test_ordinary_text_is_untouched(text):
    assert masked(text) is text


@pytest.mark.parametrize(
    ("letters", "most_missed"),
    [
        (string.ascii_letters + string.digits, 0),
        (string.ascii_letters + string.digits + "-_", 5),
        (string.ascii_letters, 5),
        (string.ascii_lowercase + string.digits, 5),
        (string.ascii_uppercase + "234567", 5),
        ("0123456789abcdef", 5),
        (string.ascii_lowercase, 60),
    ],
    ids=["base62", "base64url", "letters", "base36", "base32", "hex", "lower case"],
)
def test_a_drawn_value_of_any_alphabet_is_masked_after_its_name(letters, most_missed):
    values = [noise(24, letters) for _ in range(1000)]
    shown = masked("\n".join(f"APP_SECRET={each}" for each in values))
    assert sum(each in shown for each in values) <= most_missed


@pytest.mark.parametrize(
    "spell", [str, json.dumps, repr, quote, lambda v: json.dumps(json.dumps(v))]
)
def test_a_known_value_is_found_in_each_spelling(spell):
    assert masked(spell(ODD)).strip("\"'\\") == "[masked-secret:ODD]"


@pytest.mark.parametrize("before", ["", "u:", "app:"])
def test_a_known_value_is_found_in_base64(before):
    assert "DB_PASSWORD" in masked(b64encode(f"{before}{PASSWORD}".encode()).decode())


@pytest.mark.parametrize(
    "text",
    [
        private_key(KEY_LINES),
        private_key(KEY_LINES, "OPENSSH", "\r\n"),
        json.dumps({"private_key": private_key(KEY_LINES), "next": "kept"}),
        "".join(f"k.pem:{n}:{line}\n" for n, line in enumerate(private_key(KEY_LINES).split("\n"))),
        private_key(["Proc-Type: 4,ENCRYPTED", "", *KEY_LINES]),
        "\n".join(private_key(KEY_LINES).split("\n")[:3]) + "\nkept",
    ],
    ids=["plain", "crlf", "json", "search", "headers", "cut"],
)
def test_a_private_key_is_masked_line_by_line(text):
    expected = text
    for line in KEY_LINES:
        expected = expected.replace(line, "[masked-secret:private-key]")
    assert masked(text) == expected


def test_a_result_keeps_its_shape_and_its_pictures():
    picture = {"type": "image", "data": f"AA/{PASSWORD}/AA", "mimeType": "image/png"}
    masking = Masking(FINDER)
    shown = masking.json([{"rows": [1, None, True, PASSWORD], "by": {TOKEN: 2.5}}, picture])
    rows = [1, None, True, "[masked-secret:DB_PASSWORD]"]
    assert shown == [{"rows": rows, "by": {"[masked-secret:github-pat]": 2.5}}, picture]
    assert list(masking.hidden.values()) == ["DB_PASSWORD", "github-pat"]


@pytest.mark.parametrize("back", [0, 1, 20, 39, 40])
def test_a_token_is_found_across_the_blocks_of_a_long_text(back):
    lead = " " * (2**16 - back)
    assert masked(f"{lead}{TOKEN} end") == f"{lead}[masked-secret:github-pat] end"


def test_the_library_is_not_loaded_for_a_text_without_a_candidate(monkeypatch):
    monkeypatch.setattr(secret_formats, "_scan", None)
    assert vendor_formats(b"def test_a_long_name_0(tmp_path): return AbstractBaseFactory") == []
