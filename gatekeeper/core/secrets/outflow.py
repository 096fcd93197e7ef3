"""Finds the acts that would carry a secret out, and the ones that would write a mask."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from gatekeeper.core.acts import CHANGES, GUESSED, SECRET_VALUE, SENT_LATER, Act
from gatekeeper.core.hosts import url_host
from gatekeeper.core.model import Contract
from gatekeeper.core.patterns import to_bytes
from gatekeeper.core.secrets import formats, looks
from gatekeeper.core.secrets.finder import MASK, SecretFinder
from gatekeeper.core.secrets.position import SecretPosition, positions
from gatekeeper.core.secrets.services import is_own_host

_OUTWARD = ("fetch", "send", "destroy")
_KEEPS_A_MESSAGE = re.compile(r"git (commit|tag|notes|merge)")
_POSTS_A_MESSAGE = re.compile(r"(gh|glab|tea|hub) (issue|pr|mr)|s?(end)?mailx?")
_SPEAKS_HTTP = re.compile(r"\b(?:https?|curl|wget|xh)\b")
_PROSE_FILE = re.compile(r"\.(md|mdx|rst|adoc|txt|log)$", re.IGNORECASE)
_PROSE_ARGUMENT = re.compile(r"(?i)body|title|comment|message|text|description|summary|subject")
_REPLACED_ARGUMENT = re.compile(r"(?i)old.*|search|find")
_HEADER_ARGUMENT = re.compile(r"(?i)authorization|[\w-]*-(key|token)")
_MOST_SECRETS = 50  # of one text whose place is worked out; the others count as leaving


class Argument(NamedTuple):
    key: str
    text: str


class Sent(NamedTuple):
    """A secret in a call's arguments."""

    argument: Argument
    start: int  # in the argument's text
    value: str
    name: str

    def __repr__(self) -> str:
        return f"Sent({self.name!r})"


def arguments_of(value: Any, key: str = "") -> Iterator[Argument]:
    if isinstance(value, str):
        yield Argument(key, value)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from arguments_of(each, key)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from [Argument(key, name)] if isinstance(name, str) and len(name) > 15 else ()
            yield from arguments_of(each, str(name))


def secrets_sent(finder: SecretFinder, arguments: Sequence[Argument]) -> list[Sent]:
    found = []
    for argument in arguments:
        data, done, start = to_bytes(argument.text), 0, 0
        for span in finder.find(data):
            start += len(data[done : span.start].decode(errors="surrogatepass"))
            done, value = span.start, data[span.start : span.end].decode(errors="surrogatepass")
            if not (span.name == formats.CREDENTIAL and looks.is_hash(value)):
                found.append(Sent(argument, start, value, span.name))
    return found


def _carrying(act: Act, sent: Sequence[Sent]) -> Act:
    values = sha256(ascii(sorted({each.value for each in sent})).encode()).hexdigest()[:16]
    note = f"holds the secret {sent[0].name}"
    return act._replace(tags=act.tags | {SECRET_VALUE}, note=note, stake=values)


@dataclass(frozen=True)
class Outflow:
    """One call's arguments. The functions tell of files, and are used only for a find."""

    own: Contract | None  # for one of the host's own tools
    arguments: Sequence[Argument]
    finder: SecretFinder
    is_shared: Callable[[Act], bool]  # git would take in the file that the act writes
    text_of: Callable[[str], str]

    def marked(self, acts: list[Act], sent: Sequence[Sent]) -> list[Act]:
        """The acts, with a tag and a note on each that carries a secret."""
        carried: dict[Act, list[Sent]] = {}
        for number, each in enumerate(sent):
            for act in self._carriers(acts, each, is_placed=number < _MOST_SECRETS):
                carried.setdefault(act, []).append(each)
        return [_carrying(act, carried[act]) if act in carried else act for act in acts]

    def _carriers(self, acts: list[Act], sent: Sent, *, is_placed: bool) -> Iterator[Act]:
        key, line = sent.argument
        if self.own is None:
            if not self._is_own_header(sent):
                yield from (act for act in acts if GUESSED not in act.tags)
        elif key in self.own.shell:
            for position in positions(line, sent.start) if is_placed else [SecretPosition(line)]:
                for act in acts:
                    if position.concerns(act, line) and self._carries(act, sent, position):
                        yield act
        elif not (self.own.shell and self.own.builtin and key == self.own.builtin.reason):
            yield from (act for act in acts if self._carries(act, sent, SecretPosition(line)))

    def _carries(self, act: Act, sent: Sent, position: SecretPosition) -> bool:
        if SENT_LATER in act.tags and act.host:
            return "loopback" not in act.tags and not is_own_host(sent.name, act.host)
        if act.effect in _OUTWARD and not act.path:
            if "loopback" in act.tags or act.host in ("localhost", "127.0.0.1", "::1"):
                return False
            # Nothing says which database a password is for. A webhook's address is its secret.
            is_header = position.is_credential and _SPEAKS_HTTP.search(position.command)
            if act.host and (is_header or url_host(sent.value) == act.host):
                return not is_own_host(sent.name, act.host)
            return not position.is_credential
        if act.effect != "write" or position.is_credential:
            return False
        if act.path is None:
            return bool(_KEEPS_A_MESSAGE.match(" ".join(act.command)))
        return sent.value not in self.text_of(act.path) and self.is_shared(act)

    def _is_own_header(self, sent: Sent) -> bool:
        """As an HTTP tool of an MCP server takes it: beside the address of its own service."""
        hosts = [url_host(text) for key, text in self.arguments if key.lower() == "url"]
        is_header = _HEADER_ARGUMENT.fullmatch(sent.argument.key) and hosts
        return bool(is_header) and all(each and is_own_host(sent.name, each) for each in hosts)

    def written_mask(self, acts: list[Act]) -> str | None:
        """A mask that the call would store or use as if it were the value."""
        for key, text in self.arguments:
            if "masked-secret" not in text or _REPLACED_ARGUMENT.fullmatch(key):
                continue
            if self.own and self.own.builtin and key == self.own.builtin.reason:
                continue
            for mask in {match[0]: match for match in MASK.finditer(text)}.values():
                if any(self._stores(act, key, mask[0]) for act in self._near(acts, key, mask)):
                    return mask[0]
        return None

    def _near(self, acts: list[Act], key: str, mask: re.Match[str]) -> list[Act]:
        if self.own is None:
            return [act for act in acts if act.path or act.command] or acts
        if key not in self.own.shell:
            return acts
        places = list(positions(mask.string, mask.start(), follow=False))
        return [act for act in acts if any(each.concerns(act, mask.string) for each in places)]

    def _stores(self, act: Act, key: str, mask: str) -> bool:
        """Quoting a mask in a message, or in a note that held no secret, loses nothing."""
        if act.path:
            if act.effect != "write" or mask in (held := self.text_of(act.path)):
                return False
            return not _PROSE_FILE.search(act.path) or bool(self.finder.find(to_bytes(held)))
        if self.own is None and not act.command:
            return act.effect in (None, *CHANGES) and not _PROSE_ARGUMENT.fullmatch(key)
        command = " ".join(act.command)
        is_message = _KEEPS_A_MESSAGE.match(command) or _POSTS_A_MESSAGE.match(command)
        return act.effect in CHANGES and not is_message
