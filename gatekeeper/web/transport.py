"""An httpx transport that connects only to addresses which the guard has passed."""

from __future__ import annotations

import ssl
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from ipaddress import ip_address, ip_network

import httpx

from gatekeeper.core.hosts import normalise_host
from gatekeeper.web.addresses import classify, is_local_name
from gatekeeper.web.types import GiveUp

Resolver = Callable[[str], list[str]]

MAY_BE_PRIVATE = "gatekeeper.may_be_private"  # a request extension
IS_PRIVATE = "gatekeeper.is_private"  # a response extension


class GuardedTransport(httpx.BaseTransport):
    """Resolves each host once, classifies its addresses, and dials those very addresses."""

    def __init__(self, env: Mapping[str, str], resolve: Resolver) -> None:
        self._env = env
        self._resolve = resolve
        self._pools: dict[tuple[str, str, str | None], httpx.HTTPTransport] = {}
        self._lock = threading.Lock()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        name = request.url.raw_host.decode("ascii")
        addresses = self._resolve(name)
        kind = _private_kind(normalise_host(name), addresses)
        if kind and not request.extensions.get(MAY_BE_PRIVATE):
            raise GiveUp("private_address", f"{normalise_host(name)}: {kind}")
        response = self._dial(request, name, addresses)
        response.extensions[IS_PRIVATE] = kind is not None
        return response

    def _dial(self, request: httpx.Request, name: str, addresses: list[str]) -> httpx.Response:
        proxy = self._proxy_for(request.url)
        pool = self._pool(request.url.scheme, name, proxy)
        if proxy:  # a proxy's own rules go by name, and often only it can resolve one
            return pool.handle_request(request)
        failure: httpx.TransportError = httpx.ConnectError(f"no address for {name}")
        for address in addresses:
            try:
                return pool.handle_request(_pinned(request, name, address))
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failure = error
        raise failure

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def _pool(self, scheme: str, name: str, proxy: str | None) -> httpx.HTTPTransport:
        """One pool a name: a connection verified for one must not serve another at its address."""
        with self._lock:
            if (scheme, name, proxy) not in self._pools:
                # Loading certificates is slow; a context without them trusts nobody.
                nobody = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                trust = trust_for(self._env) if scheme == "https" else nobody
                self._pools[scheme, name, proxy] = httpx.HTTPTransport(
                    verify=trust, proxy=self._proxy(proxy) if proxy else None, trust_env=False
                )
            return self._pools[scheme, name, proxy]

    def _proxy(self, url: str) -> httpx.Proxy:
        trust = trust_for(self._env) if url.startswith("https:") else None
        return httpx.Proxy(url, ssl_context=trust)

    def _proxy_for(self, url: httpx.URL) -> str | None:
        proxy = self._setting(f"{url.scheme}_proxy") or self._setting("all_proxy")
        if not proxy or is_exempt(url, self._setting("no_proxy")):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    def _setting(self, name: str) -> str:
        return self._env.get(name) or self._env.get(name.upper()) or ""


def trust_for(env: Mapping[str, str]) -> ssl.SSLContext:
    """The authorities that the settings name, else the usual ones; plus Node's extras."""
    bundle = env.get("SSL_CERT_FILE") or env.get("REQUESTS_CA_BUNDLE") or env.get("CURL_CA_BUNDLE")
    return _trust(bundle or None, env.get("SSL_CERT_DIR") or None, env.get("NODE_EXTRA_CA_CERTS"))


@cache
def _trust(bundle: str | None, folder: str | None, extra: str | None) -> ssl.SSLContext:
    if bundle or folder:
        context = ssl.create_default_context(cafile=bundle, capath=folder)
    else:
        context = httpx.create_ssl_context(trust_env=False)
        context.load_default_certs()
    if extra:
        context.load_verify_locations(extra)
    return context


def is_exempt(url: httpx.URL, no_proxy: str) -> bool:
    """Whether `NO_PROXY` covers a URL: by `*`, a name and those below it, an address or a block."""
    host = normalise_host(url.raw_host.decode("ascii"))
    port = url.port or (443 if url.scheme == "https" else 80)
    for entry in no_proxy.lower().replace(",", " ").split():
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry.strip("[]"), strict=False):
                return True
        name = normalise_host(entry.removesuffix(f":{port}").lstrip("*."))
        if entry == "*" or (name and f".{host}".endswith(f".{name}")):
            return True
    return False


def _private_kind(host: str, addresses: list[str]) -> str | None:
    """Why a host is not on the public internet, if it is not."""
    if not addresses and is_local_name(host):
        return "a local name"
    return next((kind for kind in map(classify, addresses) if kind != "public"), None)


def _pinned(request: httpx.Request, name: str, address: str) -> httpx.Request:
    """The request sent to `address`, with the name kept for `Host` and for the certificate."""
    return httpx.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        stream=request.stream,
        extensions={**request.extensions, "sni_hostname": name.rstrip(".")},
    )
