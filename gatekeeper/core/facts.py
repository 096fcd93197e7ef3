"""What a decision knows of the world. It is gathered beforehand, so a test can simply state it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gatekeeper.core.acts import Act
from gatekeeper.core.decision import Kept
from gatekeeper.core.model import Caller, Layer
from gatekeeper.core.results.check import ScreenedResult
from gatekeeper.core.verdicts import Finding


class Rewrite(NamedTuple):
    args: dict[str, Any] | None  # None: judge the call as it came
    findings: list[Finding]
    context: list[str]


@dataclass(frozen=True)
class Facts:
    time: float = 0.0  # by the wall clock
    caller: Caller = Caller()  # noqa: RUF009 (immutable)
    client: int | None = None  # the process that makes the calls
    named_purpose: str | None = None  # GATEKEEPER_PURPOSE
    missed_prompt: bool = False  # the gate was out of order when the last prompt came
    spellings: Mapping[str, str] = field(default_factory=dict)  # folders, as a prompt writes them

    # Of a call that is proposed:
    acts: Mapping[Layer, list[Act]] = field(default_factory=dict)
    new_files: frozenset[str] = frozenset()  # that it writes, and that are not there yet
    repositories: frozenset[str] = frozenset()  # other than the project's, in which it writes
    rewrite: Rewrite | None = None  # what rules have done to its arguments
    kept: Kept | None = None
    written_mask: str | None = None  # one that it would put in place of a secret
    reads_exempt_files: bool = False  # and does nothing else

    # Of a call that has ended:
    was_checked: bool = False  # its tool's results were checked when the policies last loaded
    screened: ScreenedResult | None = None
