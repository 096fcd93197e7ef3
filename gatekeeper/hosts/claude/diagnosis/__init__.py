"""Finds out why the gate does not guard this folder as it should. It repairs nothing."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.hosts.claude.diagnosis import hooks, machine, probe, servers
from gatekeeper.hosts.claude.diagnosis.findings import ERROR, Finding
from gatekeeper.hosts.claude.registrations import read_registrations


def diagnose() -> Iterator[Finding]:
    files = read_registrations()
    installed = [each for each in files if each.handlers]
    current = [each for each in installed if not each.is_old]
    yield from hooks.check_settings(files)
    yield machine.check_claude()
    faults = [*machine.check_state()]
    for registration in current:
        faults += hooks.check_client(registration)
    faults += machine.check_policies([each.policy for each in installed] or [None])
    yield from dict.fromkeys(faults)
    is_explained = any(each.level == ERROR for each in faults)
    for registration in current:
        yield probe.send_call(registration, is_explained=is_explained)
    yield from servers.check_servers([each.policy for each in installed] or [None])
    yield machine.check_chromium()
