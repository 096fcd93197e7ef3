"""Destinations as whole, normalised values: read from a field, or found in running text."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import accumulate, islice
from typing import NamedTuple

import regex

from gatekeeper.core.hosts import host_matches, normalise_host, url_host
from gatekeeper.core.patterns import as_text, fold, nfkc

EMAIL, ACCOUNT, HOST, URL, NAME, ID = KINDS = ("email", "account", "host", "url", "name", "id")
FINDABLE = (EMAIL, ACCOUNT, HOST, URL)  # their form shows where they start and end in a text

Phrase = tuple[str, ...]  # words that stand next to each other

_FEWEST_DIGITS = 6  # in an account number
_SHORTEST_IBAN = 15
_LONGEST_HOST = 800  # as written, with percent escapes
# "June 13" names no file and "pay 100" no account, so a value like these must be set off as one.
_COMMON = {ID: r"\d{1,4}|[a-z]{1,15}", ACCOUNT: r"\D*+\d.*"}
_ID_LABELS = ("#", "id", "no", "nr", "number")
_QUOTES = "'\"`"
_PLAIN_QUOTES = str.maketrans("‘’“”「」", '\'\'""""')
# Without a scheme or `www.`, only the ending tells a site from a file's name or a missed space.
_SITE_ENDING = (
    "[a-z]{2}|app|biz|blog|click|cloud|club|com|dev|edu|email|gov|help|icu|info|int|link|live|mil"
    "|net|news|one|online|org|page|pro|shop|site|space|store|support|tech|top|vip|website|xyz"
)
_FILE_ENDING = "cc|cs|db|go|gz|hs|js|kt|md|mk|mov|pl|py|rb|rs|sh|so|ts|xz|zip"

# These scripts have no spaces, so each character is a word, and none is part of an address.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_LETTER = rf"[\w--[{_UNSPACED}]]"
_DOMAIN = rf"{_LETTER}[{_LETTER}\-]*+(?:\.{_LETTER}[{_LETTER}\-]*+)++"
_LOCAL = rf"[{_LETTER}.+'\-]"
_ADDRESS = rf"(?:{_LOCAL}|[=\&])++@{_DOMAIN}"

_WORD = rf"{_LETTER}++(?:(?:[.@+/:\-]++|'(?![sS]\b)|(?<=\d),(?=\d{{3}}\b)){_LETTER}++)*+|\S"
_MAILBOX = r'(?:"[^"]*+"|[^,;\n])++'
_ONE_MAILBOX = rf'(?:"([^"]*+)"\s*+|([^<>@"]*+))<({_ADDRESS})>|(?i:mailto:)?({_ADDRESS})'
_EMAIL_IN_TEXT = rf"(?<!{_LOCAL}|@)({_LOCAL}++)@({_DOMAIN})(?!@)"
_PATH = rf"[^\s<>\"`|、。{_UNSPACED}]"
_LINK_IN_TEXT = (
    rf"(?i:https?|ftps?|wss?)://[^\s<>\"`|]++"
    rf"|(?={_LETTER})(?<!{_LETTER}(?:\-*|\.)|{_LOCAL}@)(?<host>{_DOMAIN}|localhost\b)"
    rf"(?!{_LOCAL}{{0,64}}+@)(?::\d++)?(?<path>[/?]{_PATH}++)?"
)
_IBAN_IN_TEXT = (
    r"(?<![a-z\d])[a-z]{2}\d\d[a-z\d]*+(?:[ \-][a-z]{4}(?=[ \-]\d))?"
    r"(?:[ \-][a-z]*+\d[a-z\d]*+){0,8}"
)
_NUMBER_IN_TEXT = r"(?<![a-z\d])[a-z]*+\d[a-z\d]*+(?:[.\-][a-z\d]++)*+"
_GROUPS_IN_TEXT = r"(?<![a-z\d]|\d[ .\-])\d++(?:(?:[ .\-]|\) ?| \()\d++)++(?![a-z])"
_SHORT = r"""['"`#]?\d{1,4}(?![a-z\d]|[.:/\-]\d|,\d{3}\b)['"`]?"""
_LABELLED = (
    rf"(?<![a-z])([a-z]++|[#{_UNSPACED}])(?:[.:=]| is| are)? ?"
    rf"({_SHORT}(?:(?:,? (?:and|or) |, ?){_SHORT}){{0,50}}+)"
)


@cache
def _compiled(source: str) -> regex.Pattern[str]:
    """On first use, so that a policy with no destinations compiles nothing."""
    return regex.compile(source, regex.VERSION1)


class DestinationValue(NamedTuple):
    """A destination in the form in which it compares."""

    kind: str
    text: str
    formed: bool = True  # False for a name or an id, and for text that is not of its kind's form

    @property
    def key(self) -> str:
        return f"{self.kind} {self.text}"  # no word holds a space, so a key is never a word


