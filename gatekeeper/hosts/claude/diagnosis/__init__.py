"""Finds out why the gate does not guard this folder as it should. It repairs nothing."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.hosts.claude.diagnosis import hooks, servers, version
from gatekeeper.hosts.claude.installation import ClaudeInstallation
from gatekeeper.hosts.diagnosis import check_gate, machine
from gatekeeper.hosts.diagnosis.findings import Diagnosis
from gatekeeper.hosts.registrations import read_registrations


def diagnose() -> Iterator[Diagnosis]:
    files = read_registrations(ClaudeInstallation)
    installed = [each for each in files if each.handlers]
    yield from hooks.check_settings(files)
    yield version.check_claude()
    yield from check_gate(installed)
    yield from servers.check_servers([each.policy for each in installed] or [None])
    yield machine.check_chromium()
