"""The shapes of a policy's special values: regexes, durations, patterns, schemas and matches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import bracex
import regex

from gatekeeper.core.matching import Expected
from gatekeeper.core.paths import MOST_ALTERNATIVES, ROOTS
from gatekeeper.core.schemas import Schema
from gatekeeper.policy.document import Node
from gatekeeper.policy.exceptions import end_of
from gatekeeper.policy.problems import is_near, nearest
from gatekeeper.policy.shapes import (
    Anything,
    Boolean,
    Choice,
    Either,
    Integer,
    Json,
    Key,
    ListOf,
    MapOf,
    Name,
    Object,
    Recursive,
    Reference,
    Report,
    Shape,
    Text,
)

Fault = tuple[str, str] | None
LISTED = "x-listed"  # in a drafted schema: the digest of the one that the server listed
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhdw])")
_SLOT = re.compile(r"\$([^\W\d][\w.-]*)")
_COUNT = re.compile(r"\{([0-9]+)(?:,[0-9]*)?\}")
_MOST_REPEATS = 100_000  # the engine unrolls counted repeats when it compiles them


class Regex(Text):
    """With `captures`, it must have exactly one group. Those, and `cased` ones, keep case."""

    expected = "a regex"

    def __init__(self, *, captures: bool = False, cased: bool = False) -> None:
        super().__init__(self._fault)
        self.captures = captures
        self.kind = "cased regex" if captures or cased else "regex"

    def convert(self, node: Node, report: Report) -> Any:
        if (source := super().convert(node, report)) is not None:
            report.references.append(Reference(self.kind, source, node.at))
        return source

    def _fault(self, source: str) -> Fault:
        if "\b" in source:
            return "the regex holds a backspace", r"write \b in single quotes, or as \\b"
        if _unrolled(source) > _MOST_REPEATS:
            return "the regex repeats too many times", "use + or * in place of a large count"
        try:
            groups = regex.compile(source).groups
        except (regex.error, RecursionError, OverflowError) as error:
            is_glob = source.startswith("*")
            hint = (
                "this key takes a regex: write .* for *" if is_glob else r"escape ( [ * + with \ "
            )
            return f"bad regex: {error}", hint.strip()
        if self.captures and groups != 1:
            hint = "put the value in ( ), and write other groups as (?: )"
            return f"a slot's regex needs one group, and this has {groups}", hint
        return None


def _unrolled(source: str) -> int:
    """An upper bound on how often counted repeats copy any one part of a regex."""
    copies = 1
    for count in _COUNT.finditer(source):
        times = max(int(count[1][:10]), 1)
        copies = copies * times if source[count.start() - 1] == ")" else max(copies, times)
    return copies


class Duration(Text):
    expected = "a duration, such as 90s, 10m, 1h or 7d"

    def convert(self, node: Node, report: Report) -> Any:
        if (match := _DURATION.fullmatch(node.text)) and float(match[1]):
            return float(match[1]) * _UNITS[match[2]]
        report.error(node.at, f"`{node.text}` is not a duration", "write 90s, 10m, 1h or 7d")
        return None

    def schema(self, defs: Json) -> Json:
        return {"type": "string", "pattern": f"^{_DURATION.pattern}$"}


def _path_fault(pattern: str) -> Fault:
    head = pattern.partition("/")[0]
    if not pattern:
        return "the path is empty", "write a glob, such as `~/.ssh/**`"
    if head not in ROOTS and re.fullmatch(r"\{\w+\}|\$\{?\w+\}?|~\w+", head):
        return f"unknown start of a path `{head}`", nearest(head, ROOTS)
    if any(root in pattern[1:] for root in ROOTS if root != "~"):
        return "a folder's name in braces must start the path", "such as `{project}/src/**`"
    if ".." in pattern.split("/"):
        return "`..` never matches, as paths are normalised first", "start at `/`, `~` or a folder"
    if pattern.startswith("^") or "\\." in pattern:
        return "this looks like a regex, but `path` takes globs", "such as `**/*.env`"
    if re.search(r"\\(\w|\*\*)", pattern):
        return "a backslash only escapes the next character", "put / between folders"
    try:
        if "{" in (pattern.removeprefix(head) if head in ROOTS else pattern):  # it takes time
            bracex.expand(pattern, limit=MOST_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError):
        return f"the braces stand for over {MOST_ALTERNATIVES:,} paths", "use a wildcard"
    return None


def host_fault(host: str) -> Fault:
    if "/" in host or " " in host or not host or re.fullmatch(r"[^:]+:[0-9]+", host):
        return f"`{host}` is not a host name", "leave out the scheme, port and path"
    if host != "*" and "*" in host.removeprefix("*."):
        return "a wildcard must be the whole first label", "write `*.example.com`"
    return None


def _branch_fault(name: str) -> Fault:
    if not name or re.search(r"[\s~^:\\]|^refs/", name):
        return f"`{name}` is not a branch's name", "write one name or glob, as in `release/*`"
    return None


def _flag_fault(flag: str) -> Fault:
    return None if flag.startswith(("-", "+")) else ("a flag starts with -", f"write `--{flag}`")


def _command_fault(command: str) -> Fault:
    words = command.split()
    if not words or any(word.startswith("-") or "*" in word for word in words):
        return "`command` takes a program and its subcommands", "put options in `flags`; no globs"
    if "|" in command or "," in command:
        return "`command` takes one command, and no regex", "list several: [git push, git pull]"
    return None


def _id_fault(text: str) -> Fault:
    if text and all(char.isalnum() or char in "-_.:/" for char in text):
        return None
    return "an id is one word", "use letters, digits, - and _"


def _audit_fault(text: str) -> Fault:
    if text == "reason" or text.partition(".")[0] in ("args", "result"):
        return None
    return f"`{text}` is no field of a call", f"write `args.{text}`, `result.{text}` or `reason`"


def _until_fault(text: str) -> Fault:
    try:
        end_of(text)
    except (ValueError, OverflowError):
        return f"`{text}` is not a date", "write 2026-03-01, or 2026-03-01T17:00"
    return None


def _project_fault(text: str) -> Fault:
    if text.partition("/")[0] in ("", "~") and text and text.isprintable():
        return None
    return "`project` takes a folder's whole path", "start it with / or ~/"


class _Number(Anything):
    expected = "a number"

    def fits(self, node: Node) -> bool:
        return type(node.value) in (int, float)

    def schema(self, defs: Json) -> Json:
        return {"type": "number"}


class _Type(Choice):
    """In `type: [string, null]` YAML reads the last word as nothing."""

    def fits(self, node: Node) -> bool:
        return node.text != ""

    def schema(self, defs: Json) -> Json:
        return {"enum": [*self.values, None]}


class _Keywords(Object):
    def meant(self, name: str) -> str:
        if is_near(name, self.keys) or ":" in name:
            return super().meant(name)
        return (
            "a JSON Schema has keywords such as type, pattern, enum, maximum and properties; "
            "in a match, name a nested field with dots"
        )

    def convert(self, node: Node, report: Report) -> Any:
        own = {name: child for name, child in node.value.items() if not name.startswith("x-")}
        entry = dict(super().convert(Node(own, node.at, keys=node.keys), report))
        return entry | {name: own[name].plain() for name in ("const", "enum") if name in own}

    def schema(self, defs: Json) -> Json:
        return super().schema(defs) | {"patternProperties": {"^x-": {}}}


_INNER: Shape = Recursive("JSON Schema", lambda: _SUBSCHEMA)


def _schema_keywords() -> Shape:
    inner = _INNER
    names = ListOf(Text(), bare=False)
    kind = _Type(("array", "boolean", "integer", "null", "number", "object", "string"), "type")
    keywords: dict[str, Shape] = {
        "additionalProperties contains contentSchema else if items not propertyNames then "
        "unevaluatedItems unevaluatedProperties": inner,
        "allOf anyOf oneOf prefixItems": ListOf(inner, bare=False, filled=True),
        "$defs definitions dependentSchemas properties": MapOf(inner),
        "patternProperties": MapOf(inner, Regex(cased=True)),
        "dependentRequired": MapOf(names),
        "required": names,
        "type": Either(kind, ListOf(kind, bare=False, filled=True)),
        "pattern": Regex(cased=True),
        "enum": ListOf(Anything(), bare=False, filled=True),
        "exclusiveMaximum exclusiveMinimum maximum minimum multipleOf": _Number(),
        "maxContains maxItems maxLength maxProperties minContains minItems minLength "
        "minProperties": Integer(),
        "deprecated readOnly uniqueItems writeOnly": Boolean(),
        "$anchor $comment $id $ref $schema contentEncoding contentMediaType description format "
        "title": Text(),
        "const default examples": Anything(),
    }
    return _Keywords({n: Key(shape, "") for each, shape in keywords.items() for n in each.split()})


_KEYWORDS = _schema_keywords()
_SUBSCHEMA: Shape = Either(_KEYWORDS, Boolean())


class JsonSchema(Shape):
    """Read keyword by keyword, since a validator passes over one that is misspelt."""

    expected = "a JSON Schema"
    may_be_empty = True

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, dict)

    def convert(self, node: Node, report: Report) -> Any:
        source = _KEYWORDS.convert(node, report)
        for reference in _references(node):
            if not _resolves(reference.text, source):
                hint = "point it inside this schema, as in `#/$defs/name`; nothing is fetched"
                report.error(reference.at, f"`$ref` leads nowhere: {reference.text}", hint)
        return Schema(source | ({LISTED: node.value[LISTED].text} if LISTED in node.value else {}))

    def schema(self, defs: Json) -> Json:
        return {"type": "object", "allOf": [_INNER.schema(defs)]}


def _references(node: Node) -> Iterator[Node]:
    if isinstance(node.value, dict):
        for name, child in node.value.items():
            yield from [child] if name == "$ref" and child.text else _references(child)
    elif isinstance(node.value, list):
        for child in node.value:
            yield from _references(child)


def _resolves(reference: str, source: Any) -> bool:
    if not reference.startswith("#"):
        return False
    for step in unquote(reference).split("/")[1:]:
        step = step.replace("~1", "/").replace("~0", "~")
        if isinstance(source, list):
            source = {str(number): each for number, each in enumerate(source)}
        if not isinstance(source, dict) or step not in source:
            return False
        source = source[step]
    return True


class Expectation(Shape):
    """One field of a match: a value, a list of values, `$slot` or a JSON Schema."""

    def fits(self, node: Node) -> bool:
        return True

    def convert(self, node: Node, report: Report) -> Any:
        if isinstance(node.value, dict):
            return Expected(schema=JsonSchema().convert(node, report))
        nodes = node.value if isinstance(node.value, list) else [node]
        if not nodes:
            hint = "for an empty list, write {type: array, maxItems: 0}"
            report.error(node.at, "an empty list of values matches nothing", hint)
        values: list[Any] = []
        slots = []
        for each in nodes:
            if isinstance(each.value, dict | list) or (each.value is None and not each.text):
                report.error(each.at, "expected a value", "for several schemas, use {anyOf: […]}")
            elif not isinstance(each.value, str):
                values.append(each.value)
                if isinstance(each.value, float) and str(each.value) != each.text:
                    values.append(each.text)  # 1.10 may be a version
            elif slot := _SLOT.fullmatch(each.value):
                slots.append(slot[1])
            else:
                report.references.append(Reference("value", each.value, each.at))
                values.append(each.value[1:] if each.value.startswith("$$") else each.value)
        return Expected(tuple(values), tuple(slots))

    def schema(self, defs: Json) -> Json:
        value = {"type": ["string", "number", "boolean", "null"]}
        return {
            "description": "A value, a list of values, `$slot` or a JSON Schema.",
            "anyOf": [value, {"type": "array", "items": value, "minItems": 1}, _INNER.schema(defs)],
        }


PATH, HOST, BRANCH = Text(_path_fault), Text(host_fault), Text(_branch_fault)
COMMAND, FLAG = Text(_command_fault), Text(_flag_fault)
ID, AUDIT = Text(_id_fault), Text(_audit_fault)
PROJECT, UNTIL = Text(_project_fault), Text(_until_fault)
FIELD = Name("field")  # a dotted path
MATCH = MapOf(Expectation(), FIELD)
