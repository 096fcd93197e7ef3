"""Reads the secret values out of a protected file, whatever its form."""

from __future__ import annotations

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from gatekeeper.core.patterns import to_bytes
from gatekeeper.core.secrets import formats, looks
from gatekeeper.core.secrets.known import KnownSecret

Entry = tuple[str, str]  # a name and its value

_QUOTED = r"""\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''|"(?:[^"\\]|\\(?s:.))*+"|'[^']*+'|`[^`]*+`"""
# dotenv, shell, INI, properties, tfvars and npmrc, also in a comment, where old values are kept.
_ASSIGNMENT = re.compile(
    r"^[ \t#;-]*+(?:export[ \t]++|set[ \t]++)?(?://\S*:(?=_))?[\"']?([\w.@/-]++)[\"']?"
    rf"[ \t]*+[=:](?!//)[ \t]*+({_QUOTED}|.*)",
    re.MULTILINE,
)
_NETRC = re.compile(r'(?:^|\s)(password)\s+("[^"\n]*"|\S+)')
_XML = re.compile(r'<([\w.-]+)>([^<\n]+)</|key="([^"\n]+)"\s+value="([^"\n]+)"')
_URL_PASSWORD = re.compile(r"://[^\s:/@]*+:(\S+)@")
_URL_PART = re.compile(r"[?&;]([\w-]+)=([^&#;\s]+)|/([\w-]{20,}+)")
_CONNECTION_PART = re.compile(r"(?:^|[; ])(\w+)=([^;\s]+)")
_PATH = re.compile(r"(?:~|\.{0,2})/[\w.-]+(?:/[\w.-]*)*|[\w./-]+\.(?:json|pem|key|txt|ya?ml)")
_BARE_LINES = 3  # a file with no names and no more lines than this is one secret a line
_SHORTEST, _SHORTEST_ANYWHERE, _SHORTEST_PHRASE, _LONGEST = 4, 8, 16, 4096


def secrets_in(file_name: str, text: str) -> list[KnownSecret]:
    """`text` is decoded, with plain line ends."""
    data = to_bytes(text)
    found = [
        KnownSecret(span.name, data[span.start : span.end].decode())
        for span in formats.find(data)
        if span.name == formats.PRIVATE_KEY and span.end - span.start >= _SHORTEST_PHRASE
    ]
    if text.lstrip().startswith(("-----BEGIN", "Bag Attributes")):
        return found
    entries = list(dict.fromkeys(_entries(file_name, text)))
    ordinary = {value for name, value in entries if looks.names_no_secret(name)}
    for name, value in (secret for entry in entries for secret in _secret_parts(*entry)):
        if _SHORTEST <= len(value) <= _LONGEST and not looks.is_placeholder(value):
            is_drawn_number = value.isdecimal() and "000" not in value
            is_common = looks.is_plain(value) and not is_drawn_number
            shortest = _SHORTEST_PHRASE if is_common else _SHORTEST_ANYWHERE
            weak = len(value) < shortest or (value in ordinary and not looks.is_random(value))
            found.append(KnownSecret(name, value, weak))
    return list(dict.fromkeys(found))


def _entries(file_name: str, text: str) -> Iterator[Entry]:
    if file_name.endswith("netrc"):
        yield from ((name, value.strip('"')) for name, value in _NETRC.findall(text))
    elif file_name.endswith(("pgpass", "htpasswd")):
        yield from (("password", line.rpartition(":")[2]) for line in text.split("\n"))
    elif isinstance(document := _document(file_name, text), dict | list):
        yield from _leaves(document, "", set())
    elif text.lstrip().startswith("<"):
        yield from ((a or c, b or d) for a, b, c, d in _XML.findall(text))
    else:
        assigned = [(name, raw) for name, raw in _ASSIGNMENT.findall(text) if raw.strip("= ")]
        yield from ((name, value) for name, raw in assigned for value in _readings(raw))
        lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] != "#"]
        yield from (("url", line) for line in lines if "://" in line and " " not in line)
        if not assigned and len(lines) <= _BARE_LINES:
            name = file_name if looks.names_a_secret(file_name) else "secret"
            yield from ((name, line) for line in lines if line[0] != "[" and line[-1] != "=")
            yield from ((name, line) for line in lines if looks.is_random(line))


