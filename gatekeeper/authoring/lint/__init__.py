"""What `validate` finds beyond the loader's errors: things that load, and do not do their job."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.authoring.lint import (
    contracts,
    loosening,
    names,
    purposes,
    results,
    rules,
    spelling,
)
from gatekeeper.authoring.lint.subject import Subject
from gatekeeper.authoring.regex_lint import runs_away
from gatekeeper.core.events import CallEvent
from gatekeeper.policy.builtins import builtin_meant
from gatekeeper.policy.problems import Problem
from gatekeeper.policy.shapes import Report

__all__ = ["Subject", "lint"]


def lint(subject: Subject) -> list[Problem]:
    """Every problem of one layer, the loader's included."""
    draft = subject.loaded.draft
    problems = [*draft.report.problems, *_runaway(draft.report), *names.look_alike_letters(subject)]
    problems += spelling.wrong_notation(draft.report)
    if not draft.incomplete:  # what seems to be missing may be in the file that could not be read
        checks = (names.unknown_tools, rules.lint, contracts.lint, results.lint, purposes.lint)
        for check in (*checks, _examples):
            problems += check(subject)
        problems += loosening.lint(subject)
    return sorted(set(problems))


def _runaway(report: Report) -> Iterator[Problem]:
    hint = (
        "let each character match in only one way: write a+ for (a+)+, and (\\w+ )* for (\\w+ ?)*"
    )
    for kind, source, at in report.references:
        if kind.endswith("regex") and runs_away(source, ignore_case=kind == "regex"):
            text = "this regex runs past its time limit on a text that nearly matches"
            yield Problem(at, text, hint, code="runaway_regex")


def _examples(subject: Subject) -> Iterator[Problem]:
    rules = [item.value for item in subject.own("rules")]
    examples = [e for rule in rules for each in rule.get("examples", {}).values() for e in each]
    for example in examples:
        if meant := builtin_meant(example["call"], subject.draft.builtins):
            text = f"unknown tool `{example['call']}`"
            yield Problem(example.where("call"), text, f"did you mean `{meant}`?")
    if not examples and not any("examples" in each.value for each in subject.own("purposes")):
        return
    for outcome in subject.tester.run_examples():
        tools = (e.call.tool for e, _ in outcome.decisions if isinstance(e, CallEvent))
        if outcome.failure and not any(map(subject.is_unsure, tools)):
            hint = "mend the policy or the example; `gatekeeper check` shows what the gate sees"
            text = f"this example fails: {outcome.failure}"
            yield Problem(outcome.at, text, hint, code="failing_example")
