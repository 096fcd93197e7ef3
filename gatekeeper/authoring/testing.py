"""Runs policy tests and rules' examples, in memory through the hook's own code."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from gatekeeper.core.schemas import brief
from gatekeeper.core.verdicts import Decision
from gatekeeper.hosts.claude.events import HookEvent
from gatekeeper.policy.layers import USER, Loaded, Source
from gatekeeper.policy.places import role_of
from gatekeeper.policy.problems import Position
from gatekeeper.policy.shapes import Entry
from gatekeeper.policy.sources import PACK, Item, is_own
from gatekeeper.runtime.dry_run import Attempt, Rehearsal, sound_scene
from gatekeeper.runtime.gate import Gate
from gatekeeper.runtime.scene import Invocation, Scene, Scenes


@dataclass
class Outcome:
    """How one test or example went."""

    name: str
    at: Position  # of the step that failed, if one did
    failure: str = ""
    crashed: bool = False  # the gate could not decide, which no test can expect
    decisions: list[tuple[HookEvent, Decision]] = field(default_factory=list)


class _Miss(Exception):
    pass


class _UnderTest(Scenes):
    """With `enforce`, monitor mode is switched off, since under it every call passes."""

    def __init__(self, loaded: Loaded | None, *, enforce: bool) -> None:
        super().__init__(frozen=True)
        self.given, self.enforce = loaded, enforce

    def load(self, source: Source, home: str) -> Loaded:
        loaded = self.given or self._as_the_hook_would(source, home)
        enforced = [replace(each, monitor=False) for each in loaded.layers]
        return replace(loaded, layers=enforced) if self.enforce else loaded

    def _as_the_hook_would(self, source: Source, home: str) -> Loaded:
        """In a project's or the managed folder, a policy stands beside the pack, not on it.

        The pack then sees none of its contracts. Reports look for its rules under the user's name.
        """
        if (role := role_of(source.path)) in (None, USER):
            return super().load(source, home)
        loaded = super().load(replace(source, role=role), home)
        pack = super().load(Source(USER, f"{PACK}coding", required=True), home)
        layers = [replace(each, name=USER) for each in loaded.layers]
        return replace(loaded, layers=layers + [replace(each, name="pack") for each in pack.layers])


class Bench:
    """One policy under test, with no other. Raises PolicyError.

    `loaded` stands in for what the policy's files say.
    """

    def __init__(self, policy: str, loaded: Loaded | None = None) -> None:
        self.policy = policy
        self.cwd = os.getcwd()
        env = {"HOME": os.path.expanduser("~"), "CLAUDE_PROJECT_DIR": self.cwd}
        self.invocation = Invocation(policy, env, alone=True)
        self._scenes = _UnderTest(loaded, enforce=False)
        self.scene: Scene = sound_scene(self._gate(), self.invocation, self.cwd)
        self.built = self.scene.loaded[0].layers[0].policy
        self._enforced = _UnderTest(self.scene.loaded[0], enforce=True)

    def _gate(self, *, enforce: bool = False) -> Gate:
        gate = Gate(None)  # each test has a ledger of its own, as holds outlive a conversation
        gate.scenes = self._enforced if enforce else self._scenes
        return gate

    def run_test(self, test: Entry, *, enforce: bool = False) -> Outcome:
        talk = Rehearsal(self._gate(enforce=enforce), self.invocation, self.cwd)
        outcome = Outcome(test["name"], test.at, decisions=talk.decisions)
        for number, step in enumerate(test["steps"], 1):
            try:
                _play(talk, step)
            except _Miss as miss:
                outcome.at, outcome.failure = step.at, f"step {number}: {miss}"
            if crash := _crash(talk):
                outcome.at, outcome.failure = step.at, f"step {number}: {crash}"
                outcome.crashed = True
            if outcome.failure:
                break
        return outcome

    def own(self, section: str) -> dict[str, Item]:
        """The policy's own definitions; a pack's only when it is the policy under test."""
        items = self.scene.loaded[0].draft.section(section)
        return {name: item for name, item in items.items() if is_own(item, self.policy)}

    def run_examples(self) -> Iterator[Outcome]:
        for item in self.scene.loaded[0].draft.every("rules"):
            rule = item.value
            for kind, examples in rule.get("examples", {}).items():
                for example in examples if is_own(item, self.policy) else ():
                    yield self._run_example(rule["id"], example, must_match=kind == "match")

    def _run_example(self, rule: str, example: Entry, *, must_match: bool) -> Outcome:
        talk = Rehearsal(self._gate(), self.invocation, self.cwd)
        if "prompt" in example:
            talk.prompt(example["prompt"])
        decision = _attempt(talk, example).decision
        call = f"{example['call']} {brief(example.get('args', {}), 80)}"
        name = f"{rule} {'matches' if must_match else 'does not match'} {call}"
        outcome = Outcome(name, example.at, _crash(talk), decisions=talk.decisions)
        outcome.crashed = bool(outcome.failure)
        if not outcome.crashed and ((USER, rule) in decision.matched) != must_match:
            acts = "; ".join(filter(None, (act.describe() for act in decision.acts))) or "none"
            outcome.failure = (
                f"the rule {'does not match' if must_match else 'matches'} (acts: {acts})"
            )
        return outcome


def _crash(talk: Rehearsal) -> str:
    failed = (each for _, each in talk.decisions if "error" in each.facts)
    texts = (each.message or " ".join(each.notices) or each.facts["error"] for each in failed)
    return next((f"the gate could not decide: {text}" for text in texts), "")


def _attempt(talk: Rehearsal, step: Entry) -> Attempt:
    reason, said = (" ".join(step.get(key, ())) for key in ("reason", "said"))
    return talk.before(step["call"], step.get("args", {}), reason, said, step.get("agent", ""))


def _play(talk: Rehearsal, step: Entry) -> None:
    if "call" in step:
        attempt = _attempt(talk, step)
        _check_answer(attempt, step)
        given = _finish(talk, attempt, step)
    elif "prompt" in step:
        given = "\n".join(talk.prompt(step["prompt"]).context)
    else:
        given = "\n".join(talk.notification(step["notification"]).context)
    for text in step.get("shows", ()):
        if text not in given:
            raise _Miss(f"the model was not given `{text}`; it got: {given.strip()}")
    for text in step.get("hides", ()):
        if text in given:
            raise _Miss(f"`{text}` reached the model")


def _check_answer(attempt: Attempt, step: Entry) -> None:
    decision, received = attempt.decision, attempt.fields["tool_input"]
    got = decision.message or decision.verdict.word
    if decision.would_be.monitored:
        got += " (the policy is in monitor mode; `enforce: true` in this file tests it as enforced)"
    if decision.verdict.word != step["expect"]:
        raise _Miss(f"expected {step['expect']}, got {got}")
    if step.get("code") and decision.code not in step["code"]:
        raise _Miss(f"expected the code {' or '.join(step['code'])}, got {got}")
    for text in step.get("says", ()):
        if text not in decision.message:
            raise _Miss(f"the message lacks `{text}`: {got}")
    if step.get("sends", received) != received:
        raise _Miss(f"expected the tool to receive {brief(step['sends'])}, not {brief(received)}")


def _finish(talk: Rehearsal, attempt: Attempt, step: Entry) -> str:
    if attempt.decision.verdict.word in ("deny", "reroute"):
        return talk.denied(attempt)
    match step.get("outcome"):
        case "refused":
            return talk.refused(attempt)
        case "interrupted":
            return talk.interrupted(attempt)
        case "timeout":
            return talk.failed(attempt, f'Tool "{step["call"]}" timed out after 60s')
        case "running":
            return attempt.decision.message
    if "error" in step:
        return talk.failed(attempt, step["error"])
    return talk.returned(attempt, step.get("result", {}))
