"""The functions of Python's library that only work out a string, a path or a list."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable
from contextlib import suppress

from gatekeeper.shell import variables
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages.python.data import (
    NAMES,
    NOTHING,
    PATH,
    Datum,
    PythonCall,
    concatenated,
    either,
    listing,
)
from gatekeeper.shell.paths import expand_home
from gatekeeper.shell.values import HOLE, Value

_FIELD = re.compile(r"\{(\w*)[^{}]*\}")
_CONVERSION = re.compile(r"%(?:\(\w+\))?[-\d.]*[a-z]")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_PARTS: dict[str, Callable[[str], str]] = {
    "name": os.path.basename,
    "stem": lambda path: os.path.splitext(os.path.basename(path))[0],
    "suffix": lambda path: os.path.splitext(path)[1],
}


def result(call: ProgramCall, made: PythonCall) -> Datum | None:
    """What `made` returns, if it is a function with no effects that is known here."""
    first = made.argument(0, "path", "pathname", "top")
    if made.is_one_that("gives_argument"):
        return first
    if made.is_one_that("gives_no_content"):
        return NOTHING
    if made.is_one_that("makes_path"):
        return concatenated(made.arguments or [Datum((".",))], "/")._replace(name=PATH)
    if made.is_one_that("makes_temporary"):
        return _temporary(call, made)
    match made.name:
        case "pathlib.Path.home":
            return Datum(call.findings.place.home[:1], PATH)
        case "os.getcwd" | "pathlib.Path.cwd":
            return Datum(call.scope.folders, PATH)
        case "os.path.join":
            return concatenated(made.arguments, "/")
        case "os.path.abspath" | "os.path.realpath":
            return _absolute(call, first)
        case "os.path.dirname":
            return _each(first, lambda path: HOLE if path[:1] == HOLE else os.path.dirname(path))
        case "os.path.basename":
            return _each(first, _PARTS["name"])
        case "os.path.expandvars":
            return _each(first, lambda text: _VARIABLE.sub(lambda m: _text(call, m[1]), text))
        case "os.getenv" | "os.environ.get":
            return environment(call, first, made.argument(1, "default"))
        case "glob.glob" | "glob.iglob":
            return listing([_each(first, _chosen)])
        case "os.scandir":
            return listing([_below(first if made.given else Datum((".",)), HOLE)])
        case "os.walk":
            return listing([listing([_below(first, HOLE)._replace(name=""), NOTHING, NOTHING])])
        case "enumerate":
            return listing(listing([NOTHING, item]) for item in first.items or [first.element()])
        case "zip":
            return listing([listing(argument.element() for argument in made.arguments)])
        case "shlex.quote":
            return _each(first, shlex.quote)
        case "shlex.split" if len(first.texts) == 1:
            with suppress(ValueError):
                return listing(Datum((word,)) for word in shlex.split(first.texts[0]))
        case "json.dumps" if first.fields is not None:
            return first
    return _method(call, made)


def attribute(datum: Datum, name: str) -> Datum | None:
    """A part of a path."""
    if datum.name.startswith("tempfile.") and name == "name":
        return datum
    if datum.name != PATH:
        return None
    if name == "parent":
        return _each(datum, _parent)
    if name == "parents":
        levels = [_each(datum, _parent)]
        for _ in range(5):
            levels.append(_each(levels[-1], _parent))
        return listing(levels)
    if name in _PARTS:
        return _each(datum, lambda path: _PARTS[name](path).replace("*", HOLE))._replace(name="")
    return datum if name == "path" else None


def environment(call: ProgramCall, name: Datum, default: Datum = NOTHING) -> Datum:
    known = variables.look_up(name.text or "", call.scope, call.findings.place)
    if known is None:
        (unknown,) = variables.inherited(name.text or "")
        return Datum(default.texts, origins=unknown.origins)
    return either(Datum((value.text,), origins=value.origins) for value in known)


def formatted(template: Datum, values: Datum) -> Datum:
    """`template % values`."""
    given = iter(values.items or [values])
    return _filled(template, _CONVERSION, lambda _: next(given, NOTHING))


def _method(call: ProgramCall, made: PythonCall) -> Datum | None:
    receiver, method, first = made.receiver, made.method, made.argument(0, "pattern")
    if receiver.fields is not None and not receiver.name:
        if method == "get":
            return receiver.fields.get(first.text or HOLE, made.argument(1))
        if method == "values":
            return listing(receiver.fields.values())
        if method == "items":
            return listing(listing([Datum((k,)), v]) for k, v in receiver.fields.items())
    if receiver.name == PATH:
        return _path_method(call, made)
    if not receiver.texts:
        return None
    if method in ("encode", "decode"):
        return receiver
    if method == "format":
        given = iter(made.arguments)
        return _filled(
            receiver,
            _FIELD,
            lambda m: (
                made.argument(int(m[1]) if m[1].isdigit() else -1, m[1])
                if m[1]
                else next(given, NOTHING)
            ),
        )
    if method == "join" and receiver.text is not None:
        return concatenated(list(first.items or [first.element()]), receiver.text)
    words = [argument.text for argument in made.arguments]
    with suppress(TypeError, ValueError):
        if NAMES.has("edits_string", method) and None not in words:
            longest = max(map(len, map(str, words)), default=1)
            call.findings.allowance.spend(text=sum(map(len, receiver.texts)) * longest // 10)
            return _each(receiver, lambda text: getattr(text, method)(*words))
        if method == "split" and len(receiver.texts) == 1 and None not in words:
            return listing(Datum((word,)) for word in receiver.texts[0].split(first.text))
    return None


def _path_method(call: ProgramCall, made: PythonCall) -> Datum | None:
    path, first = made.receiver, made.argument(0, "pattern")
    match made.method:
        case "expanduser" | "as_posix":
            return _each(path, lambda text: expand_home(text, call.findings.place))
        case "resolve" | "absolute":
            return _absolute(call, path)
        case "joinpath":
            return concatenated([path, *made.arguments], "/")._replace(name=PATH)
        case "iterdir":
            return listing([_below(path, HOLE)])
        case "glob" | "rglob":
            return listing([_below(path, _chosen(first.strings[0]))])
        case "with_name":
            return concatenated([_each(path, _parent), first], "/")._replace(name=PATH)
        case "with_suffix":
            stem = _each(path, lambda text: os.path.splitext(text)[0])
            return concatenated([stem, first])._replace(name=PATH)
    return None


def _filled(
    template: Datum, mark: re.Pattern[str], fill: Callable[[re.Match[str]], Datum]
) -> Datum:
    text, parts, at = template.strings[0], [], 0
    for match in mark.finditer(text):
        parts += [Datum((text[at : match.start()],)), fill(match)]
        at = match.end()
    return concatenated([*parts, Datum((text[at:],), origins=template.origins)])


def _each(datum: Datum, change: Callable[[str], str]) -> Datum:
    return Datum(tuple(map(change, datum.texts)), datum.name, datum.origins)


def _parent(path: str) -> str:
    if path.startswith(HOLE):
        return HOLE
    is_open = os.path.basename(path) in ("..", ".", "~")
    return f"{path}/.." if is_open else os.path.dirname(path.rstrip("/")) or "."


def _chosen(pattern: str) -> str:
    """Code that lists a whole folder goes on to choose from it."""
    pattern = pattern.replace("**/", "")
    return pattern[:-1] + HOLE if os.path.basename(pattern) == "*" else pattern


def _below(folder: Datum, name: str) -> Datum:
    return concatenated([folder, Datum((name,))], "/")._replace(name=PATH)


def _absolute(call: ProgramCall, datum: Datum) -> Datum:
    paths = (p for text in datum.texts for p in call.absolute(Value(text)))
    texts = tuple(path if HOLE in path else os.path.normpath(path) for path in paths)
    return datum._replace(texts=texts)


def _text(call: ProgramCall, variable: str) -> str:
    return environment(call, Datum((variable,))).strings[0]


def _temporary(call: ProgramCall, made: PythonCall) -> Datum:
    folder = Datum(((*call.findings.place.tmp, "/tmp")[0],))
    if made.method == "gettempdir":
        return folder
    path = _below(made.keywords.get("dir", folder), "tmp.0")._replace(name=f"{made.name}()")
    return listing([NOTHING, path]) if made.method == "mkstemp" else path
