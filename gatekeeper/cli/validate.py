"""`gatekeeper validate`: reports every problem in the policies."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

import click

from gatekeeper.authoring.lint import Subject, host_limits, lint
from gatekeeper.authoring.lint.drift import drift
from gatekeeper.authoring.lint.loosening import run_out
from gatekeeper.authoring.places import load_layer, role_of, source_of
from gatekeeper.authoring.suites import files_below, is_suite, read_suite
from gatekeeper.cli.common import (
    json_option,
    plural,
    policy_option,
    print_json,
    print_problems,
    say,
    shorten_path,
)
from gatekeeper.cli.init import server_options, survey
from gatekeeper.core.model import MANAGED
from gatekeeper.folders import home_of
from gatekeeper.policy.allowed import AllowedFile
from gatekeeper.policy.layers import Loaded
from gatekeeper.policy.problems import PolicyError, Position, Problem, warning
from gatekeeper.policy.sources import PACK
from gatekeeper.workspace import Workspace, workspace_here

_WHAT_COUNTS = "only *.yaml and *.yml files count, and only those directly in the folder"
_LIKE_YAML = (".yaml", ".yml", ".YAML", ".YML", ".yaml.txt", ".yml.txt")


@click.command("validate")
@click.argument("files", nargs=-1, type=click.Path(), metavar="[FILE]...")
@policy_option
@click.option("--from-mcp", is_flag=True, help="Compare contracts with what the servers list.")
@server_options
@click.option("--host", type=click.Choice(host_limits.hosts()), help="Add what it cannot enforce.")
@click.option("--strict", is_flag=True, help="Let warnings fail too, with status 1.")
@json_option
def command(
    files: tuple[str, ...],
    policy: str | None,
    from_mcp: bool,
    names: tuple[str, ...],
    yes: bool,
    timeout: float,
    host: str | None,
    strict: bool,
    as_json: bool,
) -> None:
    """Report every problem in the policies, and what in them can never take effect.

    With no FILE it checks the managed, user and project policies of this folder. A FILE is a
    policy, a folder, a pack or a tests file. The status is 2 for an error, 0 for warnings alone.

    \b
    Examples:
      gatekeeper validate
      gatekeeper validate team.yaml team.tests.yaml
      gatekeeper validate --host codex
      gatekeeper validate --from-mcp --server github
    """
    if names and not from_mcp:
        raise click.UsageError("--server goes with --from-mcp.")
    problems: list[Problem] = []
    suites = [os.path.abspath(file) for file in files if is_suite(file)]
    layers = _named(files, problems)
    workspace = workspace_here(policy)
    if policy or not files:
        layers += workspace.loaded
        problems += _of_allowed(workspace)
    managed = any(e.source.role == e.draft.setting("allow_rules") == MANAGED for e in layers)
    home, beside = home_of(os.environ), workspace.loaded
    subjects = [Subject(e, home, allows_are_managed=managed, beside=beside) for e in layers]
    problems += [problem for subject in subjects for problem in lint(subject)]
    problems += [problem for each in layers for problem in _empty(each) or _unread(each)]
    if from_mcp:
        listings, failures = survey(names, yes, timeout)
        problems += [Problem(Position(s.file), text, code="server_failed") for s, text in failures]
        if not any(each.draft.incomplete for each in layers):
            problems += [problem for listing in listings for problem in drift(subjects, listing)]
    limits = host_limits.read_limits(host) if host else []
    problems += [problem for subject in subjects for problem in host_limits.lint(subject, limits)]
    problems = sorted(set(problems))
    notes = [f"{each.text} ({each.hint})" for each in limits if not each.section]
    checked = [*dict.fromkeys(path for each in layers for path in _files_of(each)), *suites]
    (_print_json if as_json else _print)(problems, checked, notes)
    sys.exit(2 if any(not each.warning for each in problems) else int(strict and bool(problems)))


def _named(files: Sequence[str], problems: list[Problem]) -> list[Loaded]:
    """The policies that `files` are, or that they test."""
    paths = []
    for file in files:
        try:
            paths.append(read_suite(os.path.abspath(file)).policy if is_suite(file) else file)
        except PolicyError as error:
            problems += error.problems
    return [load_layer(source) for source in dict.fromkeys(map(source_of, paths))]


def _of_allowed(workspace: Workspace) -> list[Problem]:
    """The file of `gatekeeper allow` counts even where the user's folder is not the policy."""
    try:
        entries = AllowedFile(workspace.allowed_file).entries
    except PolicyError as error:
        return list(error.problems)
    return [problem for entry in entries for problem in run_out(entry)]


def _files_of(loaded: Loaded) -> list[str]:
    path = loaded.source.path
    return [path] if path.startswith(PACK) else list(loaded.files.contents)


def _empty(loaded: Loaded) -> list[Problem]:
    if not loaded.source.required or loaded.errors or _files_of(loaded):
        return []
    at = Position(loaded.source.path)
    return [warning("no_policy", at, "no policy in this folder", _WHAT_COUNTS)]


def _unread(loaded: Loaded) -> list[Problem]:
    """What looks like a policy in a layer's folder, and is no part of it."""
    if not role_of(loaded.source.path) or loaded.draft.incomplete:
        return []
    read = set(map(os.path.realpath, loaded.files.contents))
    hint = f"{_WHAT_COUNTS}; rename it, move it, or name it in `extends`"
    return [
        warning("ignored", Position(file), "the gate does not read this file", hint)
        for file in files_below(loaded.source.path, _LIKE_YAML)
        if os.path.realpath(file) not in read and not is_suite(file)
    ]


def _print(problems: list[Problem], checked: list[str], notes: list[str]) -> None:
    for note in notes:
        say(("note: ", "cyan"), note)
    print_problems(problems, stderr=False)
    warnings = sum(problem.warning for problem in problems)
    if problems:
        say(f"{plural(len(problems) - warnings, 'error')}, {plural(warnings, 'warning')}.")
    elif checked:
        names = ", ".join(map(shorten_path, checked))
        say(
            ("No problems", "green"),
            f" in {plural(len(checked), 'file') if checked[3:] else names}.",
        )
    else:
        say("There is no policy yet, so builtin:coding applies. `gatekeeper init` writes one.")


def _print_json(problems: list[Problem], checked: list[str], notes: list[str]) -> None:
    warnings = sum(problem.warning for problem in problems)
    found = [
        each.at._asdict()
        | {"level": "warning" if each.warning else "error", "code": each.code}
        | {"message": each.text, "hint": each.hint}
        for each in problems
    ]
    counts = {"errors": len(problems) - warnings, "warnings": warnings}
    print_json(
        {"files": checked} | counts | {"problems": found} | ({"notes": notes} if notes else {})
    )
