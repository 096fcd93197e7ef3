"""The `gatekeeper` command. Each module here that is not a helper exports one `command`."""

from __future__ import annotations

import atexit
import gc
import os
import pkgutil
from importlib import import_module
from typing import Any

import click

from gatekeeper.version import __version__

COMPLETING = "_GATEKEEPER_COMPLETE"  # set by the shells' completion scripts
_HELPERS = ("common", "views")


class _Commands(click.Group):
    """Imports a command's module only when that command is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name for name in names if name not in _HELPERS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        from gatekeeper.cli.common import reporting_errors

        with reporting_errors():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="gatekeeper")
def cli() -> None:
    """A policy gate for Claude Code that knows what each tool call is for.

    \b
    Examples:
      gatekeeper install
      gatekeeper check Bash command='git push --force'
    """


def main() -> None:
    # Looking for cycles among all that has been imported would take up to a third of a command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if COMPLETING in os.environ:
        import_module(f"{__name__}.completion").prepare()
    cli(prog_name="gatekeeper", complete_var=COMPLETING)
