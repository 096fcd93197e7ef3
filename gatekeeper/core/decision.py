"""The answer to one event. A host's reply, the audit log and a dry run all render this."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gatekeeper.core.acts import Act
from gatekeeper.core.model import Rule
from gatekeeper.core.state import Changes
from gatekeeper.core.verdicts import Finding, Verdict, precedence, strictest


@dataclass
class Details:
    """What the audit log says beside the verdict, as docs/storage.md lists it.

    Only `fields` holds values of a call, and only those that a contract's `audit` names.
    """

    call: str | None = None  # where the event itself does not name one
    tool: str | None = None
    request: int | None = None
    purposes: list[str] = field(default_factory=list)
    confirmed: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)
    fits: bool | None = None
    fitting: list[str] = field(default_factory=list)
    counters: dict[str, list[int]] = field(default_factory=dict)
    state: str | None = None
    withheld: int | None = None
    kept: int | None = None
    masked: int | None = None
    action: str | None = None
    fallback: str | None = None
    rewritten: bool | None = None
    repeated: bool | None = None
    approved: bool | None = None
    unconfirmed: bool | None = None
    spared: str | None = None
    copy: str | None = None
    error: str | None = None
    held: list[str] = field(default_factory=list)
    holdable: list[dict[str, Any]] = field(default_factory=list)
    closed: list[str] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)


class Kept(NamedTuple):
    """The copy of what a call would destroy. A dry run only plans it, so it has no id."""

    paths: tuple[str, ...] = ()
    not_kept: tuple[Act, ...] = ()  # on files that nothing could bring back
    id: str | None = None
    notice: str = ""


@dataclass
class Decision:
    findings: list[Finding] = field(default_factory=list)
    acts: tuple[Act, ...] = ()
    matched: set[tuple[str, str]] = field(default_factory=set)  # each rule's layer and id
    args: Mapping[str, Any] | None = None  # what the tool must receive, if that differs
    result: list[str] | None = None  # the texts that the model must get in place of the result
    masked: Any = None  # else the result in its own shape, if secrets in it have been masked
    context: list[str] = field(default_factory=list)  # told to the model beside the rest
    notices: list[str] = field(default_factory=list)  # shown to the user
    last_line: str = ""  # of a question
    actions: list[Rule] = field(default_factory=list)  # the rules that offer the call to an action
    awaits_end: bool = False  # the gate must hear how this call ends
    checks_result: bool = False  # its result must not reach the model unless the gate has seen it
    kept: Kept | None = None
    details: Details = field(default_factory=Details)
    changes: Changes = field(default_factory=Changes)

    @property
    def deciding(self) -> Finding:
        return strictest([finding for finding in self.findings if not finding.monitored])

    @property
    def verdict(self) -> Verdict:
        return self.deciding.verdict

    @property
    def code(self) -> str | None:
        return self.deciding.code

    @property
    def message(self) -> str:
        deciding, *others = self.told
        also = " ".join(f"Also [{each.code}]: {each.text}" for each in others)
        return "\n".join(filter(None, [deciding.message, also, self.last_line]))

    @property
    def advice(self) -> str:
        """For the model, beside a question. The question itself is written to the person."""
        said = " ".join(dict.fromkeys(each.advice for each in self.told if each.advice))
        return said and f"gatekeeper put this call to the user. If it did not run: {said}"

    @property
    def questions(self) -> list[Finding]:
        return [e for e in self.findings if e.verdict is Verdict.ASK and not e.monitored]

    @property
    def told(self) -> list[Finding]:
        """What the message says. One approval answers every `ask`, so each must be shown."""
        if (deciding := self.deciding).verdict is not Verdict.ASK:
            return [deciding]
        first = {deciding.code: deciding}
        for each in sorted(self.questions, key=precedence):
            first.setdefault(each.code, each)
        return list(first.values())

    @property
    def would_be(self) -> Finding:
        """The deciding finding if no layer were in monitor mode."""
        return strictest(self.findings)

    @property
    def remarks(self) -> list[str]:
        """After a call: each thing that the gate has to say of how it ended."""
        said = (each.message for each in self.findings if each.verdict and not each.monitored)
        return list(dict.fromkeys(said))
