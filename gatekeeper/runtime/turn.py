"""One event on its way through the gate, with everything that its handlers share."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from gatekeeper.core.events import Call, Prompt
from gatekeeper.core.model import Layer
from gatekeeper.core.purposes import next_request
from gatekeeper.core.state import Conversation, Record, State
from gatekeeper.hosts.claude.events import HookEvent
from gatekeeper.hosts.claude.tools import own_tools
from gatekeeper.policy.layers import USER
from gatekeeper.runtime.scene import Scene, caller
from gatekeeper.store.markers import Markers
from gatekeeper.store.sqlite.ledger import Ledger, Page

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


@dataclass
class Turn:
    event: HookEvent
    env: Mapping[str, str]
    scene: Scene
    ledger: Ledger
    markers: Markers
    now: float
    live: bool  # False in a dry run, which writes, fetches and waits for nothing
    ask_for_time: Callable[[], None]  # tells the client that a slow step comes next

    @property
    def cwd(self) -> str:
        return self.event.text("cwd") or self.scene.start

    @property
    def has_ledger(self) -> bool:
        """False until something has had to be remembered."""
        return (path := self.ledger.database.path) is not None and path.exists()

    def open(self) -> AbstractContextManager[Page]:
        client = self.env.get("CLAUDE_PID", "")
        number = int(client) if client.isdecimal() and len(client) < 10 else None
        return self.ledger.open(self.event.session, self.now, number)

    def identity(self, args: Mapping[str, Any]) -> str:
        """What makes two calls the same call: the tool and its arguments, reason aside."""
        reason = self.event.reason_field
        return _canonical([self.event.tool, {k: v for k, v in args.items() if k != reason}])

    def call(
        self, args: Mapping[str, Any], digest: str = "", reason: str | None = None, id: str = ""
    ) -> Call:
        event = self.event
        return Call(
            id=id or event.text("tool_use_id"),
            tool=event.tool,
            args=args,
            digest=digest,
            reason=reason,
            reason_field=event.reason_field,
            server=event.server,
            agent=event.agent,
            agent_id=event.text("agent_id"),
            caller=caller(),
        )

    def next_request(
        self, layer: Layer, earlier: Conversation, text: str, digest: str | None
    ) -> Conversation:
        prompt = Prompt(text, digest, self.env.get("GATEKEEPER_PURPOSE"))
        elsewhere = {name for other in self.scene.layers for name in other.policy.purposes}
        return next_request(layer.policy, earlier, prompt, elsewhere)

    def state(self, page: Page, layer: Layer) -> State:
        """Before its first prompt, a conversation stands as after an empty one."""
        return page.state(layer.key, lambda: self.next_request(layer, Conversation(-1), "", None))

    def remembering(self) -> list[Layer]:
        """The layers whose state a tool event concerns.

        Another tool than Claude Code's own may have holds from a policy that has since been
        moved or removed. The user's layer looks after those.
        """
        if self.event.tool in own_tools():
            return self.scene.stateful
        return [each for each in self.scene.layers if each.keeps_state or each is self.guardian]

    @property
    def guardian(self) -> Layer:
        return [layer for layer in self.scene.layers if layer.name == USER][-1]

    def holds_of(self, layer: Layer, holds: list[Record]) -> list[Record]:
        present = {each.key for each in self.scene.layers}
        return [
            hold
            for hold in holds
            if hold.layer == layer.key
            or (layer is self.guardian and hold.layer not in present and not hold.monitored)
        ]
