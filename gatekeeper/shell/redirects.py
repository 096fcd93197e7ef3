"""Redirections. Their acts carry no command, so allowing `echo` does not allow `echo > file`."""

from __future__ import annotations

import re

from gatekeeper.core.hosts import normalise_host
from gatekeeper.shell.expansion import Expander
from gatekeeper.shell.findings import is_aside
from gatekeeper.shell.parsing.syntax import Redirect
from gatekeeper.shell.values import (
    CONTENT,
    DOWNLOAD,
    HOLE,
    Scope,
    Value,
    Values,
    bounded,
    check_followed,
)

_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)/")
_DESCRIPTOR = re.compile(r"\d*-?")


class Streams:
    """The input and output of one statement, once its redirections are made."""

    def __init__(
        self, expander: Expander, redirects: list[Redirect], scope: Scope, stdin: Values
    ) -> None:
        self.stdin = stdin
        self.aside = False  # its output goes to the terminal or another descriptor
        self._findings, self._scope = expander.findings, scope
        self._outputs: list[tuple[Value, bool]] = []  # a file, and whether it is appended to
        for redirect in redirects:
            if redirect.operator.startswith("<<"):
                self.stdin = expander.choices(redirect.target, scope)
                continue
            for target in expander.fields(redirect.target, scope):
                self._open(redirect, target)

    @property
    def files(self) -> list[Value]:
        """Where its output goes."""
        return [target for target, _ in self._outputs]

    def deliver(self, output: Values) -> Values:
        """What is left of `output` for the next command."""
        if self.aside:
            self._findings.secrecy.sent_aside()
        for target, append in self._outputs:
            before = self._contents(target) if append else ()
            self._findings.remember(target, self._scope, bounded(before + output))
        return () if self._outputs else output

    def _contents(self, file: Value) -> Values:
        (unseen,) = self._findings.on_disk(file, self._scope, expand=True)
        written = self._findings.recall(file, self._scope)
        return written or (unseen._replace(origins=unseen.origins | {CONTENT}),)

    def _open(self, redirect: Redirect, target: Value) -> None:
        findings, scope, operator = self._findings, self._scope, redirect.operator
        duplicates = operator.endswith("&") and _DESCRIPTOR.fullmatch(target.text) is not None
        if ">" in operator and redirect.descriptor in ("", "1"):
            self.aside |= duplicates or is_aside(target.text)
        if duplicates:
            return
        check_followed([target])
        if socket := _SOCKET.match(target.text):
            findings.add("send", scope, tags={"local-data"}, host=normalise_host(socket[1]))
            if operator.startswith("<"):
                self.stdin = (Value(HOLE, frozenset({DOWNLOAD})),)
            return
        if operator.startswith("<"):
            findings.touch("read", target, scope)
            self.stdin = self._contents(target)
        if ">" in operator:
            file = target.with_text("./-") if target.text == "-" else target
            findings.touch("write", file, scope, tags=["keeps-content"] * (">>" in operator))
            if redirect.descriptor in ("", "1"):
                self._outputs.append((target, ">>" in operator))
