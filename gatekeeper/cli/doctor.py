"""`gatekeeper doctor`: checks the installation, and names each fault's repair."""

from __future__ import annotations

import sys
from collections import Counter
from importlib import import_module

import click

from gatekeeper.cli.common import json_option, plural, print_json, say
from gatekeeper.core.verdicts import printable
from gatekeeper.host import DEFAULT_HOST, HOSTS
from gatekeeper.hosts.diagnosis.findings import ERROR, OK, WARNING, Diagnosis
from gatekeeper.hosts.registrations import hosts_with_hooks

_STYLES = {OK: "green", WARNING: "bold yellow", ERROR: "bold red"}


@click.command("doctor")
@click.option("--host", type=click.Choice(HOSTS), help="By default, each agent that has the hooks.")
@json_option
def command(host: str | None, as_json: bool) -> None:
    """Check that the gate guards this folder, and say how to repair what is wrong.

    It sends one harmless call through each installed hook. The status is 1 if it finds an error,
    and 0 with warnings alone.

    \b
    Example:
      gatekeeper doctor
    """
    findings: list[Diagnosis] = []
    for name in [host] if host else hosts_with_hooks() or [DEFAULT_HOST]:
        earlier = set(findings)
        for finding in import_module(f"gatekeeper.hosts.{name}.diagnosis").diagnose():
            if finding not in earlier:
                findings.append(finding)
                if not as_json:
                    _show(finding)
    levels = Counter(finding.level for finding in findings)
    if as_json:
        print_json({"ok": not levels[ERROR], "findings": [each._asdict() for each in findings]})
    else:
        say(f"\n{plural(levels[ERROR], 'error')}, {plural(levels[WARNING], 'warning')}")
    sys.exit(bool(levels[ERROR]))


def _show(finding: Diagnosis) -> None:
    code = f"[{finding.code}] " * (finding.level != OK)
    say((f"{finding.level:<8}", _STYLES[finding.level]), code, printable(finding.text, 1000))
    if finding.repair:
        say(("        repair: ", "cyan"), printable(finding.repair, 1000))
