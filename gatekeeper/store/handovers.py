"""Files by which a hook tells a proxy behind it that a call has been judged and counted.

A proxy makes a folder for its server. Only then does a hook leave a file for each call to that
server that may run. The file is good for that one call, and goes when the call has ended.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from gatekeeper.core import events, names
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Call, Event
from gatekeeper.core.policies import Policies
from gatekeeper.core.verdicts import Verdict
from gatekeeper.folders import make_private, remove_old, replace_file
from gatekeeper.store.marker_files import marker_name

VERSION = 1
FOLDER = "proxied"
_KEEP_SECONDS = 86400
_ENDING_ALL = (
    events.PromptSubmitted,
    events.TurnEnded,
    events.Interrupted,
    events.ConversationEnded,
)


class Handover(NamedTuple):
    session: str
    call: str
    layers: list[str]  # that judged it, as `layers_of` names them
    named_purpose: str | None
    reason: str | None  # the hook takes these two out of the arguments
    claim: str | None
    version: int = VERSION


def layers_of(policies: Policies) -> set[str]:
    return {f"{layer.key} {layer.digest}" for layer in policies.layers}


class Handovers:
    """A file that cannot be written or read only has its call judged again."""

    def __init__(self, state: Path | None) -> None:
        self.folder = state / FOLDER if state else None

    def expect(self, server: str) -> None:
        """A proxy stands before the server with this prefix."""
        if self.folder:
            make_private(self.folder.parent)
            (self.folder / marker_name(server)).mkdir(0o700, parents=True, exist_ok=True)
            remove_old(self.folder, "*/*", _KEEP_SECONDS)

    def after(
        self, event: Event, decision: Decision, policies: Policies | None, env: Mapping[str, str]
    ) -> None:
        """Leave or remove the files that an answered event concerns."""
        is_own_tool = isinstance(event, events.CallEvent) and event.call.server is None
        if self.folder is None or is_own_tool or not os.path.isdir(self.folder):
            return
        with suppress(OSError):
            match event:
                case events.CallProposed(call=call) if call.server and policies:
                    folder = self.folder / marker_name(call.server.prefix)
                    may_run = decision.verdict <= Verdict.ALLOW or decision.verdict is Verdict.ASK
                    if may_run and folder.is_dir():
                        layers = sorted(layers_of(policies))
                        words = (env.get("GATEKEEPER_PURPOSE"), call.reason, call.claim)
                        left = Handover(event.session, call.id, layers, *words)
                        path = folder / _name(event.session, call.id, call)
                        replace_file(path, json.dumps(left).encode(), 0o600)
                    else:  # an earlier question about the same call may have been turned down
                        _remove(folder.glob(_name(event.session, None, call)))
                case events.CallEnded():
                    _remove(self.folder.glob(f"*/{_name(event.session, event.call.id)}"))
                case events.ResultsSeen():
                    for each in event.endings:
                        _remove(self.folder.glob(f"*/{_name(event.session, each)}"))
                case _ if isinstance(event, _ENDING_ALL):
                    _remove(self.folder.glob(f"*/{_name(event.session, None)}"))

    def take(self, call: Call, *, id: str | None, session: str | None) -> Handover | None:
        """What a hook left for this very call, which the client has given that id or session."""
        if self.folder is None or call.server is None or not (id or session):
            return None
        pattern = _name(None, id, call) if id else _name(session, None, call)
        for path in (self.folder / marker_name(call.server.prefix)).glob(pattern):
            with suppress(OSError, ValueError, TypeError):
                left = Handover(*json.loads(path.read_bytes()))
                path.unlink()  # of two that take it at once, one fails here
                return left if left.version == VERSION else None
        return None


def _name(session: str | None, id: str | None, call: Call | None = None) -> str:
    """A file's name, or with a part left open a glob."""
    parts = (session, id, names.identity(call.tool, call) if call else None)
    return ".".join(
        "*" if each is None else sha256(each.encode(errors="replace")).hexdigest()[:32]
        for each in parts
    )


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
