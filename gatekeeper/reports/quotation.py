"""Quotes a past call for a person. A transcript holds it raw, so its secrets are masked here."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from gatekeeper.core.events import CallEvent
from gatekeeper.core.patterns import RunawayPattern
from gatekeeper.core.secrets.finder import SecretFinder
from gatekeeper.core.secrets.outflow import Argument, arguments_of
from gatekeeper.facts.secret_formats import vendor_formats
from gatekeeper.host import load_host
from gatekeeper.secret_guard import QuoteMasking
from gatekeeper.workspace import Workspace

_LEFT_OUT = "…"
_FAULTS = (RecursionError, RunawayPattern)


class Quotation:
    """What is a secret in any of the `workspaces` is masked. `state` caches the vendors' rules."""

    def __init__(
        self, event: CallEvent, workspaces: Iterable[Workspace], state: Path | None = None
    ) -> None:
        self.tool = event.call.tool
        finders = [
            SecretFinder(
                each.secrets.current([f"{event.cwd or each.folders.start}/.env"]),
                partial(vendor_formats, state=state),
                each.secrets.settings.patterns,
            )
            for each in workspaces
        ]
        self._maskings: list[QuoteMasking] | None = None
        with suppress(*_FAULTS):
            # A value may be a secret only by its argument's name, as a variable's is.
            texts = arguments_of(dict(event.call.args))
            named = [Argument(key, f"{key.upper()}={text}") for key, text in texts]
            self._maskings = [QuoteMasking(finder, named) for finder in finders]
        self.args = self.masked(dict(event.call.args))

    def masked(self, value: Any) -> Any:
        """Anything that may quote the call, such as a finding's text. If that fails, `…`."""
        if self._maskings is None:
            return _LEFT_OUT
        try:
            for masking in self._maskings:
                value = masking.json(value)
        except _FAULTS:
            return _LEFT_OUT
        return value

    def gist(self, most: int) -> str:
        """The argument by which a person would know the call."""
        if self.args == _LEFT_OUT:
            return _LEFT_OUT
        own, args = load_host().tools().get(self.tool), self.args
        globs = own and own.builtin and own.builtin.globs
        names = (*own.shell, *own.urls, globs, *own.paths) if own else ()
        text = next((args[e] for e in names if e and isinstance(args.get(e), str)), None)
        return (text or json.dumps(args, ensure_ascii=False))[:most]
