"""What code in a general language plainly says: its string literals, and the paths made of them."""

from __future__ import annotations

import re
from bisect import bisect_right, insort
from collections.abc import Iterator

from gatekeeper.shell.limits import MAX_CHOICES, LimitError
from gatekeeper.shell.values import HOLE
from gatekeeper.shell.vocabulary import Vocabulary

NAMES = Vocabulary("code")

_MAX_FINDS = 500  # of one kind, in one piece of code
_MAX_TERMS = 64
_MAX_DEPTH = 12
_REACH = 200  # characters, for the expression before a method
_PAST_LIMIT = f"{HOLE}?{HOLE}"  # in a value that was not followed to its end
_LONGEST = 4096  # characters of a path; a hole stands for the rest

_LITERAL = re.compile(
    r"(?<![\w$])\#\s[^\n]*+|(?<![:\\])//\s[^\n]*+"
    r"|(?:\b[rbfRBF]{1,2})?(?P<quote>'''|\"\"\"|['\"`])(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)?",
    re.DOTALL,
)
_HOME_INSIDE = re.compile(r"^[$#]?\{?'~'\}?")
_NAME_INSIDE = re.compile(r"[$#]?\{(\w+)\}")
_JOINED = re.compile(r"<(\d+)>(?:\)?\s*+[/+.,]\s*+<\d+>)+")
_MODE = re.compile(r"[rwax][bt+]{0,2}|utf-?8")

_ASSIGNMENT = re.compile(r"(?P<listed>[(,] ?)?(?<![\w$.])(?P<name>\$?\w++) *+=(?![=>~])")
_LOOP = r"(?P<trailing>[)\w] )?\bfor \(?(?:const |let |var )?(?P<name>\w++) (?:in|of) "
_PARAMETERS = r"\b(?:def|function) \w*+\(([^)]{1,200})|\bfor (\w++,[\w, ]{1,80}) in "
_BLOCK = r"\.{loops} ?(?:\{|do|\() ?[|(]?(?P<name>\w++)"
_START = re.compile(r"(?<![\w$.<])[\w$(<\[]")
_GROUP = (
    r"\s*+(?:new |await )?(?:(?P<list>\[|c\()|(?:(?:\w{1,20}+|require\(<\d+>\))\.){0,3}"
    r"(?:(?P<joins>{joins_paths})|(?P<up>dirname)|{keeps_path})?\(|glob )"
)
_ATOM = re.compile(r"\s*+(?:<(\d+)>|(\$?\w++)(?!\())")
_OPERATOR = re.compile(r" *+([/+]|\.(?=[ <$]))|(?<=>)\s++(?=<)")
_REWORKED = r"\.(?!{loops})\w|\["
_COMMA = re.compile(r"\s*+,")
_CLOSE = re.compile(r"\s*+[)\]]")

Texts = tuple[str, ...]  # the values that an expression may have; none if it is not known


