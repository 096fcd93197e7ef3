"""`find`: which paths it selects, and what it does to them."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Sequence
from itertools import takewhile

from gatekeeper.core.acts import NAMES_ONLY, UNRESOLVED
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.roles.running import run_on_items
from gatekeeper.shell.values import ANY_DEPTH, EMPTY, HOLE, NO_LINKS, Value, Values, bounded

_LEADING_OPTION = re.compile(r"-[HLPEXdsx]+|-O\d")
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_NARROWING = re.compile(r"-(empty|i?regex|[acm](time|min)|newer\w*|size|user|perm|xtype|lname)")
_TAKES_TEXT = re.compile(r"-(printf|\w*type|m..depth|group|links|inum|samefile|[ug]id)")
_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_WRITES = ("-fprint", "-fprint0", "-fprintf", "-fls")


def read(call: ProgramCall, words: Sequence[Value]) -> Values:
    rest = deque(words)
    while rest and _LEADING_OPTION.fullmatch(rest[0].text):
        rest.popleft()
    roots = list(takewhile(lambda word: not word.text.startswith(("-", "(", "!")), rest))
    expression = deque(list(rest)[len(roots) :])
    call.by = call.by._replace(
        operands=tuple(root.shown for root in roots),
        flags=frozenset(word.text for word in expression if word.text.startswith("-")),
    )
    selection = _Candidates(roots or [Value(".")])
    for root in selection.roots:
        call.touch("read", root, tree=True, tags={NAMES_ONLY})
    while expression:
        _step(call, expression, selection)
    return selection.paths() if call.output is None else call.output


class _Candidates:
    """The paths that the tests so far let through, as patterns."""

    def __init__(self, roots: list[Value]) -> None:
        self.roots = roots
        self.names: dict[str, None] = {}
        self.narrowed = False
        self.negated = False
        self.origins = {ANY_DEPTH}
        self.open_ended = False  # nothing has narrowed the alternative after the last -o

    def narrow(self) -> None:
        """Note a test of something other than the name."""
        self.narrowed, self.open_ended = True, False

    def paths(self) -> Values:
        names = list(self.names) or [HOLE if self.narrowed else "*"]
        names += ["*"] * self.open_ended
        return bounded(
            Value(
                os.path.join(root.text, "./" + name), root.origins | self.origins, glob=name != HOLE
            )
            for root in bounded(self.roots)
            for name in names
        )


def _step(call: ProgramCall, expression: deque[Value], selection: _Candidates) -> None:
    word = expression.popleft().text
    negated, selection.negated = selection.negated, word in ("!", "-not")
    if word in _ACTIONS:
        command = []
        while expression and (part := expression.popleft()).text not in (";", "+"):
            command.append(part)
        run_on_items(call, command, selection.paths())
    elif word == "-delete":
        for path in selection.paths():
            call.touch("delete", path)
    elif word == "-prune" and expression and expression[0].text in ("-o", "-or"):
        selection.names.clear()
        expression.popleft()
    elif word in ("-o", "-or"):
        selection.open_ended = True
    elif word.startswith(HOLE):
        call.add("unknown", {UNRESOLVED}, "the expression is not known until it runs")
    elif word == "-empty":
        if not negated and call.by.flags.isdisjoint({"-o", "-or"}):
            selection.origins.add(EMPTY)
        selection.narrow()
    elif not expression:
        return
    elif word in _WRITES:
        call.write(expression.popleft())
    elif word in _NAME_TESTS:
        name = expression.popleft().text.removeprefix("*/")
        if not negated:
            selection.names[name] = None
            selection.open_ended = False
    elif _NARROWING.fullmatch(word) or _TAKES_TEXT.fullmatch(word):
        argument = expression.popleft().text
        links = argument == "l"
        if word == "-type" and argument in ("f", "d") and not negated:
            selection.origins.add(NO_LINKS)
        if word == "-maxdepth" and argument == "1":
            selection.origins.discard(ANY_DEPTH)
        if links or not _TAKES_TEXT.fullmatch(word) or word == "-xtype":
            selection.narrow()
