"""Tells whether a post goes to a repository that is neither a remote nor named by the user."""

from __future__ import annotations

import re
from collections.abc import Iterable

from gatekeeper.core.acts import Act
from gatekeeper.core.memory import Memory
from gatekeeper.core.state import Snapshot

_IN_OPERAND = re.compile(
    r"(?:https?://[^/]+/(?:api/v3/)?)?/?repos/([^/]+/[^/?]+)"
    r"|(https?://[^/]+/[^/]+/[^/]+)|([^/]+/.+)#\d"
)
_SCHEME_AND_USER = re.compile(r"^(?:\w+://)?(?:[^/@]+@)?")
_IN_PROMPT = re.compile(
    r"(?<![\w.-])(?=([\w.-]++/[\w.-]*\w))"
    r"|(?<![\w.-])([\w.-]++)[`'\"]? repo|\brepo\w*+ [`'\"]?([\w.-]*\w)"
)
_NAMED = "repositories:named"
_MOST_NAMES, _MOST_TEXT = 100, 20_000  # of one prompt


def destination(act: Act) -> str:
    """The repository as the command spells it; empty for the one that it runs in."""
    if match := next(filter(None, map(_IN_OPERAND.match, act.operands)), None):
        named = match[1] or match[2] or match[3]
        if not named.startswith(("{owner}/", ":owner/")):
            return named
    return act.posted_to


def note_named(memory: Memory, prompt: str) -> None:
    """Remember, as digests, whatever in a prompt may be a repository's name."""
    names = ("".join(groups) for groups in _IN_PROMPT.findall(prompt[:_MOST_TEXT].lower()))
    if digests := [memory.digest(name.removesuffix(".git")) for name in names][:_MOST_NAMES]:
        every = dict.fromkeys([*digests, *(memory.notes.get(_NAMED) or ())])
        memory.notes.set(_NAMED, list(every)[: 2 * _MOST_NAMES])


def is_foreign(repository: str, remotes: Iterable[str], snapshot: Snapshot) -> bool:
    host, path = _parts(repository)
    for remote_host, remote_path in map(_parts, remotes):
        # A remote's host may be an alias from the SSH configuration, which has no dot.
        if path == remote_path and (host in ("", remote_host) or "." not in remote_host):
            return False
    named = snapshot.notes.get(_NAMED) or ()
    return not any(snapshot.digest(each) in named for each in (path, path.rpartition("/")[2]))


def _parts(address: str) -> tuple[str, str]:
    """The host, if any, and `owner/name`."""
    rest = _SCHEME_AND_USER.sub("", address.lower()).rstrip("/").removesuffix(".git")
    first, *others = re.split(r":\d+/|[:/]", rest)
    has_host = len(others) > 1 and ("." in first or ":" in address)
    return (first, "/".join(others)) if has_host else ("", rest)
