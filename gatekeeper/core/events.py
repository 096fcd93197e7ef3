"""What happens in a conversation, in the gate's own terms."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

MAIN_AGENT = "main"
# How a client, or a server about its own back end, says that it never heard how a call ended.
NO_ANSWER = re.compile(
    r"timed out|connection (?:was )?(?:closed|lost|reset)(?! before the tool call ran)"
    r"|ECONNRESET|ETIMEDOUT|socket hang up|may have (?:run|happened)|transport dropped"
    r"|ended with no answer|no response or progress|POSTing to endpoint \(HTTP 5"
    r"|outcome is unknown|not known whether|Tool call (?:interrupted|stopped while running)",
    re.IGNORECASE,
)


class Caller(NamedTuple):
    user: str = ""
    groups: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    args: Mapping[str, Any]  # without `_reason`
    digest: str  # equal for the same tool and arguments, reason aside
    reason: str | None = None
    reason_field: str | None = None  # the argument in which this tool takes a reason
    server: str | None = None  # the `mcp__SERVER__` that it goes to
    agent: str = MAIN_AGENT  # `main`, or the subagent's type
    agent_id: str = ""
    caller: Caller = Caller()  # noqa: RUF009 (immutable)


@dataclass(frozen=True)
class Prompt:
    """A prompt from a person."""

    text: str
    digest: str | None = None  # equal for two deliveries of one prompt
    named: str | None = None  # GATEKEEPER_PURPOSE


@dataclass(frozen=True)
class Returned:
    """A call's result: the text of each block, or None for one that is not text."""

    texts: tuple[str | None, ...]


@dataclass(frozen=True)
class Failed:
    error: str
    unknown: bool = False  # the client lost track of the call, so it may have taken effect


@dataclass(frozen=True)
class Deferred:
    """The call goes on in the background. A notification about `task` will tell its end."""

    task: str


Outcome = Returned | Failed | Deferred
