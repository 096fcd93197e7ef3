"""Seeded damage to JSON values and to bytes.

GATEKEEPER_FUZZ multiplies the number of cases, and GATEKEEPER_FUZZ_SEED picks other ones.
"""

from __future__ import annotations

import os
import random
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

ODD_VALUES: list[Any] = [
    *(None, True, False, 0, -1, 1.5, 10**30, 1e308),
    *("", " ", "\0", "a\0b", "\ud83d", "\n", "$x", "*", "**", "(", "[", "{", "\\", ".", "..", "/"),
    *("~", "~nobody", "３", "x" * 5000, "a/" * 3000, "http://[", "1h", "0s", "{project}", "mcp__"),
    *([], [[]], [None], [""], [{}], {}, {"": ""}, {"type": "text"}, {"$ref": "#"}, {"a": {"a": 1}}),
]
ODD_BYTES = [
    b"\0",
    b"\xff",
    b"\xef\xbb\xbf",
    b"\r",
    b"\n",
    b"\t",
    b"\\u",
    b"[" * 3000,
    b"&a ",
    b"*a",
]
ODD_BYTES += [bytes([each]) for each in b"\"'{}[]:,#-|>!%? "]


def scaled(count: int) -> int:
    return count * int(os.environ.get("GATEKEEPER_FUZZ", "1"))


def cases(count: int) -> Iterator[tuple[str, random.Random]]:
    """Each case's seed and its generator."""
    seed = os.environ.get("GATEKEEPER_FUZZ_SEED", "1")
    for number in range(scaled(count)):
        yield f"{seed}/{number}", random.Random(f"{seed}/{number}")


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def mutate(value: Any, chance: random.Random) -> Any:
    """A copy in which a part or two is dropped, odd, or moved from elsewhere."""
    value = deepcopy(value)
    for _ in range(chance.choice((1, 1, 2))):
        if not (places := list(_places(value))):
            break
        (holder, key), (other, other_key) = chance.choices(places, k=2)
        roll = chance.random()
        if roll < 0.2:
            del holder[key]
        elif roll < 0.35:
            holder[key] = deepcopy(other[other_key])
        elif roll < 0.45 and isinstance(holder, dict):
            holder[str(other_key)] = deepcopy(other[other_key])
        elif roll < 0.6 and isinstance(holder[key], str):
            at = chance.randint(0, len(text := holder[key]))
            odd = chance.choice([each for each in ODD_VALUES if isinstance(each, str)])
            holder[key] = text[:at] + odd + text[at:]
        else:
            holder[key] = deepcopy(chance.choice(ODD_VALUES))
    return value


def garble(data: bytes, chance: random.Random) -> bytes:
    """The bytes cut short, or with a stretch dropped, repeated or replaced."""
    start = chance.randint(0, len(data))
    end = start + chance.choice((0, 1, 1, 8, 80))
    if chance.random() < 0.15:
        return data[:start]
    middle = chance.choice([b"", data[start:end] * 2, *chance.choices(ODD_BYTES, k=3)])
    return data[:start] + middle + data[end:]