def _document(file_name: str, text: str) -> Any:
    """None for another form, or for a broken file, which is then read line by line."""
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith(("{", '["', "[{", "[\n")):
            return json.loads(text)
        if file_name.endswith(".toml"):
            import tomllib

            return tomllib.loads(text)
        if file_name.endswith((".yaml", ".yml", "kubeconfig")):
            import yaml

            with suppress(yaml.YAMLError):  # this loader keeps every value as it was written
                documents = yaml.load_all(text, yaml.BaseLoader)
                return [each for each in documents if not isinstance(each, str)] or None
    return None


def _leaves(node: Any, name: str, seen: set[int]) -> Iterator[Entry]:
    if isinstance(node, dict | list):
        if id(node) in seen:  # a YAML alias
            return
        seen.add(id(node))
    if isinstance(node, list):
        for each in node:
            yield from _leaves(each, name, seen)
    elif isinstance(node, dict):
        if node.get("kind") == "Secret" and isinstance(node.get("data"), dict):
            yield from _decoded(node["data"])
        for key, each in node.items():
            own = str(node.get("name", name)) if key == "value" else key
            # Under `api_keys`, `stripe` is a secret too.
            inherits = name.lower().endswith("s") and looks.names_a_secret(name)
            is_silent = inherits and not looks.names_a_secret(own)
            yield from _leaves(each, f"{name}.{own}" if is_silent else own, seen)
    elif isinstance(node, str | int) and not isinstance(node, bool):
        assignment = None if name.isupper() else re.fullmatch(r"([A-Z_0-9]+)=(.+)", str(node))
        yield (assignment[1], assignment[2]) if assignment else (name, str(node).strip())


def _decoded(data: dict[str, Any]) -> Iterator[Entry]:
    """A Kubernetes secret's values, which are written in base64."""
    for name, value in data.items():
        with suppress(ValueError, TypeError):
            yield name, b64decode(value).decode().strip()


def _readings(raw: str) -> set[str]:
    """Loaders differ over escapes and comments, so each reading of the value counts."""
    raw = raw.strip()
    if not re.fullmatch(_QUOTED, raw):
        return {re.split(r"\s+[#;]", raw)[0].removesuffix(",").strip("\"'")}
    inner = raw[3:-3] if raw.startswith(('"""', "'''")) else raw[1:-1]
    return {inner, re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], inner)}


def _secret_parts(name: str, value: str) -> Iterator[Entry]:
    if "-----BEGIN" in value:
        return
    if value.startswith("{") and isinstance(document := _document("", value), dict):
        for entry in _leaves(document, name, set()):
            yield from _secret_parts(*entry)
    elif "://" in value:
        for password in _URL_PASSWORD.findall(value):
            yield from ((name, password), (name, unquote(password)))
        for key, given, segment in _URL_PART.findall(value):
            if looks.names_a_secret(key) or looks.is_random(segment or given, 20):
                is_id = looks.names_no_secret(key) or (looks.is_hash(segment) and "@" not in value)
                yield from [] if is_id else [(name, segment or given)]
    elif len(parts := _CONNECTION_PART.findall(value)) > 1:
        yield from ((name, part) for key, part in parts if looks.names_a_secret(key))
    elif _PATH.fullmatch(value) and not looks.is_random(value):
        return
    elif looks.names_a_secret(name):
        lines = value.removeprefix("Bearer ").split("\n")
        yield from ((name, line.strip()) for line in lines)
    elif looks.is_random(value, 20) and not looks.names_no_secret(name):
        yield from [] if "-" in value and looks.is_hash(value) else [(name, value)]
