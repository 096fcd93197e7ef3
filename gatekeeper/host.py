"""What the gate needs to know of an agent program. Each folder of `hosts/` describes one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple

from gatekeeper.core.events import (
    GATE_ARGUMENTS,
    PURPOSE_ARGUMENT,
    REASON_ARGUMENT,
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

DEFAULT_HOST = "claude"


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


class Host:
    """The defaults are those of a host that keeps no settings and no transcript."""

    title = "The agent"  # its name in messages
    variables: tuple[str, ...] = ()  # of the environment, on which `settings` depends

    def tools(self) -> Builtins:
        raise NotImplementedError

    def project(self, env: Mapping[str, str]) -> str | None:
        """Where the conversation began, if the environment says."""
        return None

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
