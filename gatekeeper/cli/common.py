"""What the commands share: their options, their output and how they end on an error."""

from __future__ import annotations

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gatekeeper.folders import StateError
from gatekeeper.policy.files import Files
from gatekeeper.policy.problems import PolicyError, Problem

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem
    from rich.console import Console
    from rich.text import Text

STYLES = {
    "pass": "green",
    "allow": "green",
    "note": "cyan",
    "ask": "yellow",
    "reroute": "magenta",
    "withhold": "magenta",
    "deny": "red",
}

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


class PolicyName(click.Path):
    """A path, or the name of a pack."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        from gatekeeper.policy.sources import pack_files

        # A shell completes either words or files, so a file that starts the same way comes first.
        packs = [name for name in sorted(pack_files()) if name.startswith(incomplete)]
        if not packs or any(name.startswith(incomplete) for name in os.listdir()):
            return super().shell_complete(ctx, param, incomplete)
        return [CompletionItem(name) for name in packs if name != "builtin:protect-gate"]


class ToolParameter(click.types.StringParamType):
    """Any text. The host's own tools are completed."""

    name = "tool"

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        from gatekeeper.host import load_host

        return [
            CompletionItem(name)
            for name in sorted(load_host().tools())
            if name.startswith(incomplete)
        ]


class Length(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A length of time, as seconds."""

    name = "length"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        if not (found := re.fullmatch(r"([0-9]{1,4}(?:\.[0-9]+)?)([smhdw])", str(value))):
            self.fail("give a length such as 90s, 10m, 1h or 7d", param, ctx)
        return float(found[1]) * _UNITS[found[2]] or self.fail("it must be above 0", param, ctx)


def _since(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if age := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)([smhdw])", text):
        return time.time() - float(age[1]) * _UNITS[age[2]]
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise click.BadParameter(
            "give an age such as 30m, 12h, 7d or 2w, or a date such as 2026-03-01"
        ) from None


since_option = click.option(
    "--since",
    metavar="WHEN",
    callback=_since,
    help="From this long ago (30m, 12h, 7d, 2w), or from this local date and time.",
)
policy_option = click.option(
    "--policy",
    metavar="P",
    type=PolicyName(),
    help="A policy file, a folder or a builtin: pack, in place of ~/.config/gatekeeper.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class Failure(click.ClickException):
    """The command could not do its job."""

    exit_code = 2

    def format_message(self) -> str:
        return inert(self.message)


@cache
def console(*, stderr: bool = False) -> Console:
    """Colour only on a terminal and without NO_COLOR. Strings are never read as markup."""
    from rich.console import Console

    colours: Any = None if os.environ.get("NO_COLOR") else "auto"
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, color_system=colours)


def inert(text: str) -> str:
    """Outside text with its control characters spelt out, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c in "\n\u3000" else ascii(c)[1:-1] for c in text)


def styled(*parts: str | tuple[str, str]) -> Text:
    """Parts are text, or text with a style. All of it is made inert."""
    from rich.text import Text

    return Text.assemble(*(inert(p) if isinstance(p, str) else (inert(p[0]), p[1]) for p in parts))


def say(*parts: str | tuple[str, str], stderr: bool = False) -> None:
    """Print one line, which is not wrapped."""
    console(stderr=stderr).print(styled(*parts), soft_wrap=True)


def print_json(value: object) -> None:
    """One line, in which nothing but printable characters stands unescaped."""
    text = json.dumps(value, ensure_ascii=False)
    click.echo(text if text.isprintable() else json.dumps(value))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def shorten_path(path: str) -> str:
    """Relative to the working folder, if it lies below."""
    return path.removeprefix(os.getcwd().rstrip("/") + "/")


def print_problems(problems: Iterable[Problem], *, stderr: bool = True) -> None:
    """Each problem with its place, its source line and its hint."""
    for problem in problems:
        at = problem.at
        level = ("warning", "bold yellow") if problem.warning else ("error", "bold red")
        place = f"{shorten_path(at.file)}:{at.line}:{at.column}: "
        say((place, "bold"), level, f": {problem.text}", stderr=stderr)
        if line := _source_line(at.file, at.line):
            start = max(at.column - 61, 0)
            lead = styled(line[start : at.column - 1]).cell_len
            say((f"  {at.line:>4} | ", "dim"), line[start : start + 120], stderr=stderr)
            say(("       | ", "dim"), " " * lead, ("^", level[1]), stderr=stderr)
        if problem.hint:
            say(("  hint: ", "cyan"), problem.hint, stderr=stderr)


def _source_line(file: str, number: int) -> str:
    """Only of a YAML file: `extends` can name any file, and an agent may run `validate`."""
    if Path(file).resolve().suffix not in (".yaml", ".yml"):
        return ""
    try:
        data = Files().read(file)
    except OSError:
        return ""
    lines = data.decode(json.detect_encoding(data), "replace").splitlines()
    return lines[number - 1].replace("\t", " ") if number <= len(lines) else ""


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Failures that a user can mend end with their cause and status 2, not with a traceback."""
    try:
        yield
    except PolicyError as error:
        print_problems(error.problems)
        sys.exit(2)
    except StateError as error:
        raise Failure(str(error)) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise Failure(f"{place}{error.strerror or error}") from None
