"""`find`: which paths it selects, and what it does to them."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Sequence
from itertools import takewhile

from gatekeeper.core.acts import NAMES_ONLY, UNRESOLVED
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.roles.running import run_on_items
from gatekeeper.shell.values import ANY_DEPTH, EMPTY, HOLE, NO_LINKS, Value, Values, bounded
from gatekeeper.shell.vocabulary import COMMANDS


def read(call: ProgramCall, words: Sequence[Value]) -> Values:
    rest = deque(words)
    while rest and COMMANDS.has("find_leading_options", rest[0].text):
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
    if COMMANDS.has("find_runs", word):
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
    elif COMMANDS.has("find_writes", word):
        call.write(expression.popleft())
    elif COMMANDS.has("find_name_tests", word):
        name = expression.popleft().text.removeprefix("*/")
        if not negated:
            selection.names[name] = None
            selection.open_ended = False
    elif (narrows := COMMANDS.has("find_narrows", word)) or COMMANDS.has("find_takes_text", word):
        argument = expression.popleft().text
        if word == "-type" and argument in ("f", "d") and not negated:
            selection.origins.add(NO_LINKS)
        if word == "-maxdepth" and argument == "1":
            selection.origins.discard(ANY_DEPTH)
        if narrows or argument == "l":
            selection.narrow()
