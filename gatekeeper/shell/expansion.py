"""Words to values: braces, `~`, variables and substitutions. Globs wait until a path is used."""

from __future__ import annotations

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from gatekeeper.shell import variables
from gatekeeper.shell.findings import Findings
from gatekeeper.shell.limits import MAX_CHOICES
from gatekeeper.shell.parsing.syntax import (
    Arithmetic,
    Array,
    Parameter,
    Part,
    Substitution,
    TextPart,
    Word,
)
from gatekeeper.shell.paths import expand_home, has_wildcard
from gatekeeper.shell.values import (
    HOLE,
    SECRET,
    Scope,
    Value,
    Values,
    bounded,
    concatenated,
    naming,
    origins_of,
    unfollowed,
)

_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+|\d++\.\.\d++|[a-zA-Z]\.\.[a-zA-Z])\}")
_BLANKS = re.compile(r"[ \t\n]+")
_SPLIT = "\x01"  # marks where an unquoted expansion breaks the word
_MAX_TRIMMED = 512  # trimming by pattern tries every cut, so it is for short values only


class Expander:
    """Expands words. `substitute` judges the commands of a substitution and gives its value."""

    def __init__(
        self, findings: Findings, substitute: Callable[[Substitution, Scope], Values]
    ) -> None:
        self.findings = findings
        self.substitute = substitute

    def fields(self, word: Word, scope: Scope) -> list[Value]:
        """The arguments that a word becomes. Where it may have several values, all of them."""
        fields = []
        for value in self.choices(word, scope, split=True):
            if _SPLIT in value.text:
                fields += [value.with_text(text) for text in value.text.split(_SPLIT) if text]
            elif value.text or any(getattr(part, "quoted", False) for part in word):
                fields.append(value)
        return fields

    def choices(self, word: Word, scope: Scope, *, split: bool = False) -> Values:
        """The values that a word may have; braces and blanks divide it only if `split`."""
        if len(word) == 1:
            results = self._part(word[0], scope, split)
        else:
            parts = [self._part(part, scope, split) for part in word]
            if self.findings.scripts.open:
                _set_folders(word, parts)
            results = concatenated(parts)
        if word and isinstance(word[0], TextPart) and not word[0].quoted and "~" in word[0].text:
            place = self.findings.place
            results = tuple(
                value.with_text(expand_home(_moved_home(value.text, scope), place))
                for value in results
            )
        self.findings.allowance.spend(text=sum(len(value.text) for value in results))
        return results

    def _part(self, part: Part, scope: Scope, split: bool) -> Values:
        if isinstance(part, TextPart):
            if part.quoted:
                return (Value(part.text),)
            texts = _braces(part.text) if split and "{" in part.text else [part.text]
            if texts is None:
                return (unfollowed(),)
            return tuple(Value(text, glob=has_wildcard(text)) for text in texts)
        if isinstance(part, Arithmetic):
            self.choices(part.inner, scope)
            return (variables.NUMBER,)
        if isinstance(part, Array):
            return bounded(value for word in part.words for value in self.fields(word, scope))
        if isinstance(part, Parameter):
            values = self._parameter(part, scope)
        else:
            values = self.substitute(part, scope)
        self.findings.allowance.spend(text=sum(len(value.text) for value in values))
        return tuple(map(_unquoted, values)) if split and not part.quoted else values

    def _parameter(self, part: Parameter, scope: Scope) -> Values:
        known = variables.look_up(part.name, scope, self.findings.place)
        values = variables.inherited(part.name) if known is None else known
        if not part.operator:
            return values
        argument = self.choices(part.argument, scope)
        operator = part.operator.lstrip(":")
        if operator in ("-", "="):
            if known and any(value.text for value in known):
                return known
            if operator == "=":
                scope.variables[part.name] = argument
            if known is None and not any(value.text for value in argument):
                return values
            return tuple(value._replace(origins=origins_of((value, *values))) for value in argument)
        if operator == "+":
            return argument
        if operator == "?":
            return values
        if operator == "length":
            return (variables.NUMBER,)
        if operator == "opaque" or len(argument) != 1:
            return (Value(HOLE, origins_of(values) - {SECRET} | naming(values)),)
        return tuple(self._edit(value, operator, argument[0].text) for value in values)

    def _edit(self, value: Value, operator: str, pattern: str) -> Value:
        """`${name%pattern}`, `${name#pattern}` and `${name/old/new}`."""
        text = value.text
        if HOLE in pattern:
            return Value(HOLE, value.origins | naming([value]))
        self.findings.allowance.spend(text=len(text) * 10)
        if operator[0] == "/":
            old, _, new = pattern.partition("/")
            if has_wildcard(old) or old[:1] in "#%":
                return value.with_text(HOLE)
            return value.with_text(text.replace(old, new, 1 if operator == "/" else -1))
        if len(text) > _MAX_TRIMMED or len(pattern) > _MAX_TRIMMED:
            return unfollowed([value])
        cuts = range(len(text) + 1)
        for cut in cuts if operator in ("#", "%%") else reversed(cuts):
            dropped, kept = text[:cut], text[cut:]
            if operator[0] == "%":
                dropped, kept = kept, dropped
            if fnmatchcase(dropped, pattern):
                return value.with_text(kept)
        return value


def _moved_home(text: str, scope: Scope) -> str:
    """`~` follows HOME, where the line has set that to one known folder."""
    if (text + "/").startswith("~+/") and len(scope.folders) == 1:
        return scope.folders[0] + text[2:]
    homes = scope.variables.get("HOME", ())
    if len(homes) == 1 and homes[0].text.startswith("/") and (text + "/").startswith("~/"):
        return homes[0].text + text[1:]
    return text


def _set_folders(word: Word, parts: list[Values]) -> None:
    """A script is taken to see to it that `$dir` in `$dir/name` is not empty."""
    first, following = word[:1], word[1:2]
    is_folder = any(isinstance(part, TextPart) and part.text[:1] == "/" for part in following)
    if is_folder and not isinstance(first[0], TextPart):
        parts[0] = tuple(value.with_text(value.text or HOLE) for value in parts[0])


def _unquoted(value: Value) -> Value:
    text = _BLANKS.sub(_SPLIT, value.text)
    return Value(text, value.origins, value.glob or has_wildcard(text))


def _braces(text: str) -> list[str] | None:
    """`a{b,c}` as `ab ac`, or None past the limit. A hole stands for a range of numbers."""
    done: list[str] = []
    pending = [text]
    while pending:
        text = pending.pop()
        match = _BRACES.search(text)
        if not match:
            done.append(text)
        elif len(done) + len(pending) > MAX_CHOICES or text.count("{") > MAX_CHOICES:
            return None
        else:
            options = _alternatives(match[1])
            pending += [text[: match.start()] + o + text[match.end() :] for o in reversed(options)]
    return list(dict.fromkeys(done))


def _alternatives(text: str) -> list[str]:
    if "," in text:
        return text.split(",")
    if text[0].isdigit():
        return [variables.NUMBER.text]
    first, last = sorted((ord(text[0]), ord(text[-1])))
    return list(map(chr, range(first, last + 1)))
