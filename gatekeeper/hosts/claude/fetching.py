"""WebFetch, and the terms on which the gate may fetch a page in its place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from gatekeeper.actions import WebTool
from gatekeeper.core.hosts import normalise_host

TOOL = "WebFetch"
PAGES = ".claude/web-fetch"  # in the home folder, wherever the settings are
_RULE = re.compile(r"\s*([^(\s]+)\s*(?:\((.*)\))?\s*", re.DOTALL)
_DOMAIN = re.compile(r"domain:\s*([^\s/:]+|\[[0-9A-Fa-f:.]+\])")


def web_tool(home: str, rules: Mapping[str, Iterable[str]]) -> WebTool:
    """`rules` are the settings' `ask` and `deny`.

    Its `allow` rules and bypass mode permit nothing, since a deny rule on its command line, or
    another hook, outranks them and cannot be seen.
    """
    denied, asked = (_host_patterns(rules.get(kind, ())) for kind in ("deny", "ask"))

    def ruling(host: str) -> str | None:
        if any(each and _fits(host, each) for each in denied):
            return "deny"
        is_asked = any(each and _fits(host, each) for each in asked)
        return "ask" if is_asked or None in (*denied, *asked) else None

    return WebTool(
        TOOL,
        f"{home}/{PAGES}",
        ruling,
        own_hosts=("claude.ai", "*.claude.ai"),
        reserved_names=("CLAUDE", "CLAUDE.LOCAL", "AGENTS", "SKILL"),
    )


def _host_patterns(rules: Iterable[str]) -> list[str | None]:
    """The host pattern of each rule about WebFetch; None for a form that is not known here."""
    patterns: list[str | None] = []
    for rule in rules:
        parsed = _RULE.fullmatch(rule)
        if not parsed or not fnmatchcase(TOOL, parsed[1]):
            continue
        specifier = (parsed[2] or "").strip()
        if specifier in ("", "*"):
            patterns.append("*")
        else:
            domain = _DOMAIN.fullmatch(specifier)
            patterns.append(normalise_host(domain[1]) if domain else None)
    return patterns


def _fits(host: str, pattern: str) -> bool:
    """A leading `*.` stands for any subdomains; any other `*` stays within one label."""
    if pattern == "*":
        return True
    labels, wanted = host.split("."), pattern.split(".")
    if wanted[0] == "*" and len(labels) > len(wanted):
        labels = labels[-len(wanted) :]
    return len(labels) == len(wanted) and all(map(fnmatchcase, labels, wanted))