class Code:
    """Code with each string literal replaced by `<number>`, so that data is not taken for code."""

    def __init__(self, text: str) -> None:
        self.literals: list[str] = []
        self.backticked: set[int] = set()  # the numbers of the literals that stood in backticks
        text = NAMES.any_of("home").sub("'~'", text.replace("<", " "))
        masked = _LITERAL.sub(self._lift, text)
        self.text = _JOINED.sub(self._join, masked)
        # For each name: from where a binding holds, and where its expression starts.
        self._bindings: dict[str, list[tuple[int, int]]] = {}
        self._bound: dict[int, Texts] = {}
        self._find_bindings()

    def search(self, pattern: str) -> re.Match[str] | None:
        return NAMES.pattern(pattern).search(self.text)

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        for count, match in enumerate(NAMES.pattern(pattern).finditer(self.text)):
            if count == _MAX_FINDS:
                raise LimitError(f"the code has more than {_MAX_FINDS} calls or loops of one kind")
            yield match

    def literals_in(self, text: str) -> list[str]:
        return [self.literals[int(number)] for number in re.findall(r"<(\d+)>", text)]

    def arguments(self, call: re.Match[str]) -> list[Texts]:
        """The values of the arguments that follow a match, as far as they can be read."""
        return self._items(call.end(), 0)[0]

    def receiver(self, method: re.Match[str]) -> Texts:
        """The value of the expression that ends where a match starts."""
        start = self._start_of(method.start())
        if start is not None:
            return followed(self._expression(start, 0)[0])
        before = self.text[max(method.start() - _REACH, 0) : method.start()]
        if before.count(")") > before.count("(") and not {";", "\n"}.intersection(before):
            raise LimitError(f"the code has more than {_REACH} characters before a method")
        return ()

    def _lift(self, match: re.Match[str]) -> str:
        if match["quote"] is None:
            return ""
        if match["quote"] == "`":
            self.backticked.add(len(self.literals))
        self.literals.append(_HOME_INSIDE.sub("~", match["text"]))
        return f"<{len(self.literals) - 1}>"

    def _join(self, match: re.Match[str]) -> str:
        """`home / ".ssh" / "id_rsa"` is one path."""
        if self.literals[int(match[1])] != "~":
            return match[0]
        parts = [part.strip("/") for part in self.literals_in(match[0])]
        mode = match[0][match[0].rfind(",") :] if _MODE.fullmatch(parts[-1]) else ""
        self.literals.append("/".join(parts[:-1] if mode else parts))
        return f"<{len(self.literals) - 1}>{mode}"

    def _find_bindings(self) -> None:
        for match in _ASSIGNMENT.finditer(self.text):
            # After a comma, it may be a keyword argument, which hides no variable.
            if not match["listed"] or match["name"] not in self._bindings:
                self._bindings.setdefault(match["name"], []).append((match.end(), match.end()))
        for match in self.find(_LOOP):
            since = match.start()
            if match["trailing"]:  # a comprehension uses the name before it binds it
                earliest = max(since - _REACH, 0)
                since = max(earliest, *(self.text.rfind(end, earliest, since) for end in "\n;"))
            insort(self._bindings.setdefault(match["name"], []), (since, match.end()))
        for match in self.find(_PARAMETERS):
            for name in re.findall(r"\$?\w+", match[1] or match[2]):
                insort(self._bindings.setdefault(name, []), (match.start(), len(self.text)))
        for match in self.find(_BLOCK):
            if (start := self._start_of(match.start())) is not None:
                insort(self._bindings.setdefault(match["name"], []), (match.start(), start))

    def _start_of(self, end: int) -> int | None:
        earliest = max(end - _REACH, 0)
        line = max(earliest, self.text.rfind("\n", earliest, end))
        starts = (match.start() for match in _START.finditer(self.text, line, end))
        found = ((at, *self._expression(at, 0)) for at in starts)
        return next((at for at, values, stop in found if values and stop == end), None)

    def _variable(self, name: str, at: int, depth: int) -> Texts:
        """The value of the last binding before `at`. In `a = a + b`, that is the one before."""
        bindings = self._bindings.get(name, [])
        last = bisect_right(bindings, at, key=lambda binding: binding[0])
        for _, start in reversed(bindings[max(last - 2, 0) : last]):
            if start not in self._bound:
                self._bound[start] = (HOLE,)  # while it is being worked out
                self._bound[start] = self._whole(start, depth + 1)[0]
            if self._bound[start] != (HOLE,):
                return self._bound[start]
        return ()

    def _whole(self, at: int, depth: int) -> tuple[Texts, int]:
        """An expression, which is not known if it goes on, as `path.stem` does."""
        values, at = self._expression(at, depth)
        return () if NAMES.pattern(_REWORKED).match(self.text, at) else values, at

    def _expression(self, at: int, depth: int) -> tuple[Texts, int]:
        """The values of the expression at `at`, and where it ends."""
        values, at = self._term(at, depth)
        terms = 1
        while operator := _OPERATOR.match(self.text, at):
            more, at = self._term(operator.end(), depth)
            if (terms := terms + 1) > _MAX_TERMS:
                values = (_PAST_LIMIT,)
            else:
                values = _extend(values, "/" if operator[1] == "/" else "", more)
        return values, at

    def _term(self, at: int, depth: int) -> tuple[Texts, int]:
        values: Texts = ()
        if depth > _MAX_DEPTH:
            return (_PAST_LIMIT,), at
        if group := NAMES.pattern(_GROUP).match(self.text, at):
            (values, *others), at = self._items(group.end(), depth + 1)
            for item in others:
                if group["list"]:
                    values = values + item
                elif group["joins"]:
                    values = _extend(values, "/", item)
            if group["up"]:
                values = _extend(values, "/", ("..",))
            at = close.end() if (close := _CLOSE.match(self.text, at)) else at
        elif atom := _ATOM.match(self.text, at):
            values, at = self._atom(atom, depth), atom.end()
        return values, at

    def _atom(self, atom: re.Match[str], depth: int) -> Texts:
        if atom[2]:
            return self._variable(atom[2], atom.start(2), depth)
        text = self.literals[int(atom[1])]
        if name := _NAME_INSIDE.match(text):  # f"{base}/old"
            base = self._variable(name[1], atom.start(), depth)
            return _extend(base, "", (text[name.end() :],))
        return (text,)

    def _items(self, at: int, depth: int) -> tuple[list[Texts], int]:
        items: list[Texts] = []
        while True:
            values, at = self._whole(at, depth)
            items.append(values)
            if not (comma := _COMMA.match(self.text, at)):
                return items, at
            at = comma.end()
            if len(items) > MAX_CHOICES:
                raise LimitError(f"a list in the code has more than {MAX_CHOICES} items")


def followed(texts: Texts) -> Texts:
    """For a value on which the verdict rests. Any other may be as long as it likes."""
    if any(_PAST_LIMIT in text for text in texts):
        raise LimitError(
            f"a value in the code has more than {_MAX_TERMS} parts or {_MAX_DEPTH} levels"
        )
    return texts


def _extend(starts: Texts, separator: str, ends: Texts) -> Texts:
    """An unknown start leaves the whole unknown. An unknown end leaves a hole."""
    texts = (start + separator + end for start in starts for end in ends or (HOLE,))
    if len(starts) * len(ends) > MAX_CHOICES:
        raise LimitError(f"a path in the code has more than {MAX_CHOICES} values")
    return tuple(text if len(text) < _LONGEST else text[:_LONGEST] + HOLE for text in texts)
