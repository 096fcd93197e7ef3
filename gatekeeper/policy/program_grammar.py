"""The format of a policy's `programs` section, which is that of the built-in program data."""

from __future__ import annotations

from collections.abc import Collection

import regex

from gatekeeper.core.acts import EFFECTS
from gatekeeper.policy.problems import nearest
from gatekeeper.policy.shapes import (
    Boolean,
    Choice,
    Either,
    Key,
    ListOf,
    MapOf,
    Name,
    Object,
    Recursive,
    Shape,
    Text,
)
from gatekeeper.policy.values import Fault
from gatekeeper.shell.outputs import PRINTS
from gatekeeper.shell.role_table import ROLES
from gatekeeper.shell.roles.git import IN_PLACE, JOBS
from gatekeeper.shell.tags import TAGS


def _unknown(kind: str, words: list[str], known: Collection[str]) -> Fault:
    word = next((word for word in words if word not in known), None)
    return None if word is None else (f"unknown {kind} `{word}`", nearest(word, known))


def _effects(text: str) -> Fault:
    for words in map(str.split, text.split(",")):
        fault = _unknown("effect", words[:1], (*EFFECTS, "nothing"))
        if fault := fault or _unknown("tag", words[1:], TAGS):
            return fault
    return None


def _tags(text: str) -> Fault:
    return _unknown("tag", text.split(), TAGS)


def _roles(text: str) -> Fault:
    if text.count("...") > 1:
        return "more than one role repeats", "keep `...` on one of them"
    return _unknown("role", [word.removesuffix("...") for word in text.split()], ROLES)


def _spellings(text: str) -> Fault:
    for word in text.replace("|", " ").split():
        if not word.startswith("-") and not word.endswith("="):
            return f"`{word}` is not an option", "write options as in `-o|--output --quiet`"
    return None


def _regex(text: str) -> Fault:
    try:
        regex.compile(text)
    except regex.error as error:
        return f"bad regular expression: {error}", ""
    return None


_BEHAVIOUR = {
    "does": Key(
        Text(_effects),
        "Effects beside those of its operands and options, each with any tags, separated by"
        " commas: `fetch, destroy cloud`. `nothing` for a wrapper.",
    ),
    "operands": Key(
        Text(_roles), "The role of each operand. One may repeat: `source... destination`."
    ),
    "default": Key(Text(), "The last operand, when it is left out."),
    "recursive": Key(Text(), "Options that make it reach below a folder, or `always`."),
    "ignores": Key(Choice(ROLES, "role"), "Options of this role count as `text`."),
    "tags": Key(Text(_tags), "Tags for its reads of files; `keeps-content` goes on its changes."),
    "runs": Key(Text(), "Names of files that it runs unasked. Judged if the line wrote them."),
    "repository": Key(
        Choice((*JOBS, IN_PLACE), "job"),
        "For git, how to read its words. `in-place`: a wrapper that runs its command here and now.",
    ),
    "stdin": Key(Choice(ROLES, "role"), "The role of its standard input."),
    "prints": Key(Choice(PRINTS, "output"), "What it prints, for a pipe or a substitution."),
    "inside": Key(
        Choice(("shell", "remote", "container", "new-container"), "place"),
        "Where the command that it wraps runs, if not in a new process on this machine.",
    ),
}

_CASE = Object(
    {
        "flags": Key(Text(_spellings), "Applies if any of these options is given."),
        "without": Key(Text(_spellings), "Applies if none of these options is given."),
        "verb": Key(Text(), "Applies if an operand fits any of these globs."),
        "matching": Key(Text(_regex), "Applies if this regex is found in the operands."),
        "line": Key(Text(_regex), "Applies if this regex is found in the arguments."),
        "exists": Key(Boolean(), "Applies if an operand names a file that exists."),
        **_BEHAVIOUR,
    }
)

PROGRAM: Shape = Either(
    Text(_effects),
    Object(
        {
            "like": Key(Text(), "A program, or `program subcommand`, whose keys it starts from."),
            "target": Key(Name("target"), "The declared target that it reaches."),
            **_BEHAVIOUR,
            "options": Key(
                MapOf(Text(_spellings), Choice(ROLES, "role")),
                "For each role, the options whose value has it: `write: -o|--output --log`.",
            ),
            "style": Key(
                Choice(("gnu", "exact", "long", "tar"), "style"),
                "`gnu` (default): clusters and shortened long options. `exact`: no shortening."
                " `long`: one dash starts a long option. `tar`: the first word needs no dash.",
            ),
            "closed": Key(Boolean(), "An option that is not listed makes it `execute`."),
            "hyphenated": Key(Boolean(), "`program-subcommand` runs that subcommand."),
            "version": Key(Text(), "Words that alone print its version, beside `--version`."),
            "cases": Key(
                ListOf(_CASE, bare=False), "The first that applies replaces the keys that it has."
            ),
            "commands": Key(
                MapOf(Recursive("program", lambda: PROGRAM)),
                "Its subcommands, each described as a program is. They inherit its options.",
            ),
            "reader": Key(Choice(("find",), "reader"), "A built-in reader of its arguments."),
            "example": Key(
                ListOf(Text()), "`COMMAND => ACT, ACT`, where `NAME` stands for the program."
            ),
        }
    ),
)
