"""What of a policy a host cannot enforce. Each host's folder lists its limits in limits.yaml.

A limit has a `text` and a `hint`. With no `section` it holds for every policy. Otherwise it is
reported for each definition in that section of a policy that meets the rest:
  has     keys of the definition, each with its value, or with null for any value
  tools   the definition names one of these tools: as a contract, or in a rule's `when`
  unless  and does not name all of these
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gatekeeper.authoring.lint.subject import Subject
from gatekeeper.policy.document import parse
from gatekeeper.policy.problems import Problem, warning

_HOSTS = Path(__file__).parents[2] / "hosts"
_FILE = "limits.yaml"


@dataclass(frozen=True)
class HostLimit:
    text: str
    hint: str
    section: str = ""
    has: Mapping[str, Any] = field(default_factory=dict)
    tools: Sequence[str] = ()
    unless: Sequence[str] = ()

    def concerns(self, definition: Any, named: set[str]) -> bool:
        written = definition if isinstance(definition, Mapping) else {}
        return (
            all(key in written and each in (None, written[key]) for key, each in self.has.items())
            and not (self.tools and named.isdisjoint(self.tools))
            and not (self.unless and named.issuperset(self.unless))
        )


def hosts() -> list[str]:
    return sorted(path.parent.name for path in _HOSTS.glob(f"*/{_FILE}"))


def read_limits(host: str) -> list[HostLimit]:
    file = _HOSTS / host / _FILE
    return [HostLimit(**each) for each in parse(file.read_bytes(), str(file), []).plain()["limits"]]


def lint(subject: Subject, limits: Sequence[HostLimit]) -> Iterator[Problem]:
    rules = {r.id: {tool for each in r.when for tool in each.tools} for r in subject.policy.rules}
    for limit in limits:
        for name, item in subject.named(limit.section).items():
            named = rules.get(name, set()) if limit.section == "rules" else {name}
            if limit.concerns(item.value, named):
                yield warning("host_limit", item.at, f"`{name}`: {limit.text}", limit.hint)
