"""The ways in: a command line or a text of SQL to its acts."""

from __future__ import annotations

from collections.abc import Callable

from gatekeeper.core.acts import UNJUDGED, UNRESOLVED, Act, PathRoots
from gatekeeper.shell.findings import Findings
from gatekeeper.shell.languages.powershell.runner import Runner
from gatekeeper.shell.languages.sql import read_sql
from gatekeeper.shell.limits import MAX_LENGTH, Allowance, LimitError
from gatekeeper.shell.script_files import ReadScript
from gatekeeper.shell.specs import Catalog
from gatekeeper.shell.tags import WAITING
from gatekeeper.shell.values import HOLE, Scope
from gatekeeper.shell.walker import Walker


def analyse(
    command: str,
    cwd: str,
    roots: PathRoots,
    programs: Catalog,
    scripts: ReadScript | None = None,
    language: str = "bash",
) -> list[Act]:
    """What `command` would do if run in `cwd`. Never raises, and never returns an empty list.

    `scripts` gives the text of a file that the command runs, and whether it is trusted.
    `language` may also be `powershell`, or `terminal`: bash, where the model can go on to type
    into the command and the gate is not told.
    """
    shell, scope = Walker(Findings(roots, scripts), programs), Scope((cwd,))

    def read() -> None:
        if language == "powershell":
            Runner(shell, scope).script(command.replace(HOLE, ""))
        else:
            shell.line(command, scope)

    acts = _guarded(command, shell.findings.acts, read)
    return list(map(_typed_into, acts)) if language == "terminal" else acts


def _typed_into(act: Act) -> Act:
    if WAITING not in act.tags:
        return act
    note = "a shell that waits for commands, which the gate would not see"
    return act._replace(effect="unknown", tags=frozenset({"destructive", UNRESOLVED}), note=note)


def analyse_sql(text: str, database: str = "") -> list[Act]:
    """The same for SQL. `database` is the name that the acts' subjects give to where it runs."""
    acts: list[Act] = []
    statements = read_sql(text.replace(HOLE, " "), Allowance())
    return _guarded(text, acts, lambda: acts.extend(each.act(database) for each in statements))


def _guarded(text: str, acts: list[Act], fill: Callable[[], None]) -> list[Act]:
    try:
        if len(text) > MAX_LENGTH:
            raise LimitError(f"the command is too long: over {MAX_LENGTH:,} characters")
        fill()
    except LimitError as limit:
        why = str(limit)
    except Exception as error:  # errors restrict: what was found still counts, and the gate asks
        why = f"the gate failed to read the command ({type(error).__name__})"
    else:
        return acts or [Act("read")]
    return [*acts, Act("unknown", tags=frozenset({UNJUDGED}), note=why)]