def _plain(text: str) -> str:
    return nfkc(text).translate(_PLAIN_QUOTES)


def words(text: str, most: int | None = None) -> list[str]:
    """A text's words and marks. An address, a date or a path is one word, so no part matches."""
    return [found[0] for found in islice(_compiled(_WORD).finditer(fold(_plain(text))), most)]


def read(kind: str, field: object) -> list[DestinationValue]:
    """The destinations that one field holds. What cannot be parsed compares as a whole."""
    text = _plain(as_text(field)).strip()
    if field is None or not text:
        return []
    if kind == EMAIL:
        parts = (part.strip() for part in _compiled(_MAILBOX).findall(text))
        return [_mailbox(part) or _whole(kind, part) for part in parts if part] or [
            _whole(kind, text)
        ]
    if kind == ACCOUNT:
        return [_account(text) or _whole(kind, text)]
    if kind in (HOST, URL):
        return [_link(kind, text) or _whole(kind, text)]
    return [_whole(kind, text)]


def _whole(kind: str, text: str) -> DestinationValue:
    text = " ".join(fold(text).split())
    is_marked = kind in (NAME, ID) and text[0] in "#@" and len(text) > 1
    return DestinationValue(kind, text[is_marked:], formed=False)


def _email(local: str, domain: str) -> DestinationValue:
    return DestinationValue(EMAIL, f"{local.lower()}@{normalise_host(domain)}")


def _mailbox(text: str) -> DestinationValue | None:
    if (match := _compiled(_ONE_MAILBOX).fullmatch(text)) is None:
        return None
    address, shown = match[3] or match[4], match[1] or ""
    if "@" in shown and shown.lower() != address.lower():
        return None  # servers disagree on which of the two is meant
    return _email(*address.split("@"))


def _account(text: str) -> DestinationValue | None:
    packed = _compiled(r"[\s.()+\-]").sub("", text.lower())
    is_number = packed.isalnum() and sum(map(str.isdigit, packed)) >= _FEWEST_DIGITS
    return DestinationValue(ACCOUNT, packed) if is_number else None


def _link(kind: str, text: str) -> DestinationValue | None:
    parts = _compiled(r"(?is)(?:[a-z][a-z\d+.\-]*+://)?([^/?#]*+)([^#]*+).*").fullmatch(text)
    if parts is None or len(parts[1].rpartition("@")[2]) > _LONGEST_HOST:
        return None
    # Clients disagree on where a host with a backslash or a space in it ends.
    if _compiled(r"[\\\s]").search(parts[1]) or not (host := url_host(text)):
        return None
    host = host.removeprefix("www.") if host.count(".") > 1 else host
    if kind == HOST:
        return DestinationValue(HOST, host)
    port = _compiled(r":\d+$").search(parts[1])
    return DestinationValue(URL, host + (port[0] if port else "") + parts[2].rstrip("/"))


def find(text: str, kinds: Collection[str], *, outgoing: bool = False) -> list[DestinationValue]:
    """The destinations in running text.

    In a source, a doubtful spelling gives each of its readings. In `outgoing` text, which is
    being checked, it gives the one that a reader's program would follow.
    """
    text, found = _plain(text), list[DestinationValue | None]()
    if EMAIL in kinds and "@" in text:
        for local, domain in _compiled(_EMAIL_IN_TEXT).findall(text):
            found += (_email(local.lstrip("'."), each) for each in _readings(domain, outgoing))
    if linked := [kind for kind in (HOST, URL) if kind in kinds]:
        found += (_link(kind, link) for link in _links(text, outgoing) for kind in linked)
    if ACCOUNT in kinds:
        found += map(_account, _numbers(text.lower(), outgoing))
    return list(dict.fromkeys(filter(None, found)))


def _readings(domain: str, outgoing: bool) -> list[str]:
    """In `see example.com.Then call`, a sentence starts without its space."""
    start, _, last = domain.rpartition(".")
    is_glued = last.istitle() and "." in start and start.rpartition(".")[2].islower()
    if outgoing:
        return [start if is_glued and not _is_site_ending(last.lower()) else domain]
    return [domain, start] if is_glued else [domain]


def _is_site_ending(ending: str) -> bool:
    return bool(_compiled(_SITE_ENDING).fullmatch(ending)) and not _is_file_ending(ending)


def _is_file_ending(ending: str) -> bool:
    return _compiled(_FILE_ENDING).fullmatch(ending) is not None


def _links(text: str, outgoing: bool) -> Iterator[str]:
    for match in _compiled(_LINK_IN_TEXT).finditer(text):
        if (host := match["host"]) is None:
            yield from _full_links(match[0], outgoing)
            continue
        host = host.strip("_")  # emphasis in markdown
        for each in [host] if match["path"] else _readings(host, outgoing):
            if _is_site(each, bool(match["path"]), outgoing):
                yield _trimmed(match[0].strip("_")) if each == host else each


