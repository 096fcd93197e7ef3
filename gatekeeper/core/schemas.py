"""Admins' JSON Schemas: no remote references, bounded regexes, and faults that quote no value."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from gatekeeper.core.patterns import Pattern

if TYPE_CHECKING:
    from jsonschema import ValidationError

_ANCHOR = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|(\$)", re.DOTALL)
_MOST_FAULTS = 8


class Fault(NamedTuple):
    """One way in which a value fails a schema."""

    field: str  # dotted; empty for the value itself
    text: str  # such as "is missing"
    foreign: bool = False  # the field's name comes from the value, not from the schema

    def __str__(self) -> str:
        return f"`{self.field}` {self.text}" if self.field else f"the value {self.text}"


class Schema:
    def __init__(self, source: Mapping[str, Any]) -> None:
        self.source = source

    @cached_property
    def _validator(self) -> Any:
        from referencing import Registry

        # With `$schema` in place, a `$ref` to the root would switch to the unbounded validator.
        source = {key: value for key, value in self.source.items() if key != "$schema"}
        return validator_class()(source, registry=Registry())

    def accepts(self, value: object) -> bool:
        return bool(self._validator.is_valid(value))

    def faults(self, value: object) -> list[Fault]:
        errors = islice(self._validator.iter_errors(value), _MOST_FAULTS)
        return list(dict.fromkeys(fault for error in errors for fault in _explain(error)))

    def __str__(self) -> str:
        return brief(self.source)


def brief(value: object, most: int = 120) -> str:
    """A value as JSON on one line, cut short if it is long."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= most else text[: most - 1] + "…"


def _explain(error: ValidationError) -> Iterator[Fault]:
    path = [str(part) for part in error.absolute_path]
    named = {str(part) for part in error.absolute_schema_path}
    foreign = any(isinstance(part, str) and part not in named for part in error.absolute_path)
    keyword, wanted = error.validator, error.validator_value
    if keyword == "required" and isinstance(wanted, list) and isinstance(error.instance, dict):
        for name in wanted:
            if name not in error.instance:
                yield Fault(".".join([*path, name]), "is missing", foreign)
    elif keyword == "not" and isinstance(wanted, dict) and list(wanted) == ["required"]:
        for name in wanted["required"]:
            yield Fault(".".join([*path, name]), "is not allowed", foreign)
    elif keyword in (None, "properties", "additionalProperties"):
        yield Fault(".".join(path), "is not allowed", foreign)
    elif keyword in ("const", "enum", "type"):
        relation = {"const": "be", "enum": "be one of", "type": "be of type"}[str(keyword)]
        yield Fault(".".join(path), f"must {relation} {brief(wanted)}", foreign)
    else:
        yield Fault(".".join(path), f"must satisfy {keyword}: {brief(wanted)}", foreign)


@lru_cache(maxsize=4096)
def _pattern(source: str) -> Pattern:
    """In JSON Schema `$` is the very end; in Python it also stands before a final newline."""
    return Pattern(_ANCHOR.sub(lambda match: r"\Z" if match[1] else match[0], source))


@cache
def validator_class() -> Any:
    """Draft 2020-12, with each keyword that runs a regex replaced by one that has a bound."""
    from jsonschema import Draft202012Validator, ValidationError, validators

    def pattern(_: Any, source: str, value: Any, __: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not _pattern(source).search(value):
            yield ValidationError("pattern")

    def by_name(validator: Any, schemas: Any, value: Any, _: Any) -> Iterator[ValidationError]:
        for name, schema in schemas.items() if isinstance(value, dict) else ():
            if name in value and schema is False:  # the library's own error has no path
                yield ValidationError("not allowed", path=[name], schema_path=[name])
            elif name in value:
                yield from validator.descend(value[name], schema, path=name, schema_path=name)

    def by_pattern(validator: Any, schemas: Any, value: Any, _: Any) -> Iterator[ValidationError]:
        for name in value if isinstance(value, dict) else ():
            for source, schema in schemas.items():
                if _pattern(source).search(name):
                    yield from validator.descend(value[name], schema, path=name)

    def others(validator: Any, schema: Any, value: Any, parent: Any) -> Iterator[ValidationError]:
        patterns = [_pattern(source) for source in parent.get("patternProperties", ())]
        for name in value if isinstance(value, dict) else ():
            if name in parent.get("properties", ()) or any(p.search(name) for p in patterns):
                continue
            if schema is False:
                yield ValidationError("not allowed", path=[name])
            else:
                yield from validator.descend(value[name], schema, path=name)

    own = {
        "pattern": pattern,
        "properties": by_name,
        "patternProperties": by_pattern,
        "additionalProperties": others,
    }
    return validators.extend(Draft202012Validator, own)  # type: ignore[no-untyped-call]
