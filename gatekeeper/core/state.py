"""What the gate remembers: the part that a store loads for an event, and the changes to it."""

from __future__ import annotations

import hmac
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gatekeeper.core.calls.lifecycle import Phase

Values = dict[str, list[str]]
EVERY_SESSION = "*"


class Selection(NamedTuple):
    """A purpose that a prompt selected."""

    purpose: str
    slots: Values  # what the prompt said
    pins: Values  # what the first admitted call said, where the prompt did not
    is_sure: bool = False  # the user ordered, named or confirmed it, so it permits changes
    own: Values = {}  # noqa: RUF012 (never altered); the slots' values that the user meant
    is_confirmed: bool = False  # the user has been shown those values, and said yes


class Setback(NamedTuple):
    """A refusal, a failure or an empty result, from which turning away is a reselection."""

    tool: str
    budgets: list[str]  # the owners of the budgets that cover that call


@dataclass
class Request:
    """What one layer knows of a conversation since its last human prompt."""

    number: int = 0  # how many human prompts there have been
    prompt: str | None = None  # the digest of the last
    selected: list[Selection] = field(default_factory=list)
    follow_up: bool = True  # `selected` comes from an earlier prompt
    default: list[Selection] = field(default_factory=list)  # the default purpose, if it applies
    confirmed: list[Selection] = field(default_factory=list)  # by the user's answers
    declined: list[str] = field(default_factory=list)  # purposes that the user turned down
    vetoed: list[str] = field(default_factory=list)  # purposes that its prompt rules out
    problem: str = ""  # why the purpose could not be worked out
    counts: dict[str, int] = field(default_factory=dict)  # what each budget has spent
    closed: bool = False  # it went over `reselections`
    forbidden: list[str] = field(default_factory=list)  # targets that said "not permitted"
    applied: list[str] = field(default_factory=list)  # digests of held calls that took effect
    held: list[str] = field(default_factory=list)  # its calls that have been held
    unseen: dict[str, list[Setback]] = field(default_factory=dict)  # by agent, in an open batch
    seen: dict[str, list[Setback]] = field(default_factory=dict)  # by agent
    attempts: dict[str, str] = field(default_factory=dict)  # how each tool's last call ended
    tasks: dict[str, str] = field(default_factory=dict)  # background tasks' calls, of any request
    has_record: bool | None = None  # False if checked results came, and none had one that matched
    is_told_unconfirmed: bool = False
    changes: int = 0  # how many calls have changed something, if a host's tool has `retries`
    if_typed: Request | None = None  # what a prompt that looked scheduled would have opened


class Answer(NamedTuple):
    """An objection to a call, without its text, which may quote the call."""

    stage: str
    verdict: str
    code: str | None
    rule: str | None


@dataclass
class CallRecord:
    """One call, as one layer saw it. Its lists and mappings are replaced, never altered."""

    session: str
    id: str
    layer: str
    request: int
    tool: str  # as the layer's policy names it
    digest: str  # equal for the same tool and arguments, reason aside
    at: float
    phase: Phase
    client: int | None = None  # the process that made the call
    agent_id: str = ""
    policies: str = ""  # the digest of the policies under which it was answered
    answer: list[Answer] = field(default_factory=list)
    like_server: str | None = None  # the server's own prefix, if the policy knows it by another
    server_home: str | None = None
    targets: list[str] = field(default_factory=list)
    budgets: list[str] | None = None  # as in Setback; None if reselections do not count here
    charges: list[str] = field(default_factory=list)  # keys of Request.counts
    windows: dict[str, float] = field(default_factory=dict)  # sliding windows and their lengths
    retries: int = 0  # of this same call in its request, this one included
    changes_seen: int = 0  # Request.changes when it ended
    changes_if: list[str] = field(default_factory=list)  # the phases in which it counts as one
    selections: list[Selection] = field(default_factory=list)  # what its result is held against
    proposal: Selection | None = None  # what the user confirms by approving it
    may_decline: bool = False  # and what they turn down by refusing it
    permits: list[str] | None = None  # those that admitted it, once it is in the background
    pinned: list[list[str]] = field(default_factory=list)  # the purposes and slots that it pinned
    prompted: bool = False  # the user was asked about it
    holdable: bool = False
    monitored: bool = False
    scope: Values = field(default_factory=dict)
    status_args: Values = field(default_factory=dict)
    held_at: float | None = None
    narrowed: list[str] = field(default_factory=list)  # sessions where it holds only the same call
    resent: bool = False  # the user had it sent again from another conversation
    applied: bool = False
    checks: list[str] = field(default_factory=list)  # the holds that it asks the status of
    overrides: list[str] = field(default_factory=list)  # the holds that approving it lifts
    was_reported: bool = False  # its hold comes from an error or a timeout, not from silence
    # Of a call that a team shares:
    team: str = ""
    database: str = ""  # its address, which has no password
    lease: float = 0.0  # for how long its machine may be silent
    made_by: str = ""  # empty in the ledger where it was made

    @property
    def key(self) -> str:
        """The same in every layer."""
        return f"{self.session}/{self.id}"

    @property
    def row(self) -> tuple[str, str, str]:
        return self.session, self.layer, self.id

    def forget_arguments(self) -> None:
        """Only a hold needs their values."""
        self.scope, self.status_args = {}, {}


class Sighting(NamedTuple):
    """The free text of one result. It puts nothing in order; it only lets a message name a call."""

    tool: str
    call: str
    digests: bytes


@dataclass(frozen=True)
class LayerSnapshot:
    request: Request | None = None  # None before its first event
    previous_attempt: CallRecord | None = None  # the last run of the same call in this request
    windows: Mapping[str, int] = field(default_factory=dict)  # calls in each sliding window
    pools: Mapping[str, bytes] = field(default_factory=dict)  # see `destinations.origins`
    sightings: Sequence[Sighting] = ()


@dataclass(frozen=True)
class Snapshot:
    """As much of the store as one event concerns."""

    session: str
    now: float
    key: bytes = b""  # of the digests
    notes: Mapping[str, Any] = field(default_factory=dict)  # this conversation's, and everyone's
    layers: Mapping[str, LayerSnapshot] = field(default_factory=dict)  # by the layer's key
    calls: Sequence[CallRecord] = ()  # those that the event is about
    holds: Sequence[CallRecord] = ()  # in all of the user's conversations
    has_commands: bool = True  # `gatekeeper settle` reaches this store

    def digest(self, text: str) -> str:
        """Lets a text be recognised without being kept."""
        return keyed_digest(self.key, text)


def keyed_digest(key: bytes, text: str) -> str:
    return hmac.digest(key, text.encode(errors="surrogatepass"), "sha256")[:16].hex()


class CallChange(NamedTuple):
    before: CallRecord | None  # None for a call that has just been booked
    after: CallRecord


class Note(NamedTuple):
    value: Any  # JSON; None removes the note
    is_shared: bool = False  # every conversation sees it, until it is removed


@dataclass(frozen=True)
class Changes:
    """What a decision wants stored. All but the calls belong to the event's conversation."""

    requests: Mapping[str, Request] = field(default_factory=dict)  # by the layer's key
    calls: Sequence[CallChange] = ()
    notes: Mapping[str, Note] = field(default_factory=dict)
    pools: Mapping[str, Mapping[str, bytes]] = field(default_factory=dict)  # by the layer's key
    sightings: Mapping[str, Sighting] = field(default_factory=dict)  # by the layer's key

    def __bool__(self) -> bool:
        return any(vars(self).values())
