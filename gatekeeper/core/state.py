"""What a layer remembers. The ledger loads the part that an event needs, and saves it after."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from gatekeeper.core.lifecycle import Phase
from gatekeeper.core.origins import Origins
from gatekeeper.core.verdicts import Finding

Values = dict[str, list[str]]


class Selection(NamedTuple):
    """A purpose that a prompt selected."""

    purpose: str
    slots: Values  # what the user said
    pins: Values  # what the first admitted call said, where the user did not


class Setback(NamedTuple):
    """A refusal, a failure or an empty result, from which turning away is a reselection."""

    tool: str
    budgets: list[str]  # the owners of the budgets that cover that call


@dataclass
class Conversation:
    """One conversation's current request."""

    request: int = 0  # how many human prompts there have been
    prompt: str | None = None  # the digest of the last
    selected: list[Selection] = field(default_factory=list)
    follow_up: bool = True  # `selected` comes from an earlier prompt
    default: list[Selection] = field(default_factory=list)  # the default purpose, if it applies
    problem: str = ""  # why the purpose could not be worked out
    counts: dict[str, int] = field(default_factory=dict)  # what each budget has spent
    closed: bool = False  # it went over `reselections`
    forbidden: list[str] = field(default_factory=list)  # targets that said "not permitted"
    applied: list[str] = field(default_factory=list)  # digests of held calls that took effect
    unseen: dict[str, list[Setback]] = field(default_factory=dict)  # by agent, in an open batch
    seen: dict[str, list[Setback]] = field(default_factory=dict)  # by agent
    attempts: dict[str, str] = field(default_factory=dict)  # how each tool's last call ended
    tasks: dict[str, str] = field(default_factory=dict)  # background tasks' calls, of any request


@dataclass
class Record:
    """One call, as one layer saw it."""

    session: str
    id: str
    layer: str
    request: int
    tool: str
    digest: str
    at: float
    phase: Phase
    agent_id: str = ""
    policies: str = ""  # the digest of the policies under which it was answered
    answer: list[Finding] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    budgets: list[str] | None = None  # as in Setback; None if reselections do not count here
    charges: list[str] = field(default_factory=list)  # keys of Conversation.counts
    windows: dict[str, float] = field(default_factory=dict)  # sliding windows and their lengths
    retries: int = 0  # of this same call in its request, this one included
    selections: list[Selection] = field(default_factory=list)  # what its result is held against
    permits: list[str] | None = None  # those that admitted it, once it is in the background
    pinned: list[list[str]] = field(default_factory=list)  # the purposes and slots that it pinned
    prompted: bool = False  # the user was asked about it
    holdable: bool = False
    monitored: bool = False
    scope: Values = field(default_factory=dict)
    status_args: Values = field(default_factory=dict)
    held_at: float | None = None
    narrowed: bool = False  # its hold now covers only the same call
    applied: bool = False
    checks: list[str] = field(default_factory=list)  # the holds that it asks the status of
    overrides: list[str] = field(default_factory=list)  # the holds that approving it lifts

    @property
    def key(self) -> str:
        return f"{self.session}/{self.id}"

    def forget_arguments(self) -> None:
        """Only a hold needs their values."""
        self.scope, self.status_args = {}, {}


@dataclass
class State:
    """A working copy: the decision code changes it, and the ledger saves what changed."""

    session: str
    now: float
    conversation: Conversation = field(default_factory=Conversation)
    records: dict[str, Record] = field(default_factory=dict)  # the calls that the event concerns
    twin: Record | None = None  # the last time that the same call ran in this request
    holds: list[Record] = field(default_factory=list)  # in all of the user's conversations
    windows: dict[str, int] = field(default_factory=dict)  # calls in each sliding window
    origins: Origins | None = None  # only for a call that has destinations

    def is_current(self, record: Record) -> bool:
        return (record.session, record.request) == (self.session, self.conversation.request)
