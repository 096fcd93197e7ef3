"""Requests that destroy something, though their method is not DELETE."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import parse_qsl, unquote

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.findings import is_loopback
from gatekeeper.shell.languages import database
from gatekeeper.shell.values import HOLE, Value
from gatekeeper.shell.vocabulary import Vocabulary

_NAMES = Vocabulary("requests")
_WORD = re.compile(r"[A-Z]?[a-z]++|[A-Z]++")
_FILE_NAME = re.compile(r"\.(?!json|php|drop|wipe)[a-z]{1,4}$")
_PAIR = re.compile(r"([\w.-]++)(?::?=++|: ?)(.*)", re.DOTALL)
_JSON_PAIR = re.compile(r'"(\w++)"\s*+:\s*+"((?:[^"\\]|\\.)*+)"')
_GRAPHQL = re.compile(r'"(?:[^"\\]|\\.)*+"?|#[^\n]*+|(@?\w++(?:\s*+:)?|[{}()])')
_REDIS_WORDS = re.compile(r"flush[\w ]*+", re.IGNORECASE)  # Redis takes no `query`

Field = tuple[str, str]  # a name, which is "" for a whole body, and its value


def judge(call: ProgramCall) -> None:
    """A command's request, from its URLs, bodies and headers."""
    if not (urls := call.values("url", "saved-url", "api-path")) or "destroy" in call.effects:
        return
    fields: list[Field] = []
    for value in call.values("data", "field", "header", "api-field"):
        name, at, file = value.text.partition("@")
        is_file = at and re.fullmatch(r"(?:\w+=?)?", name)
        for text in _texts(call, Value(file)) if is_file else _behind(call, [value]):
            fields += read_body(f"{name.rstrip('=')}={text}" if is_file and name else text)
    for value in call.values("upload"):
        fields += (field for text in _texts(call, value) for field in read_body(text))
    sends = "send" in call.effects or "api-field" in call.roles
    request(call, [url.text for url in urls], fields, call.hosts, sends=sends)


def _texts(call: ProgramCall, file: Value) -> Iterator[str]:
    return _behind(call, call.contents(file) or call.findings.on_disk(file, call.scope))


def _behind(call: ProgramCall, values: Iterable[Value]) -> Iterator[str]:
    for value in values:
        yield value.text
        yield from (text for _, text in call.scripts_in(value))


def read_body(text: str) -> Iterator[Field]:
    """The named values in JSON, a form or a header."""
    if text.lstrip().startswith(("{", "[")):
        try:
            yield from _leaves("", json.loads(text.replace(HOLE, "0"), strict=False))
        except (ValueError, RecursionError):
            yield from ((key, re.sub(r"\\n|\\", " ", v)) for key, v in _JSON_PAIR.findall(text))
    elif pair := _PAIR.fullmatch(text):
        yield from [(pair[1], pair[2]), *parse_qsl(text)]
    else:
        yield "", text


def _leaves(key: str, value: object) -> Iterator[Field]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        yield from (leaf for item in value for leaf in _leaves(key, item))
    elif isinstance(value, dict):
        yield from (leaf for name, item in value.items() for leaf in _leaves(name, item))


def request(
    call: ProgramCall, urls: list[str], fields: list[Field], hosts: list[str | None], *, sends: bool
) -> None:
    paths = [url.partition("?")[0].split("://")[-1].partition("/")[2] for url in urls]
    fields = fields + [field for url in urls for field in parse_qsl(url.partition("?")[2])]
    actions = [name for path in paths for name in _endpoint(path)] if sends else []
    is_search = any("search" in path for path in paths)
    for key, text in dict.fromkeys((key.lower(), text) for key, text in fields):
        # `?type=delete` is a filter, but `?Action=DeleteStack` acts whatever the method.
        names_action = key in _NAMES["action_keys"] and (sends or key == "action")
        if names_action and " " not in text.strip():
            actions.append(text.strip().rpartition(".")[2])
        if key in ("", "query"):
            actions += _mutations(text)
        is_query = key != "q" or any(path.rstrip("/").endswith("query") for path in paths)
        is_lookup = is_search or (key in ("q", "query") and _REDIS_WORDS.fullmatch(text))
        if (not key or key in _NAMES["sql_keys"]) and is_query and not is_lookup:
            # What is sent to an application on this machine is a test of that application.
            reached = [host for host in hosts or [None] if not (key and is_loopback(host))]
            database.losses(call, text, None, reached)
    if action := next(filter(_destroys, actions), None):
        note = f"it calls `{Value(action[:60]).shown}`"
        for host in dict.fromkeys(hosts or [None]):
            call.add_at(host, "destroy", {"cloud"}, note)


def _endpoint(path: str) -> list[str]:
    """The names that may be a path's action: the last, or the one before an id. Not a file's."""
    names = re.split("[/:]", unquote(path))
    return [name for name in filter(None, names) if not _FILE_NAME.search(name)][-2:]


def _destroys(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(re.sub(r"[_.](?:v\d+|json|php)$", "", name))]
    if not words or not _NAMES["lose_nothing"].isdisjoint(words):
        return False
    mild = _NAMES["mild_verbs"]
    if words[0] in mild or words[-1] in mild:
        nouns = [word.removesuffix("s") for word in words if word not in mild]
        return not nouns or (len(nouns) == 1 and nouns[0] in _NAMES["resources"])
    return not _NAMES["verbs"].isdisjoint((*words[:2], words[-1]))


def _mutations(document: str) -> Iterator[str]:
    """The top-level fields of the mutations in a GraphQL document."""
    depth, in_mutation = 0, False
    for token in filter(None, _GRAPHQL.findall(document) if "mutation" in document else ()):
        if token in "{(":
            depth += 1 if token == "{" else 100
        elif token in "})":
            depth -= 1 if token == "}" else 100
            in_mutation &= depth > 0 or token == ")"
        elif not depth:
            in_mutation |= token == "mutation"
        elif depth == 1 and in_mutation and token.isidentifier():
            yield token
