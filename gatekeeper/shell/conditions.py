"""The branches of a script on disk that its arguments plainly rule out."""

from __future__ import annotations

from fnmatch import fnmatchcase

from gatekeeper.shell.expansion import Expander
from gatekeeper.shell.parsing import syntax
from gatekeeper.shell.script_files import ScriptFiles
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


def enter_arm(
    subject: Values, patterns: Values, scripts: ScriptFiles, scope: Scope
) -> Scope | None:
    """The shell as an arm of a `case` finds it, or None if that arm cannot run.

    A loop with `shift` brings each argument to the front in turn, so any of them may select it.
    """
    inner = scope.copy()
    texts, globs = [value.text for value in subject], [pattern.text for pattern in patterns]
    if given := [v for glob in globs for v in scope.variables.get(f"OPTARG {glob}", ())]:
        inner.variables["OPTARG"] = tuple(given)
    is_known = texts and HOLE not in "".join([*texts, *globs, *scripts.words])
    if not (scripts.open and is_known) or _any_match(texts, globs):
        return inner
    arguments = scope.arguments or ()
    at = next((n for n, word in enumerate(arguments) if _any_match([word.text], globs)), None)
    inner.arguments = None if at is None else arguments[at:]
    return inner if at is not None or _any_match(list(scripts.words), globs) else None


def _is_simple(part: syntax.Part) -> bool:
    """Whether expanding it runs nothing."""
    if isinstance(part, syntax.Parameter):
        return all(map(_is_simple, part.argument))
    return isinstance(part, syntax.TextPart)


def _any_match(texts: list[str], globs: list[str]) -> bool:
    return any(text == glob or fnmatchcase(text, glob) for text in texts for glob in globs)
