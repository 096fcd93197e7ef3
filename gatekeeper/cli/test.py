"""`gatekeeper test`: runs policy tests and rules' examples."""

from __future__ import annotations

import sys

import click

from gatekeeper.cli.common import say, shorten_path
from gatekeeper.policy.suites import read_suite
from gatekeeper.policy.testing import Bench, Outcome


@click.command("test")
@click.argument("files", nargs=-1, required=True, type=click.Path())
def command(files: tuple[str, ...]) -> None:
    """Run *.tests.yaml files, and the examples of their policies' rules.

    The status is 0 if all pass, 1 if one fails, and 2 for a bad file.

    \b
    Example:
      gatekeeper test team.tests.yaml
    """
    suites = [read_suite(file) for file in files]
    benches = {suite.policy: Bench(suite.policy) for suite in suites}
    outcomes: list[Outcome] = []
    for suite in suites:
        outcomes += map(benches[suite.policy].run_test, suite.tests)
    for bench in benches.values():
        outcomes += bench.run_examples()
    failed = [outcome for outcome in outcomes if outcome.failure]
    for outcome in failed:
        say(("ERROR " if outcome.crashed else "FAIL ", "bold red"), outcome.name)
        say(f"  {shorten_path(str(outcome.at))}: {outcome.failure}")
    say(f"{len(outcomes) - len(failed)} passed, {len(failed)} failed")
    sys.exit(bool(failed))
