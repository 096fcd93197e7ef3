"""The format of `*.tests.yaml` files."""

from __future__ import annotations

import os
from dataclasses import dataclass

from gatekeeper.authoring.places import whole_policy
from gatekeeper.host import load_host
from gatekeeper.policy import document
from gatekeeper.policy.builtins import builtin_meant
from gatekeeper.policy.files import Files
from gatekeeper.policy.grammar import CALL_KEYS
from gatekeeper.policy.layers import PROJECT_FOLDER
from gatekeeper.policy.problems import PolicyError, Position, Problem
from gatekeeper.policy.shapes import (
    Anything,
    Boolean,
    Choice,
    Entry,
    Integer,
    Key,
    ListOf,
    MapOf,
    Object,
    Report,
    Text,
)
from gatekeeper.policy.sources import PACK

SUFFIXES = (".tests.yaml", ".tests.yml")
_INSTALLED = ("node_modules", "site-packages")
_KINDS = ("prompt", "notification", "call")
_ENDINGS = ("result", "error", "outcome")
_TEXTS = ListOf(Text())


def _check_step(step: Entry, report: Report) -> None:
    kinds = [key for key in _KINDS if key in step]
    endings = [key for key in _ENDINGS if key in step]
    if len(kinds) != 1:
        report.error(step.at, "a step is one `prompt`, `notification` or `call`", "give one")
    elif kinds != ["call"]:
        for key in step.keys() - {*kinds, "shows", "hides"}:
            report.error(step.where(key), f"`{key}` goes only with a call", "move it to a `call`")
    elif "expect" not in step:
        report.error(step.at, "`expect` is missing", "add the verdict that the call must get")
    elif {"error", "outcome"} <= set(endings):
        report.error(step.at, "a call has both `error` and `outcome`", "keep one")
    elif meant := builtin_meant(step["call"], load_host().tools()):
        report.error(
            step.where("call"), f"unknown tool `{step['call']}`", f"did you mean `{meant}`?"
        )


_VERDICTS = ("pass", "allow", "ask", "reroute", "deny")
STEP = Object(
    {name: key._replace(required=False) for name, key in CALL_KEYS.items()}
    | {
        "prompt": Key(Text(), "A prompt from the user."),
        "notification": Key(Text(), "A background task's notification."),
        "said": Key(_TEXTS, "The assistant's text just before the call."),
        "expect": Key(Choice(_VERDICTS, "verdict"), "The verdict that the call must get."),
        "code": Key(_TEXTS, "Its code."),
        "says": Key(_TEXTS, "Text that its message must hold."),
        "sends": Key(MapOf(Anything()), "The arguments that the tool must receive."),
        "result": Key(Anything(), "What the tool returns. Default: an empty success."),
        "error": Key(Text(), "The error with which it fails; this wins over `result`."),
        "outcome": Key(
            Choice(("timeout", "running", "interrupted", "refused"), "outcome"),
            "Another ending; this wins over `result`.",
        ),
        "shows": Key(_TEXTS, "Text that the model must be given afterwards."),
        "hides": Key(_TEXTS, "Text that it must not be given."),
    },
    _check_step,
)

TEST = Object(
    {
        "name": Key(Text(), "What the test shows.", required=True),
        "repository": CALL_KEYS["repository"],
        "steps": Key(ListOf(STEP, filled=True), "One conversation.", required=True),
    }
)

SUITE = Object(
    {
        "version": Key(Integer(1), "The format's version: 1."),
        "policy": Key(Text(), "A file or folder, from this file; or a pack.", required=True),
        "enforce": Key(Boolean(), "Test a policy in monitor mode as if it were enforced."),
        "define": Key(Anything(), "A place for YAML anchors."),
        "tests": Key(ListOf(TEST, bare=False), "The tests.", required=True),
    }
)


@dataclass(frozen=True)
class Suite:
    path: str
    policy: str  # an absolute path, or a pack
    tests: list[Entry]
    enforce: bool = False


def read_suite(path: str) -> Suite:
    """Raises PolicyError."""
    report = Report()
    try:
        data = Files().read(path)
    except OSError as error:
        raise PolicyError([Problem(Position(path), f"cannot read it: {error.strerror}")]) from None
    node = document.parse(data, path, report.problems)
    version = node.value.get("version") if isinstance(node.value, dict) else None
    if version and Integer(2).fits(version):
        raise PolicyError(
            [Problem(version.at, "this is a newer test format", "upgrade gatekeeper")]
        )
    node.value = {} if node.value is None else node.value  # then the missing keys are named
    suite = SUITE.read(node, report)
    if report.problems:
        raise PolicyError(report.problems)
    policy = suite["policy"]
    if not policy.startswith(PACK):
        policy = os.path.abspath(os.path.join(os.path.dirname(path), os.path.expanduser(policy)))
        if not os.path.exists(policy):
            text, hint = f"there is no {policy}", "the path starts at this file's folder"
            raise PolicyError([Problem(suite.where("policy"), text, hint)])
        policy = whole_policy(policy)
    return Suite(path, policy, suite["tests"], suite.get("enforce", False))


def is_suite(path: str) -> bool:
    """By its name or, under any other name, by its `tests` key."""
    if path.endswith(SUFFIXES):
        return True
    try:
        top = document.parse(Files().read(path), path, []).value
    except (OSError, PolicyError):
        return False
    return isinstance(top, dict) and "tests" in top and "policy" in top


def files_below(folder: str, suffixes: tuple[str, ...] = SUFFIXES) -> list[str]:
    """Such files in a folder and below, apart from hidden and installed ones."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if name == PROJECT_FOLDER or not (name.startswith(".") or name in _INSTALLED)
        ]
        found += [f"{parent}/{n}" for n in names if n.endswith(suffixes) and not n.startswith(".")]
    return sorted(found)
