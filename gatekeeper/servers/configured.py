"""One MCP server, as an `mcpServers` entry describes it. Nothing here starts or contacts it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote

HIDDEN = "[hidden]"
_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}")
_SECRET_NAME = re.compile(r"key|token|secret|pass|auth|credential|cookie", re.I)
_URL = re.compile(r"(\w+://)(?:[^/\s:]*:?([^/\s]*)@)?([^/?#\s]*)(\S*)")


class ServerError(Exception):
    """The configuration or a server cannot be used. The text gives the cause, and no secret."""


@dataclass(frozen=True)
class Server:
    name: str
    scope: str  # user, project, local, managed or plugin
    file: str
    folder: str  # where the host would start it
    entry: Mapping[str, Any] = field(repr=False)  # as written, with its variables
    environment: Mapping[str, str] = field(repr=False)

    @property
    def kind(self) -> str:
        return str(self.entry.get("type") or ("stdio" if "command" in self.entry else "http"))

    @property
    def prefix(self) -> str:
        return f"mcp__{normalise(self.name)}__"

    @property
    def launch(self) -> list[str]:
        """Its address, or its command and arguments, as written. They may hold secrets."""
        return [
            *(str(self.entry.get(key, "")) for key in ("url", "command")),
            *self._written("args"),
        ]

    def setting(self, key: str, default: Any) -> Any:
        """A key of the entry, which must be of the default's type, with `${VAR}` expanded."""
        value = self.entry.get(key) or default
        if not isinstance(value, type(default)):
            raise ServerError(f"its `{key}` in {self.file} is of the wrong type")
        if isinstance(value, dict):
            return {name: self._expand(each) for name, each in value.items()}
        return list(map(self._expand, value)) if isinstance(value, list) else self._expand(value)

    def _expand(self, value: object) -> str:
        def found(match: re.Match[str]) -> str:
            if (text := self.environment.get(match[1], match[2])) is None:
                raise ServerError(f"it needs the variable {match[1]}, which is not set")
            return text

        return _VARIABLE.sub(found, str(value))

    def describe(self) -> str:
        """What would be started or contacted, with variables left as they are written."""
        if self.kind != "stdio":
            return _URL.sub(r"\1\3", str(self.entry.get("url", "")))
        words = [str(self.entry.get("command", "")), *self._written("args")]
        return _hide(_URL.sub(r"\1\3", " ".join(words)), self._secrets())

    def scrub(self, text: str) -> str:
        """Servers echo their settings in descriptions and errors."""
        return _hide(text, self._secrets())

    def _written(self, key: str) -> list[str]:
        value = self.entry.get(key)
        return list(map(str, value)) if isinstance(value, list) else []

    def _secrets(self) -> Iterator[str]:
        def lenient(text: object) -> str:
            return _VARIABLE.sub(lambda m: self.environment.get(m[1], m[2] or ""), str(text))

        texts = [lenient(each) for each in (self.entry.get("url", ""), *self._written("args"))]
        for key in ("env", "headers"):
            section = self.entry.get(key)
            for name, written in section.items() if isinstance(section, dict) else ():
                texts.append(value := lenient(written))
                parts = [value, *(lenient(each[0]) for each in _VARIABLE.finditer(str(written)))]
                if _SECRET_NAME.search(name):
                    yield from (*parts, value.rpartition(" ")[2])
                else:
                    yield from (part for part in parts if len(part) >= 8)
        for match in (match for text in texts for match in _URL.finditer(text)):
            yield from (match[2] or "", unquote(match[2] or ""))
            yield from re.findall(r"(?<==)[^&]{8,}|[\w-]{24,}", match[4])
        options = r"(?:^| )-*([\w-]+)(?:[=:] ?| )(?=(?:Bearer )?([^-\s]\S*))"
        for name, value in re.findall(options, " ".join(map(lenient, self._written("args")))):
            yield from [value] * bool(_SECRET_NAME.search(name))
        inherited = self.environment.items()
        yield from (text for name, text in inherited if _SECRET_NAME.search(name) and text[7:])


class Tool(NamedTuple):
    name: str  # as hooks get it
    description: str
    schema: Any
    hints: Mapping[str, bool]


class Listing(NamedTuple):
    server: Server
    tools: list[Tool]


def _hide(text: str, secrets: Iterator[str]) -> str:
    for secret in sorted((each for each in secrets if len(each) >= 4), key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return text


def normalise(name: str) -> str:
    """As it stands in a tool's name. A character past U+FFFF counts as two."""
    return re.sub(r"[^A-Za-z0-9_-]", lambda match: "__" if match[0] > "\uffff" else "_", name)
