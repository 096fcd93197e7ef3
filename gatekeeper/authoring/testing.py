"""Runs policy tests and rules' examples, in memory through the public API."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gatekeeper.authoring.places import role_of
from gatekeeper.core import events
from gatekeeper.core.decision import Decision
from gatekeeper.core.model import USER
from gatekeeper.core.patterns import RunawayPattern
from gatekeeper.core.schemas import brief
from gatekeeper.core.secrets.finder import Masking, SecretFinder
from gatekeeper.facts.secret_formats import vendor_formats
from gatekeeper.facts.stated import StatedRepository
from gatekeeper.gate import Gate
from gatekeeper.host import Host, load_host
from gatekeeper.policy.layers import Loaded, Source
from gatekeeper.policy.problems import Position
from gatekeeper.policy.shapes import Entry
from gatekeeper.policy.sources import IMPLIED_PACK, Item, is_own
from gatekeeper.session import CallDecision, Session
from gatekeeper.workspace import Invocation, Workspaces

_MATCHES = {True: "matches", False: "does not match"}


@dataclass
class TestOutcome:
    """How one test or example went."""

    name: str
    at: Position  # of the step that failed, if one did
    failure: str = ""
    crashed: bool = False  # the gate could not decide, which no test can expect
    decisions: list[tuple[events.Event, Decision]] = field(default_factory=list)


class _Miss(Exception):
    pass


class _UnderTest(Workspaces):
    """With `enforce`, monitor mode is switched off, since under it every call passes."""

    def __init__(self, loaded: Loaded | None, *, enforce: bool) -> None:
        super().__init__(frozen=True)
        self.given, self.enforce = loaded, enforce

    def load(self, source: Source, home: str, host: Host) -> Loaded:
        loaded = self.given or self._as_the_hook_would(source, home, host)
        enforced = [replace(each, monitor=False) for each in loaded.layers]
        return replace(loaded, layers=enforced) if self.enforce else loaded

    def _as_the_hook_would(self, source: Source, home: str, host: Host) -> Loaded:
        """In a project's or the managed folder, a policy stands beside the pack, not on it.

        Reports look for its rules under the user's name.
        """
        if (role := role_of(source.path)) in (None, USER):
            return super().load(source, home, host)
        loaded = super().load(replace(source, role=role), home, host)
        pack = super().load(Source(USER, IMPLIED_PACK, required=True), home, host)
        own = [replace(each, name=USER) for each in loaded.layers]
        return replace(loaded, layers=[replace(each, name="pack") for each in pack.layers] + own)


class Simulation(Session):
    """A conversation that keeps every decision. It has a store of its own, as holds outlive one."""

    _masks_errors = False  # as a hook cannot

    def __init__(self, invocation: Invocation, workspaces: Workspaces) -> None:
        self.gate = Gate(None, invocation, dry_run=True)
        self.gate.workspaces = workspaces
        self.decisions: list[tuple[events.Event, Decision]] = []
        super().__init__(self.handle, invocation, None)

    def handle(self, event: events.Event) -> Decision:
        self.decisions.append((event, self.gate.handle(event)))
        return self.decisions[-1][1]

    def state(self, repository: Mapping[str, Any] | None) -> None:
        """From now on this stands in for the disk's repository. With None, nothing is known."""
        self.gate.stated = StatedRepository(self.cwd, repository)

    def act_as(self, user: str | None, groups: Iterable[str]) -> None:
        """Who makes the calls from now on. With neither, whoever runs this."""
        own = self.gate.invocation
        self.gate.invocation = replace(own, stated_user=user, stated_groups=frozenset(groups))

    def attempt(
        self,
        tool: str,
        args: Mapping[str, Any],
        reason: str = "",
        said: str = "",
        agent: str = "main",
    ) -> CallDecision:
        """`reason` goes where the tool takes one; if it has no such place, it is said."""
        if reason and (place := self.gate.invocation.host.call("", tool, {}).reason_field):
            args = {**args, place: reason}
        return self.before(tool, args, reason=said or reason, agent=agent)

    def outcome(self, name: str, at: Position, failure: str = "") -> TestOutcome:
        """If the gate could not decide, that is the failure."""
        for _, each in self.decisions:
            if each.details.error:
                cause = each.message or " ".join(each.notices) or each.details.error
                failure = f"the gate could not decide: {cause}"
                return TestOutcome(name, at, failure, True, self.decisions)
        return TestOutcome(name, at, failure and self.masked(failure), False, self.decisions)

    def masked(self, value: Any) -> Any:
        """A test's output is often kept in a CI log, so it shows no secret."""
        patterns = self.gate.workspace.secrets.settings.patterns
        try:
            return Masking(SecretFinder(library=vendor_formats, patterns=patterns)).json(value)
        except RunawayPattern:
            return "…"


