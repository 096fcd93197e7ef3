"""What a tool with no contract may do to local files, going by its name and its arguments."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from gatekeeper import shell
from gatekeeper.core.acts import CHANGES, NAMES_ONLY, UNJUDGED, Act, PathRoots
from gatekeeper.core.events import Call
from gatekeeper.core.secrets import looks
from gatekeeper.policy.document import parse

MOST_VALUES = 5000  # paths and commands in one call
_LONGEST_PATH = 4096


class Guess(NamedTuple):
    likely: list[Act]
    changes: list[Act]  # every change that it might make, for guarding the gate itself


class _Value(NamedTuple):
    key: frozenset[str]  # the words of the argument's name
    text: str
    is_command: bool = False
    is_bare: bool = False  # only a file of that name would make it a path


@cache
def _words() -> Mapping[str, frozenset[str]]:
    file = Path(__file__).with_suffix(".yaml")
    entries = parse(file.read_bytes(), str(file), []).plain()
    return {kind: frozenset(words.split()) for kind, words in entries.items()}


def _split(name: str) -> frozenset[str]:
    return frozenset(looks.words(name))


def _says(words: Collection[str], kind: str) -> bool:
    return not _words()[kind].isdisjoint(words)


def local_path(text: str) -> str:
    """A path, which may be written as a `file:` address."""
    if text[:5].lower() != "file:":
        return text
    return unquote(re.sub(r"^//[^/]*", "", text[5:].partition("#")[0].partition("?")[0]))


def guess(
    call: Call,
    cwd: str,
    roots: PathRoots,
    declared: Collection[str | None],
    scripts: shell.ReadScript | None = None,
) -> Guess:
    """`declared` are the call's effects under contracts that the user or an admin wrote."""
    args = call.args
    name = _split(call.tool.rpartition("__")[2])
    for key in _words()["verb arguments"]:  # of a tool that does several things
        if isinstance(verb := args.get(key), str) and " " not in verb:
            name |= _split(verb)
    keys = frozenset(word for key in args for word in _split(key))
    is_remote = any(_is_named(key, "remote arguments") for key in args)
    if declared:
        may_change = not CHANGES.isdisjoint(declared)
    else:
        may_change = not _says(name, "reads") or any(_says(name, k) for k in _CHANGING)
    folders = (
        e for key, e in args.items() if _is_named(key, "working folders") and isinstance(e, str)
    )
    start, folder = cwd, next((e for e in folders if os.path.isdir(_joined(cwd, e))), "")
    here = _joined(cwd, folder)
    meant = (
        each
        for each in _values(frozenset(), args, name)
        if not each.is_bare or (not is_remote and os.path.isfile(_joined(here, each.text)))
    )
    values, found = list(islice(meant, MOST_VALUES + 1)), Guess([], [])
    for value in values[:MOST_VALUES]:
        cwd = here if folder not in ("", value.text) else start
        if value.is_command:
            acts = shell.analyse(value.text, cwd, roots, shell.catalog({}), scripts)
            found.likely.extend(acts)
            found.changes.extend(acts * may_change)
            continue
        path = local_path(value.text)
        is_file = os.path.isfile(_joined(cwd, path))
        words = value.key - _words()["folder arguments"] if is_file else value.key
        effect, tree, tags = _effect(name, words, _says(keys, "content arguments"))
        act = shell.path_act(effect, path, cwd, roots, tree=tree, tags=tags)
        is_elsewhere = _says(words, "elsewhere arguments")
        is_uploaded = is_file and not is_elsewhere and (_says(name, "uploads") or "local" in words)
        if is_uploaded or _is_local(path, str(act.path), roots, is_remote or is_elsewhere):
            found.likely.append(act)
        if may_change and not value.is_bare and not _says(value.key, "prose arguments"):
            found.changes.append(shell.path_act("write", path, cwd, roots, tree=effect == "delete"))
    if len(values) > MOST_VALUES:
        note = f"it names over {MOST_VALUES:,} paths and commands"
        for acts in found:
            acts.append(Act("unknown", tags=frozenset({UNJUDGED}), note=note))
    return found


_CHANGING = ("writes", "deletes", "moves", "copies")


def _joined(folder: str, path: str) -> str:
    return os.path.join(folder, os.path.expanduser(path) if path.isprintable() else path)


def _is_named(key: str, kind: str) -> bool:
    return "".join(looks.words(key)) in _words()[kind]


def _values(key: frozenset[str], value: Any, name: frozenset[str]) -> Iterator[_Value]:
    """The plain paths and the commands. Prose that mentions one is neither."""
    if isinstance(value, dict):
        words = value.get("args") or value.get("arguments")
        for inner, each in value.items():
            if _says([inner], "command arguments") and isinstance(words, list):
                each = f"{each} {shlex.join(map(str, words))}"
            yield from _values(_split(inner), each, name)
    elif isinstance(value, list):
        is_line = _says(key, "command arguments") and "commands" not in key
        for each in [shlex.join(map(str, value))] if is_line else value:
            yield from _values(key, each, name)
    elif isinstance(value, str) and value and "\0" not in value:
        if (
            key <= _words()["command qualifiers"] | _words()["command arguments"]
            and _says(key, "command arguments")
        ) or (_says(key, "code arguments") and _says(name, "shells")):
            yield _Value(key, value, True)
        elif _says(key, "code arguments") and "python" in name:
            yield _Value(key, f"python3 -c {shlex.quote(value)}", True)
        elif len(value) <= _LONGEST_PATH and "\n" not in value:
            if _is_path(key, value):
                yield _Value(key, value)
            elif _opens_files(name) and not _says(key, "prose arguments") and " " not in value:
                yield _Value(key, value, is_bare=True)


def _opens_files(name: frozenset[str]) -> bool:
    opens = _says(name, "opens") or ("file" in name and _says(name, "reads"))
    return opens and not any(_says(name, kind) for kind in _CHANGING)


def _is_path(key: frozenset[str], text: str) -> bool:
    if text[:5].lower() == "file:":
        return not _says(key, "prose arguments")
    if "://" in text and urlsplit(text.partition("//")[0]).scheme:
        return False
    if _says(key, "path arguments"):
        return not _says(key, "prose arguments") or "path" in key
    return text.startswith(("/", "~/", "./", "../")) and not _says(key, "prose arguments")


def _effect(
    name: frozenset[str], key: frozenset[str], has_content: bool
) -> tuple[str, bool, frozenset[str]]:
    """The effect on the path in one argument; whether it reaches a tree; and its tags."""
    none = frozenset[str]()
    if _says(key, "folder arguments") and not _says(name, "deletes"):
        return "read", False, frozenset({NAMES_ONLY})
    if _says(key, "output arguments") and not _says(name, "sends"):
        return "write", False, none
    if _says(name, "deletes") or _says(name, "moves"):
        return "delete", True, none
    if _says(key, "input arguments") or _says(name, "sends") or _says(name, "copies"):
        return "read", _says(name, "copies") or "directory" in name, none
    if _says(name, "writes") or (has_content and not _says(name, "reads")):
        return "write", False, none
    if _says(name, "searches contents"):
        return "read", True, none
    return "read", False, frozenset({NAMES_ONLY} if _says(name, "lists") else ())


def _is_local(spelt: str, path: str, roots: PathRoots, is_remote: bool) -> bool:
    """A path in a repository or a bucket, or an address's path, only looks like a local one."""
    if not spelt.startswith(("/", "~")):
        return not is_remote
    if is_remote:
        return any(path.startswith(f"{home}/") for home in roots.home) or os.path.isfile(path)
    return os.path.lexists("/" + path.split("/")[1])
