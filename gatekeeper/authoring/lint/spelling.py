"""Text that is valid under its key, but is written in the notation of another."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gatekeeper.policy.problems import Problem, warning
from gatekeeper.policy.shapes import Report

_LITERAL = "for that very text, write {const: …}"
_DOTTED = "write names with dots between, such as `orders.id`; a list on the way needs no mark"
_CURLY = ("^[\u2018\u201c].*[\u2019\u201d]$", "has curly quotes, which are part of it", "use ' '")
_REGEX = (
    _CURLY,
    (
        r"^\\\\b|(?<!\\)\\\\[bdsw](?![A-Za-z])",
        "looks for a backslash",
        "outside double quotes, write one backslash",
    ),
    (r"^/.+/(i|g|gi|ig)$", "looks for its slashes too", "leave out the slashes and the flags"),
    (
        r"(?<![\\\w])[A-Za-z]{3,}\*[A-Za-z]",
        "is a regex, in which * repeats the letter before it",
        "write .* for any text",
    ),
)
# For each kind of reference: the sign of a slip, what the text does, and the repair.
_SLIPS = {
    "regex": _REGEX,
    "cased regex": _REGEX,
    "field": (
        (r"^\$\.|\[(\*|[0-9]*)\]|(^|\.)\*(\.|$)|^\.\w", "is read as a dotted path", _DOTTED),
    ),
    "value": (
        _CURLY,
        (
            r"^(\$?\{\w+\}|\{\{ ?\w+ ?\}\})$",
            "matches only that very text",
            f"a slot is written $name; {_LITERAL}",
        ),
        (
            r"^[<>]=? ?-?[0-9.]+$",
            "matches only that very text",
            f"compare with a schema, such as {{minimum: 100}}; {_LITERAL}",
        ),
        (
            r"^\*.|.\*$|\.\*|\*@|^\^[^0-9]",
            "matches only that very text",
            f"use a regex, as in {{pattern: 'rm .*-rf'}}; {_LITERAL}",
        ),
    ),
}


def wrong_notation(report: Report) -> Iterator[Problem]:
    for kind, text, at in report.references:
        for sign, effect, hint in _SLIPS.get(kind, ()):
            if re.search(sign, text):
                yield warning("wrong_notation", at, f"`{text}` {effect}", hint)
                break
