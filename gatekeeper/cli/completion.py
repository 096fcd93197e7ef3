"""`gatekeeper completion`: prints a shell's completion script, and answers that script."""

from __future__ import annotations

from typing import Any

import click
from click import shell_completion

from gatekeeper.cli import COMPLETING
from gatekeeper.cli.common import ToolParameter
from gatekeeper.policy.sources import PACK


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, options, packs and tools in SHELL.

    \b
    Examples:
      eval "$(gatekeeper completion bash)"    # in ~/.bashrc
      eval "$(gatekeeper completion zsh)"     # in ~/.zshrc, after compinit
      gatekeeper completion fish > ~/.config/fish/completions/gatekeeper.fish
    """
    completer = shell_completion.get_completion_class(shell)
    assert completer is not None
    click.echo(completer(context.find_root().command, {}, "gatekeeper", COMPLETING).source())


class _Bash(shell_completion.BashComplete):
    """Bash splits `builtin:coding` at the colon, and replaces only what follows it."""

    typed = ""

    def get_completion_args(self) -> tuple[list[str], str]:
        args, incomplete = super().get_completion_args()
        words: list[str] = []
        for word in [*args, incomplete]:
            if words and PACK in (words[-1], words[-1] + word):
                words[-1] += word
            else:
                words.append(word)
        self.typed = PACK * (words[-1] != incomplete)
        return words[:-1], words[-1]

    def format_completion(self, item: Any) -> str:
        item.value = str(item.value).removeprefix(self.typed)
        return super().format_completion(item)


def prepare() -> None:
    """Called before click answers a completion script."""
    from gatekeeper.cli import check

    shell_completion.add_completion_class(_Bash)
    for parameter in check.command.params:
        if parameter.name == "tool":
            parameter.type = ToolParameter()
