"""Python's way of printing data, rewritten as JSON. Nothing is evaluated."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import date, datetime, time

from gatekeeper.core.lazy import lazy_regex

_QUOTED = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_INSIDE = rf"""{_QUOTED}|[^()'"]++"""
for _ in range(3):  # a time has its zone inside it, and the zone its offset
    _INSIDE = rf"""{_QUOTED}|[^()'"]++|\((?:{_INSIDE})*+\)"""
# A quote or a name that fits nothing else ends the reading, so no text is scanned twice.
_TOKEN = lazy_regex(
    rf"""b?(?P<text>{_QUOTED})
    | (?P<key>-?\d[\d.]*+|None|True|False)(?=:)
    | (?P<number>-?\d[\d.e+-]*+)
    | (?P<maker>[A-Za-z_][\w.]*+)\((?P<given>(?:{_INSIDE})*+)\)
    | (?P<word>,?\)|[A-Za-z_]\w*+|[('"])""",
    re.VERBOSE,
)
_WORDS = {"None": "null", "True": "true", "False": "false", "inf": "Infinity", "nan": "NaN"}
_WORDS |= {"(": "[", ")": "]", ",)": "]"}
_ESCAPE = lazy_regex(r"\\(?:x(\w{2})|u(\w{4})|U(\w{8})|(.))")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
_TIMES = {"datetime.datetime": datetime, "datetime.date": date, "datetime.time": time}
_DECIMAL = lazy_regex(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")


def as_json(text: str) -> str:
    """Raises ValueError, or gives text that is not JSON, if `text` is no Python literal."""
    return _TOKEN.sub(_rewritten, text)


def _rewritten(token: re.Match[str]) -> str:
    if token["text"]:
        return json.dumps(_ESCAPE.sub(_character, token["text"][1:-1]))
    if token["maker"]:
        return _object(token["maker"], token["given"], token[0])
    if token["key"]:
        return json.dumps(token["key"])
    if word := token["number"] or _WORDS.get(token["word"]):
        return word
    raise ValueError("not a Python literal")


def _character(escape: re.Match[str]) -> str:
    if escape[4]:
        return _ESCAPED.get(escape[4], escape[0])
    return chr(min(int(escape[1] or escape[2] or escape[3], 16), 0x10FFFF))


def _object(maker: str, given: str, whole: str) -> str:
    """A database driver's own types: a decimal is a number, and anything else is text."""
    if re.fullmatch(_QUOTED, given):  # Decimal('1.5'), UUID('…')
        return (
            given[1:-1]
            if maker == "Decimal" and _DECIMAL.fullmatch(given[1:-1])
            else as_json(given)
        )
    numbers, _, zone = given.partition(", tzinfo=")
    if maker in _TIMES and zone in ("", "datetime.timezone.utc", "zoneinfo.ZoneInfo(key='UTC')"):
        with suppress(ValueError, TypeError, OverflowError):
            moment = _TIMES[maker](*map(int, numbers.split(",")))
            return json.dumps(moment.isoformat() + "+00:00" * bool(zone))
    return json.dumps(whole)
