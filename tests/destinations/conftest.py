"""A small office policy, played in memory through the hook's own code."""

import pytest

from gatekeeper.runtime.dry_run import Rehearsal, sound_scene
from gatekeeper.runtime.gate import Gate
from gatekeeper.runtime.scene import Invocation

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
    permits: [{target: "*", effects: [read, write, send]}]
    trusts:
      - {tool: Read, named: file_path, kinds: [email, name]}
      - {tool: WebFetch, named: url, kinds: email}
      - {tool: mcp__o__inbox, arguments: {folder: staff}, kinds: email}
"""


class Talk(Rehearsal):
    def run(self, tool, result="", approve=False, agent="", **args):
        """A whole call. Returns its decision."""
        attempt = self.before(tool if tool[0].isupper() else f"mcp__o__{tool}", args, agent=agent)
        if attempt.decision.verdict.word == "pass" or approve:
            self.returned(attempt, result)
        else:
            self.refused(attempt)
        assert not any("error" in decision.facts for _, decision in self.decisions)
        return attempt.decision

    def verdict(self, tool, **args):
        return self.run(tool, **args).verdict.word

    def rows(self):
        with self.gate.ledger.open("", 0) as page:
            return page.execute("SELECT pool, length(digests) FROM origins").fetchall()


@pytest.fixture
def office():
    return OFFICE


@pytest.fixture
def talk(tmp_path):
    """`talk(prompt)` starts a conversation. All of one test's share a ledger."""
    gate = Gate(None)

    def start(prompt="Hello", policy=OFFICE):
        path = tmp_path / f"{abs(hash(policy))}.yaml"
        path.write_text(policy)
        invocation = Invocation(str(path), {"HOME": str(tmp_path)}, alone=True)
        sound_scene(gate, invocation, str(tmp_path / "work"))
        conversation = Talk(gate, invocation, str(tmp_path / "work"))
        conversation.prompt(prompt)
        return conversation

    return start
