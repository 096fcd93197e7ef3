"""Finds regexes that run past their time bound, by trying them on texts made to provoke that."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import regex

from gatekeeper.core.patterns import Pattern, RunawayPattern

_SHORT = 100  # characters; ordinary patterns such as a.*b.*c are quick on this much
_LONG = 30_000  # a repeat that can read a text in only one way is quick on this much
_REPEATED_GROUP = regex.compile(
    r"(?<!\\)(\((?:\\.|\[\^?\]?(?:\\.|[^\]])*+\]|[^()]|(?1))*+\))"
    r"(?:[*+]|\{\d+,\}|\{(?:\d*,)?\d\d+\})[?+]?",  # without end, or ten times and more
    regex.DOTALL,
)
_FLAGS = regex.compile(r"(?:\(\?[a-zA-Z]+\))*")
_SYNTAX = regex.compile(r"\\[a-zA-Z]|\{[\d,]*\}|\(\?[:=!>]|[\\()\[\]*+?^$]")


@cache
def runs_away(source: str, *, ignore_case: bool = False) -> bool:
    """Whether it is slow on a short text, or one of its repeated groups is on a long one."""
    ending = f"\0\n{source}"  # spoils a match, yet has the letters that the engine looks for first

    def is_slow(pattern: str, text: str) -> bool:
        try:
            Pattern(pattern, ignore_case=ignore_case).search(text + ending)
        except RunawayPattern:
            return True
        return False

    if any(is_slow(source, char * _SHORT) for char in dict.fromkeys(f"a0 {source}")):
        return True
    flags = _FLAGS.findall(source)[0]
    for group in _REPEATED_GROUP.finditer(source, overlapped=True):
        # The group is to blame if it is slow with what follows it, and also with nothing.
        alone = rf"{flags}\A{group[0]}(?!)"
        for onward in _completed(flags, source[group.start() :]):
            texts = (piece * (_LONG // len(piece)) for piece in _pieces(group[1]))
            with suppress(regex.error, RecursionError):  # it refers to an earlier group
                if any(is_slow(onward, text) and is_slow(alone, text) for text in texts):
                    return True
    return False


def _completed(flags: str, rest: str) -> Iterator[str]:
    """The end of a regex as one of its own, if it can be: the groups that it closes are opened."""
    for depth in range(rest.count(")")):
        with suppress(regex.error, RecursionError):
            yield regex.compile(rf"{flags}\A(?:{'(?:' * depth}{rest})").pattern
            return


def _pieces(group: str) -> list[str]:
    """Short texts that may lead once round a group."""
    words = _SYNTAX.sub("", group).split("|")
    chars = dict.fromkeys("aA0 " + "".join(words))
    parted = (
        f"{filling}{char}" for char in chars if not char.isalnum() for filling in ("aa", "00")
    )
    return [piece for piece in dict.fromkeys([*chars, *words, *parted]) if piece]
