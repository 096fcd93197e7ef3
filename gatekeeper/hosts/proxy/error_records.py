"""Takes out of an error's text the records that a result could not have held.

An error is mostly prose, and its JSON is seldom a record. So an object counts only if it has one
of the fields that are checked, with a value that fails.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from gatekeeper.core.matching import values_at
from gatekeeper.core.results.check import ResultCheck

WITHHELD = "[withheld]"
_MOST_FALSE_STARTS = 200  # each costs a pass over the text; what follows the last is withheld
_OPENING = re.compile(r'\{\s*"')
_decode = json.JSONDecoder().raw_decode


def without_misfits(text: str, checks: Sequence[ResultCheck]) -> str:
    for check in checks:
        if check.contract and check.contract.pattern and (found := check.screen([text])).removed:
            text = "\n".join([*(found.shown or ()), WITHHELD])
    pieces: list[str] = []
    copied = start = false_starts = 0
    while opening := _OPENING.search(text, start):
        try:
            value, start = _decode(text, opening.start())
            fails = any(_is_misfit(each, check) for each in _objects(value) for check in checks)
        except (ValueError, RecursionError):
            false_starts += 1
            fails = false_starts > _MOST_FALSE_STARTS
            start = len(text) if fails else opening.end()
        if fails:
            pieces += text[copied : opening.start()], WITHHELD
            copied = start
    return "".join([*pieces, text[copied:]])


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    elif isinstance(value, str) and (opening := _OPENING.search(value)):
        try:
            value = [_decode(value, opening.start())[0]]
        except ValueError:
            return
    for each in value if isinstance(value, list) else ():
        yield from _objects(each)


def _is_misfit(record: dict[str, Any], check: ResultCheck) -> bool:
    def has_any(paths: list[str]) -> bool:
        return any(path and values_at(record, path) for path in paths)

    schema = check.contract.returns if check.contract else None
    if schema and has_any([each.field for each in schema.faults(record) if not each.foreign]):
        return True
    misses = [match.failures(record, slots) for match, slots in check.wanted]
    return bool(misses) and all(map(has_any, misses))
