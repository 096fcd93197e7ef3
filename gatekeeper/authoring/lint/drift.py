"""How the tools that a server lists differ from the contracts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gatekeeper.authoring.drafts import has_contract, under_main_name
from gatekeeper.authoring.lint.subject import Subject
from gatekeeper.authoring.listed_schemas import converted, digest
from gatekeeper.core.model import Contract, names_tool
from gatekeeper.policy.problems import Position, Problem, nearest, warning
from gatekeeper.policy.values import LISTED
from gatekeeper.servers.configured import Listing, Tool


def drift(subjects: Sequence[Subject], listing: Listing) -> Iterator[Problem]:
    """A tool counts as declared if any layer declares it."""
    server = listing.server
    anchor = Position(server.file)
    for subject in subjects:
        known = under_main_name(subject.policy, listing)
        listed = {tool.name: tool for tool in known.tools}
        for name, item in subject.named("tools").items():
            if not name.startswith(known.server.prefix):
                continue
            anchor = item.at if anchor.file == server.file else anchor
            if not any(names_tool((name,), tool) for tool in listed):
                text = f"the server `{server.name}` no longer lists {name}"
                hint = f"remove the contract, or rename it; {nearest(name, listed)}"
                yield warning("tool_gone", item.at, text, hint)
            elif name in listed:
                yield from _changed(subject.policy.contracts[name], listed[name], item.at)
    for name in (tool.name for tool in listing.tools):
        if not any(has_contract(each.policy, name) or each.is_unsure(name) for each in subjects):
            text = f"the server `{server.name}` lists {name}, which has no contract of its own"
            hint = f"draft one with `gatekeeper init --from-mcp --server {server.name}`"
            yield warning("tool_appeared", anchor, text, hint)


def _changed(contract: Contract, tool: Tool, at: Position) -> Iterator[Problem]:
    """An admin may narrow a drafted schema, so its digest decides whether the server's changed."""
    if contract.arguments is None:
        return
    own, now = contract.arguments.source, digest(tool.schema)
    changes = list(_differences(own, converted(tool.schema)))
    if own[LISTED] != now if LISTED in own else changes:
        text = f"the arguments of {tool.name} have changed"
        hint = f'bring `arguments` up to date, and write `{LISTED}: "{now}"` in it'
        yield warning("tool_changed", at, ": ".join([text, "; ".join(changes)]).rstrip(": "), hint)


def _differences(own: Mapping[str, Any], theirs: Mapping[str, Any]) -> Iterator[str]:
    old, new = own.get("properties", {}), theirs.get("properties", {})
    yield from (f"`{name}` is new" for name in new if name not in old)
    yield from (f"`{name}` is gone" for name in old if name not in new)
    required = set(theirs.get("required", ())) - set(own.get("required", ()))
    yield from (f"`{name}` is required" for name in sorted(required))
    for name in filter(new.__contains__, old):
        if isinstance(old[name], dict) and isinstance(new[name], dict):
            was, now = old[name].get("type"), new[name].get("type")
            if was and now and was != now and (was, now) != ("integer", "number"):
                yield f"`{name}` is of type {now}"
