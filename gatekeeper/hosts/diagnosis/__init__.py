"""The checks of `doctor` that are the same for every host. Each host's folder has `diagnose`."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.hosts.diagnosis import hooks, machine, probe
from gatekeeper.hosts.diagnosis.findings import ERROR, Diagnosis
from gatekeeper.hosts.registrations import Registration


def check_gate(installed: list[Registration]) -> Iterator[Diagnosis]:
    """All that lies behind these hooks, and one call through each."""
    current = [each for each in installed if not each.is_old]
    faults = [*machine.check_state()]
    for registration in current:
        faults += hooks.check_client(registration)
    faults += machine.check_policies([each.policy for each in installed] or [None])
    yield from dict.fromkeys(faults)
    is_explained = any(each.level == ERROR for each in faults)
    for registration in current:
        yield probe.send_call(registration, is_explained=is_explained)
