"""`gatekeeper test`: runs policy tests and rules' examples."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from gatekeeper.authoring.coverage import Reach, coverage
from gatekeeper.authoring.junit import junit
from gatekeeper.authoring.lint.names import misspelt_calls
from gatekeeper.authoring.places import layer_folder, role_of, whole_policy
from gatekeeper.authoring.suites import files_below, is_suite, read_suite
from gatekeeper.authoring.testing import PolicyTester, TestOutcome
from gatekeeper.cli.common import (
    Failure,
    json_option,
    print_json,
    print_problems,
    say,
    shorten_path,
)
from gatekeeper.core.model import PROJECT, USER
from gatekeeper.policy.layers import PROJECT_FOLDER
from gatekeeper.policy.problems import PolicyError, Problem
from gatekeeper.policy.sources import is_policy_file


class _Run:
    """Every file is tried, so that a bad one hides no result of the others."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.problems: set[Problem] = set()
        self.warnings: set[Problem] = set()
        self.testers: dict[str, PolicyTester] = {}
        self.by_file: dict[str, list[TestOutcome]] = {}
        self.by_policy: dict[str, list[TestOutcome]] = {}
        for path in dict.fromkeys(paths):
            try:
                self._run(path)
            except PolicyError as error:
                self.problems |= set(error.problems)
        self.outcomes = [outcome for each in self.by_file.values() for outcome in each]
        self.failed = [outcome for outcome in self.outcomes if outcome.failure]

    def _run(self, path: str) -> None:
        suite = read_suite(path) if is_suite(path) else None
        policy = suite.policy if suite else path
        if policy not in self.testers:
            self.testers[policy] = PolicyTester(policy)
            self._record(policy, policy, list(self.testers[policy].run_examples()))
        if suite:
            run = self.testers[policy].run_test
            self._record(path, policy, [run(test, enforce=suite.enforce) for test in suite.tests])
            self.warnings |= set(misspelt_calls(suite, self.testers[policy].built))

    def _record(self, file: str, policy: str, outcomes: list[TestOutcome]) -> None:
        self.by_policy.setdefault(policy, []).extend(outcomes)
        if outcomes:
            self.by_file[shorten_path(file)] = outcomes

    def coverage(self) -> dict[str, dict[str, Reach]]:
        return {
            name: coverage(tester, self.by_policy[name]) for name, tester in self.testers.items()
        }


@click.command("test")
@click.argument("files", nargs=-1, type=click.Path(), metavar="[FILE]...")
@click.option("--junit", "report", type=click.Path(dir_okay=False), help="Write JUnit XML there.")
@json_option
def command(files: tuple[str, ...], report: str | None, as_json: bool) -> None:
    """Run policy tests and the examples in rules, and show what none of them reached.

    A FILE is a *.tests.yaml file, a folder of them, or a policy or pack (for its rules'
    examples). With none, it runs those in the user's and the project's policy folders. Nothing
    is really called. The status is 0 if all pass, 1 if one fails, and 2 for a bad file.

    \b
    Examples:
      gatekeeper test
      gatekeeper test team.tests.yaml --junit results.xml
    """
    named = files or [each for each in map(layer_folder, (USER, PROJECT)) if os.path.isdir(each)]
    run = _Run([path for each in named for path in _found(whole_policy(each))])
    if not run.testers and not run.problems:
        where = ", ".join(files) or f"{layer_folder(USER)} or {layer_folder(PROJECT)}"
        raise Failure(f"There is no policy and no *.tests.yaml file in {where}.")
    if report:
        bad = [
            TestOutcome("the file loads", each.at, str(each), True) for each in sorted(run.problems)
        ]
        Path(report).parent.mkdir(parents=True, exist_ok=True)
        Path(report).write_bytes(junit(run.by_file | ({"bad files": bad} if bad else {})))
    (_print_json if as_json else _print)(run)
    sys.exit(2 if run.problems else bool(run.failed))


def _found(path: str) -> list[str]:
    """A folder is itself a policy if it is a layer's, or if nothing else in it is to be tested."""
    if not os.path.isdir(path):
        return [path]
    inner = os.path.join(path, PROJECT_FOLDER)
    found = [inner] * os.path.isdir(inner) + files_below(path)
    if not found and not role_of(path):
        found = files_below(path, (".policy.yaml", ".policy.yml"))
    is_policy = (role_of(path) or not found) and any(map(is_policy_file, os.listdir(path)))
    return [path, *found] if is_policy else found


def _print(run: _Run) -> None:
    print_problems(sorted(run.problems | run.warnings))
    for outcome in run.failed:
        say(("ERROR " if outcome.crashed else "FAIL ", "bold red"), outcome.name)
        say(f"  {shorten_path(str(outcome.at))}: {outcome.failure}")
    for policy, kinds in run.coverage().items():
        if any(reach.unreached for reach in kinds.values()):
            say(("Not reached", "yellow"), f" in {shorten_path(policy)}:")
        for kind, (total, unreached) in kinds.items():
            if unreached:
                say(f"  {len(unreached)} of {total} {kind}: {', '.join(unreached)}")
    bad = "; some files could not be run" * bool(run.problems)
    say(f"{len(run.outcomes) - len(run.failed)} passed, {len(run.failed)} failed{bad}")


def _print_json(run: _Run) -> None:
    tests = [
        {"name": each.name, "file": each.at.file, "line": each.at.line}
        | {"status": "error" if each.crashed else "fail" if each.failure else "pass"}
        | {"message": each.failure}
        for each in run.outcomes
    ]
    reached = {
        policy: {kind: reach._asdict() for kind, reach in kinds.items()}
        for policy, kinds in run.coverage().items()
    }
    problems, warnings = (
        [each.at._asdict() | {"message": each.text, "hint": each.hint} for each in sorted(found)]
        for found in (run.problems, run.warnings)
    )
    counts = {"passed": len(run.outcomes) - len(run.failed), "failed": len(run.failed)}
    print_json(
        counts | {"tests": tests, "coverage": reached, "problems": problems, "warnings": warnings}
    )
