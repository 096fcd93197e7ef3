"""Tells a secret from an ordinary value, by its name and by its characters."""

from __future__ import annotations

import re
from itertools import pairwise

from gatekeeper.core.lazy import lazy_regex

_WORD = lazy_regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_WORD = lazy_regex(
    r".*(?:secret|token|passw(?:or)?d|passphrase|credential|apikey|privatekey|accesskey)s?"
    r"|keys?|pass|pwd?|pin|auth|authorization|salt|pepper|seed|mnemonic|psk|pat|cookie|bearer"
)
# A name that ends in one of these says something about a secret, or is no secret at all.
_ORDINARY_ENDING = lazy_regex(
    r"(?:id|name|user|username|login|email|account|file|path|dir|url|uri|host|domain|endpoint|port"
    r"|type|mode|method|provider|backend|driver|algorithm|alg|header|prefix|scope|issuer|audience"
    r"|length|size|ttl|expiry|expire|expiration|in|timeout|lifetime|enabled|required|version|region"
    r"|bucket|arn|sha|hash|digest|checksum|etag|commit|revision|ref|tag|release|image|model|project"
    r"|fingerprint|thumbprint|lineage|cert|certificate|alias|uuid|sid|tenant|org|namespace)s?"
)
_PUBLIC_WORDS = frozenset(["public", "publishable", "pub", "site", "anon"])
_KEYS_OF_DATA = frozenset(["cache", "partition", "primary", "sort", "routing", "project", "object"])
_PLACEHOLDER = lazy_regex(
    r"example|sample|placeholder|change[-_ ]?(?:me|this|it)|replace[-_ ]?(?:me|this|with)|redacted"
    r"|masked|dummy|(?<![a-z0-9])(?:your|my|fake|todo|insert)[-_ ]|[-_ ]here$"
    r"|x{5}|0{12}|\*{3}|\.{3}|…|abcdefgh|12345678|^<.*>$|^\[.*\]$|^\{.*\}$|^%.*[%s]$|\$\{|\$\(|\{\{"
    r"|^\$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+)$|^#\{|not[-_]?(?:a[-_])?real"
    r"|eyJzdWIiOiIxMjM0NTY3ODkw",  # the web token of every tutorial
    re.IGNORECASE,
)
# What tutorials and container images use for a password. Everyone knows these.
_DEFAULT = lazy_regex(
    r"(?:(?:pass(?:w(?:or)?d)?|pwd?|secret|token|key|test(?:ing)?|dev(?:elopment)?|local(?:host)?"
    r"|postgres(?:ql)?|mysql|mariadb|redis|mongo|minio|rabbitmq|root|admin|guest|user|app|db|super"
    r"|default|production|staging|true|false|null|none|yes|no|foo|bar|baz|demo|jwt|api)[-_ ]?){1,4}"
    r"(?:1|123|1234)?",
    re.IGNORECASE,
)
_UUID = lazy_regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_HEX = lazy_regex(r"[0-9a-f]+|[0-9A-F]+")
_TOKEN = lazy_regex(r"[\w+/=.~-]+", re.ASCII)
_PLAIN = lazy_regex(r"[A-Z]?[a-z]+(?:[-_ .][a-z]+)*|[A-Z_]+|[\d.]+")
# Each letter, and those that commonly follow it in the words of code and in people's names.
_FOLLOWING = (
    "a:bcdfgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstuy d:adefgilmorstuy"
    " e:abcdefgilmnopqrstuvwxy f:aefilorstuy g:aeghilmnorsu h:aeiorstuy i:abcdefglmnoprstvxz"
    " j:aeiou k:aeiosu l:adefgilopstuvy m:abeilmopsu n:acdefgiklnopstuv o:abcdefgiklmnoprstuvw"
    " p:adehiloprstuy q:u r:acdefgiklmnoprstuvy s:acefhiklmopqstuwy t:acdefhiloprstuwy"
    " u:abcdefgilmnprst v:aeio w:aehinors x:ceipt y:aelmnopst z:aei"
)
_USUAL_PAIRS = frozenset(each[0] + after for each in _FOLLOWING.split() for after in each[2:])
_RUN = re.compile(r"[A-Za-z0-9]+")
_SAMPLE = 200  # characters of a long value that are enough to judge it


def words(name: str) -> list[str]:
    """`dbPassword`, `DB_PASSWORD` and `db.password` all give db, password."""
    return [word.lower() for word in _WORD.findall(name)]


def names_a_secret(name: str) -> bool:
    parts = words(name)
    if not parts or names_no_secret(name) or (parts[-1] == "key" and parts[0] in _KEYS_OF_DATA):
        return False
    return parts != ["pwd"] and any(map(_SECRET_WORD.fullmatch, parts))


def names_no_secret(name: str) -> bool:
    """`CLIENT_ID`, `TOKEN_URL` or `NEXT_PUBLIC_KEY`: however random the value, it may be seen."""
    parts = words(name)
    if not _PUBLIC_WORDS.isdisjoint(parts) and {"secret", "password"}.isdisjoint(parts):
        return True
    return bool(parts and _ORDINARY_ENDING.fullmatch(parts[-1]))


def is_placeholder(value: str) -> bool:
    """A stand-in, a reference to a variable, or a default that everyone knows."""
    # A long random text holds `xxxxx` now and then, so only its ends are looked at.
    ends = value if len(value) <= _SAMPLE else value[:20] + value[-20:]
    return len(set(value)) < 3 or bool(_PLACEHOLDER.search(ends) or _DEFAULT.fullmatch(ends))


def is_hash(value: str) -> bool:
    """Digests, commits and UUIDs look alike. Only a name can say that one is a secret."""
    return bool(_UUID.fullmatch(value) or (len(value) in (32, 40, 64) and _HEX.fullmatch(value)))


def is_plain(value: str) -> bool:
    """Words or a number, which other texts may hold by chance."""
    return _PLAIN.fullmatch(value) is not None


def is_random(value: str, shortest: int = 16) -> bool:
    """Whether a machine drew the value: over a third of its neighbours are rare in a name."""
    sample = value[:_SAMPLE]
    if len(value) < shortest or not _TOKEN.fullmatch(sample) or is_placeholder(value):
        return False
    runs = _RUN.findall(sample)
    rarities = [_rarity(*pair) for run in runs for pair in pairwise(run)]
    return any(len(run) >= 8 for run in runs) and sum(rarities) >= max(4, 0.34 * len(rarities))


def _rarity(first: str, second: str) -> float:
    if first.isdigit() and second.isdigit():
        return 0.3  # so that a number alone is not random
    return (first.islower() and second.isupper()) or (first + second).lower() not in _USUAL_PAIRS
