"""The branches of a script on disk that its arguments plainly rule out."""

from __future__ import annotations

from fnmatch import fnmatchcase

from gatekeeper.shell.expansion import Expander
from gatekeeper.shell.parsing import syntax
from gatekeeper.shell.values import HOLE, Scope, Values

TESTS = ("[", "[[", "test")


def fails(test: syntax.Node, expander: Expander, scope: Scope) -> bool:
    """Whether this is a test such as `[ "$1" = --purge ]`, and cannot hold."""
    scripts = expander.findings.scripts
    while isinstance(test, syntax.Block) and len(test.body) == 1:
        test = test.body[0]
    if not scripts.open or not isinstance(test, syntax.Simple) or test.negated:
        return False
    if any(not _is_simple(part) for word in test.words for part in word):
        return False
    words = [[value.text for value in expander.choices(word, scope)] for word in test.words]
    if not all(words) or any(HOLE in text for texts in words for text in texts):
        return False
    if words and words[-1] in (["]"], ["]]"]):
        words.pop()
    match words:
        case [[name], left, ["=" | "==" | "-eq"], right] if name in TESTS:
            return not _any_match([*left, *scripts.words], right) and not _any_match(right, left)
        case [[name], ["-n"], [""]]:
            return name in TESTS
    return words == [["false"]]


def arguments_in_arm(
    subject: Values, patterns: Values, expander: Expander, scope: Scope
) -> tuple[bool, Values | None]:
    """Whether an arm of a `case` may run, and what `$1` and on are then.

    A loop with `shift` brings each argument to the front in turn, so any of them may select it.
    """
    scripts, globs = expander.findings.scripts, [pattern.text for pattern in patterns]
    texts = [value.text for value in subject]
    if not scripts.open or not texts or HOLE in "".join([*texts, *globs, *scripts.words]):
        return True, scope.arguments
    if _any_match(texts, globs):
        return True, scope.arguments
    for at, argument in enumerate(scope.arguments or ()):
        if scope.arguments and _any_match([argument.text], globs):
            return True, scope.arguments[at:]
    return _any_match(list(scripts.words), globs), None


def _is_simple(part: syntax.Part) -> bool:
    """Whether expanding it runs nothing."""
    if isinstance(part, syntax.Parameter):
        return all(map(_is_simple, part.argument))
    return isinstance(part, syntax.Text)


def _any_match(texts: list[str], globs: list[str]) -> bool:
    return any(text == glob or fnmatchcase(text, glob) for text in texts for glob in globs)
