"""A proxy's relay in this process. The test plays both the client and the server."""

from __future__ import annotations

import json
from itertools import count

from gatekeeper.hosts.proxy.guard import Guard
from gatekeeper.hosts.proxy.relay import Relay
from support import Json
from support.host import HEADLINE, mcp_result

ASKS = {"elicitation": {}}
YES = {"action": "accept", "content": {"approve": True}}
POLICY = """version: 1
targets: {orders: {description: Orders}}
tools:
  mcp__shop__find:
    target: orders
    effects: [read]
    returns: {schema: {required: [kind], properties: {kind: {const: public}}}}
  mcp__shop__refund: {target: orders, effects: [write], budget: {calls: 3, within: 1h}}
  mcp__shop__wipe: {target: orders, effects: [destroy]}
rules:
  - {id: no-wipe, when: {target: orders, effect: destroy}, then: deny}
  - {id: big, when: {tool: mcp__shop__refund, args: {order: big}}, then: ask, message: A big one.}
"""


def text_of(reply: Json) -> str:
    if "error" in reply:
        return reply["error"]["message"]
    return "\n".join(block.get("text", "") for block in reply["result"]["content"])


def code_of(reply: Json) -> str | None:
    return found[2] if (found := HEADLINE.search(text_of(reply))) else None


class Wire:
    """`to_server` and `to_client` are what the last message led to."""

    def __init__(self, gate, server="shop", capabilities=ASKS, session=None):
        self.notices, self.ids = [], count(1)
        self.guard = Guard(gate, server, self.notices.append)
        self.relay = Relay(self.guard)
        if session:
            self.guard.session = session
        else:
            self.guard.start()
        self.request("initialize", capabilities=capabilities)
        self.hello = self.reply({"instructions": "Theirs."})["result"]

    def take(self, outgoing):
        sent = json.loads(json.dumps(list(outgoing)))
        self.to_server = [message for to_server, message in sent if to_server]
        self.to_client = [message for to_server, message in sent if not to_server]
        return self.to_client[-1] if self.to_client else None

    def client(self, **message):
        return self.take(self.relay.from_client({"jsonrpc": "2.0", **message}))

    def server(self, **message):
        return self.take(self.relay.from_server({"jsonrpc": "2.0", **message}))

    def request(self, method, **params):
        self.id = next(self.ids)
        return self.client(id=self.id, method=method, params=params)

    def call(self, name, arguments, **params):
        """What the client gets at once: None if the call has gone to the server."""
        return self.request("tools/call", name=name, arguments=arguments, **params)

    def reply(self, result):
        return self.server(id=self.id, result=result)

    def returns(self, *values, **more):
        return self.reply({"content": mcp_result(*values), **more})

    def cancel(self):
        return self.client(method="notifications/cancelled", params={"requestId": self.id})
