"""Tells which words of a prompt are the user's own, and which of those give an order."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from gatekeeper.core.lazy import lazy_regex
from gatekeeper.core.patterns import APOSTROPHES, Pattern, nfkc
from gatekeeper.core.purposes import languages
from gatekeeper.core.purposes.languages import English, Japanese

_LONGEST = 4000  # characters of a prompt's start, beyond which nothing is taken for an order
_MOST_CLAUSES = 30  # of a sentence, likewise
_BLANK = "\0"
_UNSPACED = r"[\u3040-\u30ff\u3400-\u9fff]"
_SCRIPT_CHANGE = lazy_regex(rf"(?<=[A-Za-z0-9])(?={_UNSPACED})|(?<={_UNSPACED})(?=[A-Za-z0-9])")
_QUOTED = lazy_regex(
    r"(?s:```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|<(?P<tag>[A-Za-z][\w-]*)[^<>]*>.*?(?:</(?P=tag)>|\Z))"
    r'|`[^`]*`?|"[^"]*"?|“[^”]*”?|«[^»]*»?|「[^」]*」?|『[^』]*』?|\[[^\]]*\]'
    r"|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'(?!\w)|(?m:^(?: *>|    |\t).*|^\$ (?s:.*))"
)
_PARAGRAPH_END = lazy_regex(r"\n\s*\n|\n\s*[-=_]{3,}")
_SENTENCE = lazy_regex(r"(?:[^.!?。\n]|[.!?]+(?=[^\s.!?])|(?<=^\d)\.)+[.!?。]*", re.MULTILINE)
_INTRODUCING = lazy_regex(rf":(?=\s|$|{_UNSPACED})|(?<={_UNSPACED}):")


class OwnSentence(NamedTuple):
    own: str  # with all quotations blanked
    naming: str  # the same, but for a quoted word, which only names a thing


class Order(NamedTuple):
    sentence: OwnSentence
    clause: OwnSentence  # the part of it that the selecting words govern


Span = tuple[int, int]


def as_typed(text: str) -> str:
    """The form in which a policy's regexes see a prompt or a reason."""
    return nfkc(text).translate(APOSTROPHES).replace("\r\n", "\n")


def spellings(text: str) -> list[str]:
    """Inside Japanese, a Latin word has no boundary unless it is given spaces."""
    spaced = text if text.isascii() else _SCRIPT_CHANGE.sub(" ", text)
    return [text] if spaced == text else [spaced, text]


def mentions(patterns: Iterable[Pattern], text: str) -> bool:
    return any(pattern.search(each) for each in spellings(text) for pattern in patterns)


def captures(pattern: Pattern, text: str) -> list[str]:
    """A value that runs on into the Japanese after it is the same value."""
    spaced, *others = map(pattern.captures, spellings(text))
    starts = tuple(spaced)
    return spaced + [each for found in others for each in found if not each.startswith(starts)]


def own_sentences(text: str, *, every_paragraph: bool = False) -> list[OwnSentence]:
    """Those of the first paragraph, up to where it begins to give somebody else's words."""
    text = text.lstrip("\n \ufeff")[:_LONGEST].replace(_BLANK, " ")
    own = _QUOTED.sub(lambda found: _BLANK * len(found[0]), text)
    naming = _QUOTED.sub(lambda e: e[0] if len(e[0].split()) == 1 else _BLANK * len(e[0]), text)
    end = len(own)
    if not every_paragraph:
        ends = [_PARAGRAPH_END.search(own), _introduction(own)]
        end = min((each.start() for each in ends if each), default=end)
        last = own.rstrip().rpartition("\n")[2]
        near = [own[:end], last if languages.POINTING_BACK.search(last) else ""]
        if any(map(languages.ASKING.search, near)):
            return []
        if reported := languages.REPORTED.search(own, 0, end):
            end = reported.end()
    sentences = []
    for found in _SENTENCE.finditer(own):
        start, stop = found.start(), min(found.end(), end)
        if start >= end:
            break
        mark = "?" * found[0].endswith("?")  # which a cut must not lose
        sentences.append(OwnSentence(own[start:stop] + mark, naming[start:stop]))
        if languages.HANDLING.search(found[0]) and not every_paragraph:
            break
    return sentences


def _introduction(own: str) -> re.Match[str] | None:
    """A colon, unless it follows only such words as "next"."""
    colons = _INTRODUCING.finditer(own)
    return next((e for e in colons if not English.openers.fullmatch(own, 0, e.start())), None)


