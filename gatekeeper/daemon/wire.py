"""One request, read from the format that the client's module describes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from io import BufferedIOBase
from itertools import islice
from typing import Protocol

from gatekeeper.daemon.client.gatekeeper_client import MAX_BYTES, OVERSIZED, PROTOCOL, group_ids

NEEDS_MANAGED_POLICY = "needs-managed-policy"  # a hook's fourth argument
# Parsed, the three bytes `[],` take about eighty, so the size alone does not bound the memory.
MOST_PARTS = 1_000_000
_PART = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[{,]', re.DOTALL)
_SPLIT_IT = "do the work in smaller parts"


def _nobody_waits() -> None:
    """There is no deadline to extend."""


@dataclass(frozen=True)
class HookRequest:
    """One event, and what the hook that brought it was started with."""

    host: str
    event: str  # the name under which the hook is registered
    body: bytes
    policy: str | None = None  # the hook's --policy
    needs_managed_policy: bool = False  # there was one when this hook was installed
    env: Mapping[str, str] = field(default_factory=dict)
    groups: frozenset[int] = frozenset()  # the ids of the hook's own process
    objection: str | None = None  # why the body must not be parsed; it may be only its two ends
    obstacle: Exception | None = None  # why the gate must leave its state folder alone
    ask_for_time: Callable[[], None] = _nobody_waits  # call it before each slow step
    is_awaited: bool = True  # False: the hook has started this gate and gone, and reads no reply


class Service(Protocol):
    """What the server is handed."""

    @property
    def is_impaired(self) -> bool:
        """Whether only a new process can be relied on."""

    def answer(self, request: HookRequest) -> bytes:
        """What the hook is to print: one line without its newline, or nothing."""

    def warm_up(self) -> None:
        """Load what the first request could do without, and the next is likely to need."""

    def prepare(self) -> None:
        """Do the slow work that a later request would have to wait for."""

    def prune(self) -> bool:
        """Drop some old state. Returns whether there may be more to drop."""

    def close(self) -> None: ...


def read_request(
    stream: BufferedIOBase,
    ask_for_time: Callable[[], None] = _nobody_waits,
    obstacle: Exception | None = None,
) -> HookRequest:
    protocol, *fields = map(os.fsdecode, stream.read(int(stream.readline(12))).split(b"\0"))
    if protocol != PROTOCOL.decode():  # every version begins with the event and the policy
        fields[2:2] = "", "", group_ids().decode()
    event, policy, host, demand, groups, *variables = fields
    env = {key: value for key, _, value in (each.partition("=") for each in variables)}
    body = _read_body(stream)
    return HookRequest(
        host,
        event,
        body,
        policy or None,
        demand == NEEDS_MANAGED_POLICY,
        env,
        frozenset(map(int, groups.split(","))),
        _objection(protocol, OVERSIZED.decode() in env, body),
        obstacle,
        ask_for_time,
    )


def _read_body(stream: BufferedIOBase) -> bytes:
    """Nearly every event is small, and must not cost a buffer of the largest size."""
    chunks: list[bytes] = []
    size = 0
    while chunk := stream.read(1 << 20 if chunks else 1 << 16):
        if size <= MAX_BYTES:
            chunks.append(chunk)
            size += len(chunk)
    return b"".join(chunks)


def _objection(protocol: str, is_oversized: bool, body: bytes) -> str | None:
    if protocol not in ("1", PROTOCOL.decode()):
        return "the installed hook is of another version. Run `gatekeeper install`"
    if is_oversized or len(body) > MAX_BYTES:
        return f"the event is over {MAX_BYTES >> 20} MB; {_SPLIT_IT}"
    if len(body) > MOST_PARTS and next(islice(_PART.finditer(body), MOST_PARTS, None), None):
        return f"the event has over {MOST_PARTS:,} texts, lists and objects; {_SPLIT_IT}"
    return None
