"""The way in: one command line to its acts."""

from __future__ import annotations

from gatekeeper.core.acts import UNJUDGED, Act, PathRoots
from gatekeeper.shell.findings import Findings
from gatekeeper.shell.limits import MAX_LENGTH, LimitError
from gatekeeper.shell.specs import Catalog
from gatekeeper.shell.values import Scope
from gatekeeper.shell.walker import Walker


def analyse(command: str, cwd: str, place: PathRoots, programs: Catalog) -> list[Act]:
    """What `command` would do if run in `cwd`. Never raises, and never returns an empty list."""
    findings = Findings(place)
    try:
        if len(command) > MAX_LENGTH:
            raise LimitError(f"the command is too long: over {MAX_LENGTH:,} characters")
        Walker(findings, programs).line(command, Scope((cwd,)))
    except LimitError as limit:
        why = str(limit)
    except Exception as error:  # errors restrict: what was found still counts, and the gate asks
        why = f"the gate failed to read the command ({type(error).__name__})"
    else:
        return findings.acts or [Act("read")]
    return [*findings.acts, Act("unknown", tags=frozenset({UNJUDGED}), note=why)]


def analyse_powershell(command: str, cwd: str, roots: PathRoots, programs: Catalog) -> list[Act]:
    """The same for a PowerShell command, whose simple forms read as the shell's do."""
    return analyse(command, cwd, roots, programs)
