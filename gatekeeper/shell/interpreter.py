"""What a program or a builtin may ask of the shell in which it runs."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from gatekeeper.shell.findings import Findings
from gatekeeper.shell.specs import Catalog
from gatekeeper.shell.values import Scope, Value, Values


class Interpreter(Protocol):
    findings: Findings
    programs: Catalog
    pipe_start: int | None  # the first act of the pipeline being read
    words_start: int  # the first act of the substitutions in this command's words
    at_exit: list[tuple[str, Scope, Scope]]  # a trap, its shell, and that shell then

    def script(self, text: str, scope: Scope, stdin: Values) -> Values:
        """Judge shell text, and return what is known of its output."""

    def command(self, words: Sequence[Value], scope: Scope, stdin: Values) -> Values:
        """The same for one program or builtin, whose words are already expanded."""

    def inside(
        self, path: str, arguments: Sequence[Value] = (), *, task: str = "", on_disk: bool = True
    ) -> AbstractContextManager[None]:
        """What is judged within is a script's text. What that does not make plain is `execute`."""
