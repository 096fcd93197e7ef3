"""A small office policy, played in memory through the hook's own code."""

import pytest

from gatekeeper import Gate, Session
from gatekeeper.core.destinations.origins import Pool
from gatekeeper.workspace import Invocation

OFFICE = """version: 1
extends: []
targets: {mail: {}, drive: {words: [document]}}
tools:
  mcp__o__contacts:
    target: mail
    effects: [read]
    returns:
      items: people
      schema: {properties: {active: {const: true}}}
      vouched: {address: email, aliases: email, card: {inside: email}}
    failures: {when: {ok: false}}
  mcp__o__inbox: {target: mail, effects: [read], returns: {vouched: {id: id, to: email}}}
  mcp__o__draft: {target: mail, effects: [write], returns: {vouched: {id: id, to: email}}}
  mcp__o__send:
    target: mail
    effects: [send]
    destinations:
      to: {kind: email, known: "*@corp.example"}
      bcc: {kind: email, from: prompt, otherwise: deny}
      body: {inside: [email, host]}
      attach.id: {kind: id, of: drive}
  mcp__o__files: {target: drive, effects: [read], returns: {vouched: {id: id, access: email}}}
  mcp__o__folders: {target: drive, effects: [read], returns: {vouched: {.: name}}}
  mcp__o__share: {target: drive, effects: [send], destinations: {to: email, folder: name}}
  mcp__o__delete: {target: drive, effects: [delete], destinations: {fileId: id}}
purposes:
  mailing:
    prompt: [everyone]
    confirm: never
    governs: []
    permits: []
    trusts:
      - {tool: Read, named: file_path, kinds: [email, name]}
      - {tool: WebFetch, named: url, kinds: email}
      - {tool: mcp__o__inbox, arguments: {folder: staff}, kinds: email}
"""


class Talk(Session):
    def __init__(self, gate, invocation):
        self.gate, self.layer = gate, f"user:{invocation.policies[0]}"
        super().__init__(lambda event: gate.handle(event, invocation), invocation, None)

    def run(self, tool, result="", approve=False, agent="main", **args):
        """A whole call. Returns its decision."""
        attempt = self.before(tool if tool[0].isupper() else f"mcp__o__{tool}", args, agent=agent)
        runs = attempt.verdict == "pass" or approve
        ending = self.returned(attempt, result) if runs else self.skipped(attempt)
        assert not attempt.detail.details.error and not ending.detail.details.error
        return attempt.detail

    def verdict(self, tool, **args):
        return self.run(tool, **args).verdict.word

    def rows(self):
        with self.gate.ledger.open() as stored:
            seen = [("seen", len(each.digests)) for each in stored.sightings(self.id, self.layer)]
            return seen + [(Pool(k), len(v)) for k, v in stored.pools(self.id, self.layer).items()]


@pytest.fixture
def office():
    return OFFICE


@pytest.fixture
def talk(tmp_path):
    """`talk(prompt)` starts a conversation. All of one test's share a ledger."""
    gate = Gate(dry_run=True)

    def start(prompt="Hello", policy=OFFICE):
        path = tmp_path / f"{abs(hash(policy))}.yaml"
        path.write_text(policy)
        env, work = {"HOME": str(tmp_path)}, str(tmp_path / "work")
        invocation = Invocation(gate.invocation.host, env, (str(path),), alone=True, project=work)
        gate.workspaces.get(invocation).require_sound()
        conversation = Talk(gate, invocation)
        conversation.prompt(prompt)
        return conversation

    return start
