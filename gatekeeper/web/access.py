"""Which addresses the action may request: those that `hosts` or the client has let through.

Claude Code's `allow` rules and bypass mode permit nothing here, since a deny rule on its command
line, or another hook, outranks them and cannot be seen.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from gatekeeper.actions import ActionCall
from gatekeeper.core.hosts import host_matches, normalise_host, url_host
from gatekeeper.web.addresses import is_plain_host
from gatekeeper.web.types import Clearance

# The standard tool opens these with the user's Claude login, which the gate does not have.
BUILTIN_ONLY = ("claude.ai", "*.claude.ai")

_RULE = re.compile(r"\s*([^(\s]+)\s*(?:\((.*)\))?\s*", re.DOTALL)
_DOMAIN = re.compile(r"domain:\s*([^\s/:]+|\[[0-9A-Fa-f:.]+\])")


class Access:
    """Judges each request made on behalf of one WebFetch call."""

    def __init__(self, call: ActionCall, url: str) -> None:
        self._call = call
        self._url = url
        self._host = url_host(url) or ""
        self._hosts = [normalise_host(host) for host in call.options.get("hosts", ())]

    def __call__(self, url: str, is_page: bool) -> Clearance:
        host = url_host(url)
        if not host or not is_plain_host(host):
            return Clearance("bad_url")
        return Clearance(self._refusal(url, host, is_page), named=self._is_named(host))

    def is_listed(self) -> bool:
        """Whether `hosts` covers the call's own host."""
        return host_matches(self._host, self._hosts)

    def is_same_site(self, host: str) -> bool:
        """Whether the standard tool would follow a redirect to `host` without asking again."""
        return host.removeprefix("www.") == self._host.removeprefix("www.")

    def _refusal(self, url: str, host: str, is_page: bool) -> str | None:
        objection = self._call.objection(url)
        if objection == "deny" or self._covered("deny", host):
            return "host_denied"
        if is_page and host_matches(host, BUILTIN_ONLY):
            return "builtin_only"
        if self._is_approved(host, objection):
            return None
        if objection or self._must_ask(host) or not self._is_permitted(host):
            return "host_not_permitted"
        return None

    def _is_approved(self, host: str, objection: str | None) -> bool:
        """Whether the prompt that let the standard tool run also answers for this request."""
        if not (self._call.ran and self.is_same_site(host)):
            return False
        if objection and not self._call.objection(self._url):
            return False
        return host == self._host or not self._must_ask(host)

    def _is_named(self, host: str) -> bool:
        return "*" not in host and host in self._hosts

    def _is_permitted(self, host: str) -> bool:
        return host_matches(host, self._hosts) or self._call.fetched(host)

    def _must_ask(self, host: str) -> bool:
        """An ask rule covers the host, or a restricting rule is one that only Claude Code reads."""
        restricting = [*self._patterns("ask"), *self._patterns("deny")]
        return None in restricting or self._covered("ask", host)

    def _covered(self, kind: str, host: str) -> bool:
        return any(pattern and _fits(host, pattern) for pattern in self._patterns(kind))

    def _patterns(self, kind: str) -> list[str | None]:
        return host_patterns(self._call.permission_rules.get(kind, ()))


def host_patterns(rules: Iterable[str]) -> list[str | None]:
    """The host pattern of each rule about WebFetch; None for a form that is not known here."""
    patterns: list[str | None] = []
    for rule in rules:
        parsed = _RULE.fullmatch(rule)
        if not parsed or not fnmatchcase("WebFetch", parsed[1]):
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
