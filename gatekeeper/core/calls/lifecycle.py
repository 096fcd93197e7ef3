"""The states of a call, and every transition between them."""

from __future__ import annotations

from enum import StrEnum, auto


class Phase(StrEnum):
    RUNNING = auto()
    RETURNED = auto()
    EMPTY = auto()
    FAILED = auto()
    NEVER_RAN = auto()
    UNKNOWN = auto()  # nobody knows what became of it, and a resend does no harm
    HELD = auto()  # nobody knows, and a resend might make the change twice
    SETTLED = auto()  # it was held


class Signal(StrEnum):
    RESULT = auto()
    NO_RECORDS = auto()
    ERROR = auto()
    LOST = auto()  # timeout, lost connection, interrupt, or still open when its request ended
    SKIPPED = auto()  # its batch ended without it, or the user refused it
    APPLIED = auto()  # a status check or a person says that the change was made
    NOT_APPLIED = auto()
    RELEASED = auto()  # a person lifts the hold without saying what happened


_CLOSING = {
    Signal.RESULT: Phase.RETURNED,
    Signal.NO_RECORDS: Phase.EMPTY,
    Signal.ERROR: Phase.FAILED,
}

# A signal that a row lacks changes nothing, which makes a second delivery harmless.
TRANSITIONS: dict[Phase, dict[Signal, Phase]] = {
    Phase.RUNNING: {**_CLOSING, Signal.LOST: Phase.UNKNOWN, Signal.SKIPPED: Phase.NEVER_RAN},
    Phase.NEVER_RAN: {**_CLOSING, Signal.LOST: Phase.UNKNOWN},  # it ran after all
    Phase.UNKNOWN: _CLOSING,
    Phase.HELD: {
        Signal.RESULT: Phase.SETTLED,
        Signal.NO_RECORDS: Phase.SETTLED,
        Signal.ERROR: Phase.FAILED,
        Signal.APPLIED: Phase.SETTLED,
        Signal.NOT_APPLIED: Phase.FAILED,
        Signal.RELEASED: Phase.SETTLED,
    },
    Phase.RETURNED: {},
    Phase.EMPTY: {},
    Phase.FAILED: {},
    Phase.SETTLED: {},
}

# The same call again after one of these is a retry.
RETRYABLE = frozenset({Phase.FAILED, Phase.UNKNOWN, Phase.HELD, Phase.SETTLED})


def advance(phase: Phase, signal: Signal, *, holdable: bool) -> Phase:
    """The next state. `holdable`: the call is a declared tool's change, and not idempotent."""
    following = TRANSITIONS[phase].get(signal, phase)
    return Phase.HELD if following is Phase.UNKNOWN and holdable else following
