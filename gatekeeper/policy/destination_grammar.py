"""The keys of the destination check."""

from __future__ import annotations

from gatekeeper.core.destinations.values import EMAIL, FINDABLE, HOST, KINDS, URL
from gatekeeper.core.model import SOURCES
from gatekeeper.policy.shapes import (
    Choice,
    Either,
    Entry,
    Key,
    ListOf,
    MapOf,
    Name,
    Object,
    Report,
    Text,
)
from gatekeeper.policy.values import FIELD, MATCH, Fault, host_fault

_KIND = Choice(KINDS, "kind")
_HOLDER_KEYS = {
    "kind": Key(_KIND, "What the whole value is. Each element of a list is one."),
    "inside": Key(
        ListOf(Choice(FINDABLE, "kind to find in text"), filled=True),
        "For running text, in place of `kind`: the kinds to find in it.",
    ),
}


def _known_fault(entry: str) -> Fault:
    if "*" not in entry:
        return None
    domain = entry.removeprefix("*@")
    if domain == "*" or "@" in domain or host_fault(domain) or not entry.startswith("*"):
        return (
            f"`{entry}` is no pattern of destinations",
            "write `*@example.com` or `*.example.com`",
        )
    return None


def _check_holder(holder: Entry, report: Report) -> None:
    if ("kind" in holder) == ("inside" in holder):
        report.error(holder.at, "this needs one of `kind` and `inside`", "give exactly one")


def _check_destination(entry: Entry, report: Report) -> None:
    _check_holder(entry, report)
    kinds = {entry.get("kind"), *entry.get("inside", ())}
    if "of" in entry and entry.get("kind") != "id":
        report.error(entry.where("of"), "`of` goes only with an id", "write `kind: id`")
    for each in entry.get("known", ()):
        needed = [EMAIL] if each.startswith("*@") else [HOST, URL]
        if each.startswith("*") and kinds.isdisjoint(needed):
            text = f"`{each}` can match only the kind {' or '.join(needed)}"
            report.error(entry.where("known"), text, "list the values themselves")


DESTINATIONS = MapOf(
    Either(
        _KIND,
        Object(
            _HOLDER_KEYS
            | {
                "known": Key(
                    ListOf(Text(_known_fault)),
                    "Values that are always in order; also `*@example.com` and `*.example.com`.",
                ),
                "from": Key(
                    ListOf(Choice(SOURCES, "source"), filled=True),
                    "The sources that put a value in order. Default: all three.",
                ),
                "of": Key(Name("target"), "The target whose id it is. Default: the tool's own."),
                "otherwise": Key(Choice(("ask", "deny")), "The verdict on any other value."),
            },
            _check_destination,
        ),
    ),
    FIELD,
)

VOUCHED = MapOf(Either(_KIND, Object(_HOLDER_KEYS, _check_holder)), FIELD)

TRUSTS = ListOf(
    Object(
        {
            "tool": Key(
                ListOf(Name("declared tool"), filled=True),
                "The tools whose results are trusted; globs work.",
                required=True,
            ),
            "kinds": Key(
                ListOf(_KIND, filled=True), "The kinds of value taken from them.", required=True
            ),
            "named": Key(ListOf(Text()), "Only if a prompt gave these arguments, such as a path."),
            "arguments": Key(MATCH, "Only if the call's arguments match."),
        }
    )
)