class PolicyTester:
    """One policy under test, with no other. Raises PolicyError.

    `loaded` stands in for what the policy's files say.
    """

    def __init__(self, policy: str, loaded: Loaded | None = None) -> None:
        self.policy, env = policy, {"HOME": os.path.expanduser("~")}
        self.invocation = Invocation(load_host(), env, (policy,), alone=True, project=os.getcwd())
        self._as_written = _UnderTest(loaded, enforce=False)
        self.loaded = self._as_written.get(self.invocation).require_sound().loaded[0]
        self.built = self.loaded.layers[-1].policy
        self._enforced = _UnderTest(self.loaded, enforce=True)

    def run_test(self, test: Entry, *, enforce: bool = False) -> TestOutcome:
        talk = self.simulation(test.get("repository"), enforce=enforce)
        for number, step in enumerate(test["steps"], 1):
            if "repository" in step:
                talk.state(step["repository"])
            try:
                _play(talk, step)
                outcome = talk.outcome(test["name"], step.at)
            except _Miss as miss:
                outcome = talk.outcome(test["name"], step.at, str(miss))
            if outcome.failure:
                return replace(outcome, failure=f"step {number}: {outcome.failure}")
        return talk.outcome(test["name"], test.at)

    def own(self, section: str) -> dict[str, Item]:
        """The policy's own definitions; a pack's only when it is the policy under test."""
        items = self.loaded.draft.section(section)
        return {name: item for name, item in items.items() if is_own(item, self.policy)}

    def run_examples(self) -> Iterator[TestOutcome]:
        for item in self.loaded.draft.every("rules"):
            rule = item.value
            for kind, examples in rule.get("examples", {}).items():
                for example in examples if is_own(item, self.policy) else ():
                    yield self.run_example(rule["id"], example, must_match=kind == "match")
        for name, item in self.own("purposes").items():
            examples = item.value.get("examples", {})
            for kind, prompts in examples.items():
                for prompt in prompts:
                    yield self._run_prompt(name, prompt, examples.where(kind), kind == "match")

    def _run_prompt(self, purpose: str, prompt: str, at: Position, must_match: bool) -> TestOutcome:
        talk = self.simulation()
        talk.prompt(prompt)
        quoted, chosen = brief(talk.masked(prompt), 80), talk.decisions[-1][1].details.purposes
        name = f"{quoted} {'selects' if must_match else 'does not select'} {purpose}"
        if (purpose in chosen) == must_match:
            return talk.outcome(name, at)
        return talk.outcome(name, at, f"{quoted} selects {' and '.join(chosen) or 'no purpose'}")

    def simulation(
        self, repository: Mapping[str, Any] | None = None, *, enforce: bool = False
    ) -> Simulation:
        talk = Simulation(self.invocation, self._enforced if enforce else self._as_written)
        talk.state(repository)
        return talk

    def run_example(self, rule: str, example: Entry, *, must_match: bool) -> TestOutcome:
        talk = self.simulation(example.get("repository"))
        if "prompt" in example:
            talk.prompt(example["prompt"])
        decision = _attempt(talk, example).detail
        call = f"{example['call']} {brief(talk.masked(example.get('args', {})), 80)}"
        name = f"{rule} {_MATCHES[must_match]} {call}"
        if ((USER, rule) in decision.matched) == must_match:
            return talk.outcome(name, example.at)
        acts = "; ".join(filter(None, (act.describe() for act in decision.acts))) or "none"
        failure = f"the rule {_MATCHES[not must_match]} (acts: {acts})"
        return talk.outcome(name, example.at, failure)


def _attempt(talk: Simulation, step: Entry) -> CallDecision:
    reason, said = (" ".join(step.get(key, ())) for key in ("reason", "said"))
    agent = step.get("agent") or events.MAIN_AGENT
    talk.act_as(step.get("user"), step.get("groups", ()))
    return talk.attempt(step["call"], step.get("args", {}), reason, said, agent)


def _play(talk: Simulation, step: Entry) -> None:
    if "call" in step:
        attempt = _attempt(talk, step)
        _check_answer(talk, attempt, step)
        given = _finish(talk, attempt, step)
    elif "prompt" in step:
        given = talk.prompt(step["prompt"])
    else:
        given = ""  # a notification is no prompt, so a host tells the gate nothing
    for text in step.get("shows", ()):
        if text not in given:
            raise _Miss(f"the model was not given `{text}`; it got: {given.strip()}")
    for text in step.get("hides", ()):
        if text in given:
            raise _Miss(f"`{text}` reached the model")


def _check_answer(talk: Simulation, attempt: CallDecision, step: Entry) -> None:
    decision, received = attempt.detail, attempt.arguments
    got = decision.message or decision.verdict.word
    if decision.would_be.monitored:
        got += " (the policy is in monitor mode; `enforce: true` in this file tests it as enforced)"
    if decision.verdict.word != step["expect"]:
        raise _Miss(f"expected {step['expect']}, got {got}")
    if step.get("code") and decision.code not in step["code"]:
        raise _Miss(f"expected the code {' or '.join(step['code'])}, got {got}")
    for text in step.get("says", ()):
        if text not in f"{decision.message}\n{decision.advice}":
            raise _Miss(f"the message lacks `{text}`: {got}")
    if step.get("sends", received) != received:
        wanted, sent = (brief(talk.masked(each)) for each in (step["sends"], received))
        raise _Miss(f"expected the tool to receive {wanted}, not {sent}")


def _finish(talk: Simulation, attempt: CallDecision, step: Entry) -> str:
    """All that the model is given for the call."""
    outcome = step.get("outcome")
    if attempt.verdict in ("deny", "reroute") or outcome == "running":
        return attempt.message
    if outcome == "interrupted":
        talk.handle(events.Interrupted(session=talk.id, cwd=talk.cwd))
        return attempt.message
    if outcome == "refused":
        talk.skipped(attempt)
        return attempt.message
    if outcome == "timeout":
        ended = talk.lost(attempt)
    elif "error" in step:
        ended = talk.failed(attempt, step["error"])
    else:
        result = step.get("result", {})
        ended = talk.returned(
            attempt, result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
        )
    return f"{ended.result or ''}\n{ended.message}"