def _full_links(text: str, outgoing: bool) -> Iterator[str]:
    """A run without spaces may hold several: `[https://a.example](https://b.example)`."""
    for part in _compiled(r"\]\(|[,;](?=\w+://)|[、。]").split(text):
        scheme, slashes, rest = _trimmed(part).partition("://")
        if not slashes:
            continue
        if outgoing:  # as a browser reads it
            yield scheme + slashes + _trimmed(rest.replace("\\", "/"))
            continue
        rest = _trimmed(_compiled(rf"[{_UNSPACED}]").split(rest, 1)[0]) or rest
        yield from (scheme + slashes + each for each in _readings(rest, False))


def _is_site(host: str, has_path: bool, outgoing: bool) -> bool:
    ending = host.rpartition(".")[2]
    if host.lower().startswith("www.") or _compiled(r"\d{1,3}(?:\.\d{1,3}){3}").fullmatch(host):
        return True
    if outgoing and ending.istitle() and len(ending) == 2 and not has_path:
        return False  # "thanks.It was"
    if _is_site_ending(ending.lower()) or (has_path and ending.isalpha() and ending != "js"):
        return True
    return not outgoing and ending.isalpha() and not _is_file_ending(ending.lower())


def _trimmed(link: str) -> str:
    """Without the punctuation of the sentence around it."""
    closers = "" if "(" in link else ")"
    return link.rstrip(".,;:!?'*}" + closers + ("" if "[" in link else "]"))


def _numbers(text: str, outgoing: bool) -> Iterator[str]:
    ibans = _compiled(_IBAN_IN_TEXT)
    for spaced in ibans.findall(text):
        # An amount may follow the last group, so the check digits say where the number ends.
        starts = list(accumulate(spaced.replace("-", " ").split()))
        checked = [each for each in starts if len(each) >= _SHORTEST_IBAN and _checks_out(each)]
        whole = starts[0] if len(starts[0]) >= _SHORTEST_IBAN else starts[-1]
        if checked or len(whole) >= _SHORTEST_IBAN or not outgoing:
            yield checked[-1] if checked else whole
    if not outgoing:  # any long number might be an account, but is no cause for a question
        rest = ibans.sub("|", text)
        yield from _compiled(_GROUPS_IN_TEXT).findall(rest)
        yield from _compiled(_NUMBER_IN_TEXT).findall(rest)


def _checks_out(iban: str) -> bool:
    if len(iban) > 34 or not iban.isascii():
        return False
    return int("".join(str(int(char, 36)) for char in iban[4:] + iban[:4])) % 97 == 1


def labelled_numbers(text: str) -> Iterator[str]:
    """Each short number with the word before it: `files 3 and 4` gives `file 3` and `file 4`."""
    matches = _compiled(_LABELLED).finditer(fold(_plain(text)), overlapped=True)
    for match in matches:
        yield from (_labelled(match[1], each) for each in _compiled(r"\d+").findall(match[2]))


def _labelled(label: str, number: str) -> str:
    return f"after {label.removesuffix('s')} {number}"


def phrases(value: DestinationValue, labels: Iterable[str] = ()) -> list[Phrase]:
    """The ways in which a text gives `value`. `labels` are words that may introduce an id."""
    if value.formed:
        is_bare = value.kind == HOST and "." not in value.text  # a name on the local network
        return [(value.key,), (value.text,)] if is_bare else [(value.key,)]
    spelt = tuple(words(value.text))
    if value.kind not in _COMMON or not _compiled(_COMMON[value.kind]).fullmatch(value.text):
        return [spelt]
    quoted = [(quote, *spelt, quote) for quote in _QUOTES]
    before = [*_ID_LABELS, value.kind, *(each[-1] for label in labels if (each := words(label)))]
    if value.text.isdigit() and len(value.text) <= 4:
        return quoted + [(_labelled(label, value.text),) for label in before]
    return quoted + [(label, *mark, *spelt) for label in before for mark in ((), (":",), ("=",))]


def is_listed(value: DestinationValue, known: Iterable[str]) -> bool:
    """Whether a policy's list has it: as itself, as `*@domain`, or as `*.domain` for a link."""
    for entry in known:
        if not entry.startswith(("*@", "*.")):
            if value in read(value.kind, entry):
                return True
        elif value.formed and (value.kind == EMAIL) == entry.startswith("*@"):
            host = value.text.partition("@")[2] if value.kind == EMAIL else url_host(value.text)
            pattern = normalise_host(entry.removeprefix("*@"))
            spellings = [host] if value.kind == EMAIL else [host, f"www.{host}"]
            if any(host_matches(each or "", [pattern]) for each in spellings):
                return True
    return False
