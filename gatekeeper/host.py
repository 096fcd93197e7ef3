"""What the gate needs to know of an agent program. Each folder of `hosts/` describes one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gatekeeper.actions import WebTool
from gatekeeper.core.events import (
    GATE_ARGUMENTS,
    PURPOSE_ARGUMENT,
    REASON_ARGUMENT,
    BadEvent,
    Call,
    CallProposed,
    Event,
    McpServer,
    Returned,
)
from gatekeeper.core.model import server_of
from gatekeeper.core.verdicts import Finding
from gatekeeper.policy.builtins import Builtins
from gatekeeper.policy.files import Files

if TYPE_CHECKING:
    from gatekeeper.servers.configured import Server

HOSTS = ("claude", "codex", "copilot")  # the folders of those that have hooks
DEFAULT_HOST = HOSTS[0]  # policies use the names of its tools


class Folders(NamedTuple):
    home: str
    start: str  # where the conversation began
    root: str  # the repository that holds `start`, or else `start`


class Registered(NamedTuple):
    """The policy of one of our hooks in the host's settings."""

    policy: str | None  # None for the user's own folder
    is_shared: bool = False  # a repository says so, and its hooks may not even have been loaded
    is_managed: bool = False  # an admin says so


@dataclass(frozen=True)
class HostSettings:
    """What the host's own settings mean for the gate."""

    config_folders: Sequence[str] = ()  # what `{claude}` stands for
    files: Sequence[str] = ()  # for `protect_gate`, which follows them if they are links
    permission_rules: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # for actions
    web: WebTool = WebTool()  # noqa: RUF009 (immutable)
    added_folders: Sequence[str] = ()  # that the user has made a part of the project
    shared_folders: Sequence[str] = ()  # that the repository would like to be
    registered: Sequence[Registered] = ()
    needs_managed_policy: bool = False


class TimedEvent(NamedTuple):
    """An event of a past conversation."""

    at: float
    event: Event
    key: str = ""  # the same in every copy of the conversation
    project: str = ""  # where the conversation began
    withheld: Finding | None = None  # what a gate took out of this result at the time
    is_incomplete: bool = False  # the result was too large to be recorded
    new_files: tuple[str, ...] = ()  # that the call's result says it made
    branch: str = ""  # that was checked out, if it is on record


@dataclass
class ReadStats:
    """How far the transcripts have been read."""

    size: int = 0
    damaged_lines: int = 0
    unreadable_files: int = 0


class History(NamedTuple):
    """Past conversations, which are read as `events` is."""

    events: Iterator[TimedEvent]  # each once, in time order
    size: int  # bytes
    stats: ReadStats


class PastCall(NamedTuple):
    event: CallProposed
    project: str  # where its conversation began, if the transcript says
    ran: bool | None  # None if the transcript does not say how it ended


class RecordedEvent(NamedTuple):
    """One line of a file of the host's events."""

    label: str  # the host's own words for it
    event: Event | None  # None if it means nothing to the gate
    fault: BadEvent | None = None  # then `event` is only what could be made out


class McpMarks(NamedTuple):
    """Where a host tells an MCP server which call of which conversation it is sending."""

    call: tuple[str, ...] = ()  # a path in the request's `_meta`
    turn: tuple[str, ...] = ()  # likewise
    session: str = ""  # a variable in the server's environment


class Host:
    """The defaults are those of a host that keeps no settings and no transcript."""

    title = "The agent"  # its name in messages
    variables: tuple[str, ...] = ()  # of the environment, on which `settings` depends
    project_variable = ""  # in a hook's environment: where the conversation began,
    process_variable = ""  # and the id of the process that makes the calls
    shell_variable = ""  # set in a shell into which the model can type with no hook between
    mcp_marks = McpMarks()

    @property
    def hook_variables(self) -> tuple[str, ...]:
        """All that its hook passes on to the gate."""
        return (*self.variables, self.project_variable, self.process_variable)

    def tools(self) -> Builtins:
        raise NotImplementedError

    def project(self, env: Mapping[str, str]) -> str | None:
        """Where the conversation began, if the environment says."""
        return env.get(self.project_variable) or None

    def has_sent(self, event: Mapping[str, Any]) -> bool:
        """Whether an event that came through another host's hook is this one's."""
        return False

    def config_folders(self, env: Mapping[str, str], home: str) -> Sequence[str]:
        return ()

    def project_files(self, root: str) -> Sequence[str]:
        """A project's own settings."""
        return ()

    def settings(self, env: Mapping[str, str], folders: Folders, files: Files) -> HostSettings:
        """What is read through `files` is read again when it changes."""
        return HostSettings()

    def server(self, tool: str, args: Mapping[str, Any]) -> McpServer | None:
        return McpServer(prefix) if (prefix := server_of(tool)) else None

    def added_folders(self, event: Event) -> Sequence[str]:
        """The host's own list of a conversation's further folders, whoever named them."""
        return ()

    def said_before(self, event: CallProposed, *, wait: bool) -> str | None:
        """The model's text just before the call."""
        return None

    def files_of(
        self, event: CallProposed, folders: Folders, settings: HostSettings
    ) -> list[tuple[str, str]]:
        """The effects on paths that a call of the host's own tool has, and no argument shows."""
        return []

    def text_of(self, result: Returned) -> str:
        """What a result says, whatever shape the host gave it."""
        return "\n".join(filter(None, result.texts))

    def as_sent(self, text: str) -> str:
        """One block of a server's result, without the words that the host puts before it."""
        return text

    def configured_servers(self, env: Mapping[str, str], folders: Folders) -> list[Server]:
        """Raises ServerError. None is started."""
        return []

    def history(self, env: Mapping[str, str], paths: Sequence[Path], since: float) -> History:
        """From those transcripts, or else all. Raises FileNotFoundError if there are none."""
        raise FileNotFoundError(f"{self.title} keeps no transcripts that the gate can read.")

    def past_call(self, env: Mapping[str, str], session: str, call: str) -> PastCall | None:
        return None

    def recorded_event(self, line: bytes, env: Mapping[str, str]) -> RecordedEvent:
        raise NotImplementedError

    def call(self, id: str, tool: str, sent: Mapping[str, Any]) -> Call:
        """A call as the model sent it, with the words that are meant for the gate taken out."""
        own = self.tools().get(tool)
        holder = own.builtin.reason if own and own.builtin else REASON_ARGUMENT
        reason = sent.get(holder) if holder else None
        is_stripped = any(each in sent for each in GATE_ARGUMENTS)
        claim = sent.get(PURPOSE_ARGUMENT)
        args = {k: v for k, v in sent.items() if k not in GATE_ARGUMENTS} if is_stripped else sent
        reason = reason if isinstance(reason, str) and reason.strip() else None
        claim = claim if isinstance(claim, str) else None
        server = self.server(tool, args)
        return Call(id, tool, args, reason, holder, server, is_stripped, claim=claim)


def load_host(name: str = DEFAULT_HOST) -> Host:
    """Hosts plug in by their folder's name, so nothing below them imports one."""
    host: Host = import_module(f"gatekeeper.hosts.{name}.host").HOST
    return host
