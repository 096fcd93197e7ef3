"""What happens in a conversation, in the gate's own terms. Each host decodes its own into these."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gatekeeper.core.calls.lifecycle import Signal

MAIN_AGENT = "main"
# These arguments are meant for the gate, so no tool receives them.
REASON_ARGUMENT, PURPOSE_ARGUMENT = GATE_ARGUMENTS = ("_reason", "_purpose")


class BadEvent(Exception):
    """The event cannot be read. The text names the cause and quotes nothing."""


class McpServer(NamedTuple):
    """The server that a call goes to."""

    prefix: str  # `mcp__SERVER__`
    like_names: tuple[str, ...] = ()  # what it may be called without a plugin's or connector's mark
    home: str | None = None  # if known; two of one name are one server if a line of this is shared


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    args: Mapping[str, Any]  # without those that are meant for the gate
    reason: str | None = None
    reason_field: str | None = None  # the argument in which this tool takes a reason
    server: McpServer | None = None
    is_stripped: bool = False  # the model sent more than `args`
    is_routed: bool = False  # it runs a program that may reach a declared target
    claim: str | None = None  # its `_purpose`


@dataclass(frozen=True)
class Returned:
    """A call's result."""

    texts: tuple[str | None, ...]  # of each block, or None for one that is not text
    value: Any = None  # as the host gave it; a built-in tool's result has only this
    saved: str = ""  # the file in which the host has put all of a large result


@dataclass(frozen=True)
class Failed:
    error: str
    is_replaceable: bool = False  # the host can give the model another text


@dataclass(frozen=True)
class Lost:
    """The host never learnt how the call ended, so it may have taken effect."""

    error: str = ""


@dataclass(frozen=True)
class Skipped:
    """The call did not run."""


@dataclass(frozen=True)
class Deferred:
    """The call goes on in the background. A TaskEnded about `task` will tell its end."""

    task: str


Outcome = Returned | Failed | Lost | Skipped | Deferred


class Abilities(NamedTuple):
    """What the host can do with the answer to one call."""

    ask: bool = True
    rewrite: bool = True
    remedy: str = ""  # ends a refusal that stands in for a question or a rewrite


@dataclass(frozen=True, kw_only=True)
class Event:
    session: str
    cwd: str = ""
    agent: str = MAIN_AGENT  # `main`, or the subagent's type
    agent_id: str = ""
    mode: str = "default"  # the host's permission mode, which only actions read
    transcript: str = ""  # where the host records the conversation; only the host reads it


@dataclass(frozen=True, kw_only=True)
class ConversationStarted(Event):
    is_resumed: bool = False


@dataclass(frozen=True, kw_only=True)
class ConversationEnded(Event):
    pass


@dataclass(frozen=True, kw_only=True)
class AgentStarted(Event):
    """An agent goes on without the conversation's context: a subagent, or one after a summary."""


@dataclass(frozen=True, kw_only=True)
class PromptSubmitted(Event):
    """A prompt that the host does not mark as a machine's."""

    text: str
    id: str = ""  # equal for two deliveries of one prompt


@dataclass(frozen=True, kw_only=True)
class FolderAdded(Event):
    """The user has made this folder a part of the conversation's project."""

    path: str


@dataclass(frozen=True, kw_only=True)
class HooksSwitchedOff(Event):
    """The host's settings are about to change so that the gate would no longer be asked."""

    cause: str  # such as "settings.json now sets …"


@dataclass(frozen=True, kw_only=True)
class CallEvent(Event):
    call: Call


@dataclass(frozen=True, kw_only=True)
class CallProposed(CallEvent):
    abilities: Abilities = Abilities()  # noqa: RUF009 (immutable)
    is_inline: bool = False  # it runs at once if it passes, and no event tells its end


@dataclass(frozen=True, kw_only=True)
class UserAsked(CallEvent):
    """The host is putting a call to the user. The call may lack its id."""


@dataclass(frozen=True, kw_only=True)
class CallEnded(CallEvent):
    outcome: Outcome


@dataclass(frozen=True, kw_only=True)
class TaskEnded(Event):
    """The end of a call that was Deferred. The host can stop this news, but not change it."""

    task: str
    outcome: Outcome


@dataclass(frozen=True, kw_only=True)
class ResultsSeen(Event):
    """The agent has been given its calls' results, so what it does next is an answer to them."""

    endings: Mapping[str, Signal] = field(default_factory=dict)  # for calls with no CallEnded


@dataclass(frozen=True, kw_only=True)
class TurnEnded(Event):
    """The main agent has given its answer."""


@dataclass(frozen=True, kw_only=True)
class Interrupted(Event):
    """The user stopped the agent, and no call that is open will be reported."""

    by_refusal: bool = False  # they did it by turning a call down