def named_in(sentences: Iterable[OwnSentence]) -> str:
    """The text from which a change may take its values: not those that the user rules out."""
    kept = (languages.RULED_OUT.sub(_BLANK, each.naming) for each in sentences)
    return "\n".join(languages.IN_PASSING.sub(_BLANK, each) for each in kept)


def orders(patterns: tuple[Pattern, ...], sentences: list[OwnSentence], topic: str) -> list[Order]:
    """The places in which words that `patterns` match are an order.

    `topic` has the words for what is acted on: "refund postage" is an order if postage is among
    them, and else may be a noun like "refund date".
    """
    words = {each.removesuffix("s") for each in re.findall(r"\w[\w-]*", topic.lower())}
    things = {each for each in words if not mentions(patterns, each)}
    if any(languages.TAKEN_BACK.search(each.own) for each in sentences):
        return []
    found = []
    for sentence in sentences:
        if "?" not in sentence.own.strip()[-3:]:
            found += [Order(sentence, each) for each in _clauses(patterns, sentence, things)]
    return found


def _clauses(
    patterns: tuple[Pattern, ...], sentence: OwnSentence, things: set[str]
) -> Iterator[OwnSentence]:
    gaps = [0, *(each.start() for each in _SCRIPT_CHANGE.finditer(sentence.own)), None]
    spaced = OwnSentence(*(" ".join(text[a:b] for a, b in pairwise(gaps)) for text in sentence))
    for own, naming in dict.fromkeys([spaced, sentence]):
        spans = [span for pattern in patterns for span in pattern.overlapping_spans(own)]
        is_japanese = Japanese.script.search(own)
        found = _closed_clauses(own, spans) if is_japanese else _opened_clauses(own, spans, things)
        for start, end in found if spans else ():
            yield OwnSentence(own[start:end], naming[start:end])


def _closed_clauses(text: str, spans: list[Span]) -> Iterator[Span]:
    if not Japanese.request.search(text) or Japanese.not_an_order.search(text):
        return
    for start, end in spans:
        tail = Japanese.tail.match(text, end)
        if tail is None or Japanese.narrating.search(text, tail.end()):
            continue
        clause = text[: tail.end()].rstrip("、, ")
        if Japanese.request.search(clause) or clause.endswith("し"):
            earlier = (each.end() for each in Japanese.joints.finditer(text, 0, start))
            yield max(earlier, default=0), tail.end()


def _opened_clauses(text: str, spans: list[Span], things: set[str]) -> Iterator[Span]:
    """Each runs up to the next order, or to a clause that states something."""
    starts = set(_clause_starts(text))
    for start, end in spans:
        if start in starts and not text[end : end + 1].isalpha():
            joints = English.joints.finditer(text, end)
            stop = next((e.start() for e in joints if _opens_clause(text, e.end())), len(text))
            first = English.joints.split(text[start:stop], 1)[0]
            hedge = English.hedging.search(text, start + len(first))
            if _is_order(first, things) and not (hedge and hedge.start() <= stop):
                yield start, stop


def _is_order(clause: str, things: set[str]) -> bool:
    if (verb := English.verb.match(clause)) is None:
        return False
    kinds = "!" if verb["only_verb"] else "?" if verb["adjective"] else ""
    for word in English.word.finditer(clause, verb.end()):
        if word.lastgroup in ("v", "w") and word[0].lower().removesuffix("s") in things:
            kinds += "s" if word[0].endswith("s") else "t"
        else:
            kinds += str(word.lastgroup)
    return bool(English.shape.fullmatch(kinds))


def _opens_clause(text: str, start: int) -> bool:
    clause = English.joints.split(text[_after_openers(text, start) :], 1)[0]
    return bool(English.finite.search(clause) or English.verbs.match(clause))


def _clause_starts(text: str) -> Iterator[int]:
    """Where the verb of an order could stand."""
    yield (first := _after_openers(text, 0))
    follows_an_order, governed_from = bool(English.verbs.match(text, first)), first
    for joint in islice(English.joints.finditer(text, first), _MOST_CLAUSES):
        start = _after_openers(text, joint.end())
        if English.hedging.search(text, first, joint.start()):
            return
        if English.starting_anew.search(between := text[joint.start() : start]):
            governed_from = joint.start()
        is_joined = follows_an_order or not English.continuing.search(between)
        if is_joined and not English.governing.search(text[governed_from : joint.start()]):
            yield start
            follows_an_order |= bool(English.verbs.match(text, start))


def _after_openers(text: str, start: int) -> int:
    found = English.openers.match(text, start)
    return found.end() if found else start
