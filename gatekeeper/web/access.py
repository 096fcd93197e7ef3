"""Which addresses the action may request: those that `hosts` or the client has let through."""

from __future__ import annotations

from gatekeeper.actions import ActionCall
from gatekeeper.core.hosts import host_matches, normalise_host, url_host
from gatekeeper.web.addresses import is_plain_host
from gatekeeper.web.types import Clearance


class Access:
    """Judges each request made on behalf of one call."""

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
        objection, ruling = self._call.objection(url), self._call.web.ruling(host)
        if "deny" in (objection, ruling):
            return "host_denied"
        if is_page and host_matches(host, self._call.web.own_hosts):
            return "builtin_only"
        if self._is_approved(host, objection):
            return None
        if objection or ruling or not self._is_permitted(host):
            return "host_not_permitted"
        return None

    def _is_approved(self, host: str, objection: str | None) -> bool:
        """Whether the prompt that let the standard tool run also answers for this request."""
        if not (self._call.ran and self.is_same_site(host)):
            return False
        if objection and not self._call.objection(self._url):
            return False
        return host == self._host or not self._call.web.ruling(host)

    def _is_named(self, host: str) -> bool:
        return "*" not in host and host in self._hosts

    def _is_permitted(self, host: str) -> bool:
        return host_matches(host, self._hosts) or self._call.fetched(host)
