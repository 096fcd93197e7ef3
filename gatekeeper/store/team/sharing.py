"""What of a call a team sees, and what becomes of that when a member has news of it."""

from __future__ import annotations

from dataclasses import replace

from gatekeeper import system
from gatekeeper.core.calls.lifecycle import Phase, Signal
from gatekeeper.core.state import CallRecord

_OPEN = (Phase.RUNNING, Phase.HELD)
_SETTLED = (Phase.SETTLED, Phase.FAILED)
_NO_REQUEST = -1  # a request belongs to its conversation, and stays with it


def layer_name(monitored: bool) -> str:
    """In the team's store, a policy's place on a machine does not matter."""
    return "monitor" if monitored else "enforce"


def identity(record: CallRecord) -> tuple[bool, str, str, str]:
    """The same in the team's store and in every member's."""
    return record.monitored, record.session, record.id.partition("~")[0], record.digest


def shared_form(own: CallRecord, at: float) -> CallRecord:
    """With no argument but those of `scope` and `status`. Only a change is followed to its end."""
    is_followed = own.holdable or own.phase is Phase.NEVER_RAN
    record = CallRecord(
        session=own.session,
        id=own.id,
        layer=layer_name(own.monitored),
        request=_NO_REQUEST,
        tool=own.tool,
        digest=own.digest,
        at=at,
        phase=own.phase if is_followed else Phase.RETURNED,
        like_server=own.like_server,
        targets=own.targets,
        windows=own.windows,
        prompted=any(each.verdict == "ASK" for each in own.answer),
        holdable=own.holdable,
        monitored=own.monitored,
        held_at=None if own.held_at is None else at,
        narrowed=own.narrowed,
        resent=own.resent,
        applied=own.applied,
        lease=own.lease if own.holdable else 0.0,
        made_by=own.made_by or f"{system.user_name()}@{system.machine_name()}",
    )
    if record.phase in _OPEN:
        record.scope, record.status_args = own.scope, own.status_args
    return record


def merged(shared: CallRecord | None, own: CallRecord, at: float) -> CallRecord | None:
    """What the team's store is to have, given a member's record. None leaves it as it is.

    News may come late or twice. A hold that only a lease made has no `held_at`: it is a guess,
    which gives way to what the call's own machine has heard.
    """
    news, is_maker = shared_form(own, at), not own.made_by
    if shared is None:
        return None if own.phase is Phase.NEVER_RAN else news
    news = replace(news, id=shared.id, at=shared.at, windows=shared.windows | own.windows)
    if shared.holdable and not own.holdable:
        return None
    if own.phase is Phase.HELD and shared.phase is Phase.HELD:
        narrowed = sorted({*shared.narrowed, *own.narrowed})
        return replace(news, narrowed=narrowed, held_at=shared.held_at or news.held_at)
    if own.phase is Phase.HELD and shared.phase in _SETTLED and not own.was_reported:
        return None  # its machine has come back, and knows no more than whoever settled it
    if shared.phase is Phase.HELD or (is_maker and shared.held_at is None):
        return replace(news, held_at=shared.held_at or news.held_at)
    return None


def signal_for(shared: CallRecord) -> Signal:
    """What lifts a member's hold, when the team's record of the call is no longer held."""
    if shared.applied or shared.phase in (Phase.RETURNED, Phase.EMPTY):
        return Signal.APPLIED
    is_undone = shared.phase in (Phase.FAILED, Phase.NEVER_RAN)
    return Signal.NOT_APPLIED if is_undone else Signal.RELEASED
