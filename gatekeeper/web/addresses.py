"""The address guard: which IP addresses belong to the public internet."""

from __future__ import annotations

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Not public, though `is_global` says so in some or all versions of Python.
_SPECIAL = tuple(
    ip_network(block)
    for block in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16")
)
_LOCAL_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")
_NAME = re.compile(r"[a-z0-9_.-]+")
_NUMBER = re.compile(r"\d+|0x[0-9a-f]*")


def is_plain_host(host: str) -> bool:
    """Whether a normalised host has its one usual spelling, which is the one that rules name.

    A resolver reads `0x7f.1` and `2130706433` as `127.0.0.1`, but no rule for that would match.
    """
    if ":" not in host and not _NUMBER.fullmatch(host.rpartition(".")[2]):
        return bool(_NAME.fullmatch(host))
    try:
        return str(ip_address(host)) == host
    except ValueError:
        return False


def classify(address: str) -> str:
    """`public`, or the kind of address that it is instead."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and ip.ipv4_mapped:
        return "ipv4-mapped"
    if ip in _NAT64:  # on an IPv6-only network, every IPv4 site has such an address
        return classify(str(IPv4Address(ip.packed[-4:])))
    kinds = (
        ("loopback", ip.is_loopback),
        ("link-local", ip.is_link_local),
        ("multicast", ip.is_multicast),
        ("private", not ip.is_global),
        ("reserved", ip.version == 6 and ip not in _GLOBAL_UNICAST),
        ("reserved", any(ip in block for block in _SPECIAL)),
    )
    return next((kind for kind, holds in kinds if holds), "public")


def is_local_name(host: str) -> bool:
    """Whether a name can only mean something on the local network."""
    return "." not in host or host.endswith(_LOCAL_SUFFIXES)


def resolve(host: str) -> list[str]:
    """The host's addresses in order of preference; none if it has none."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        return []
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))
