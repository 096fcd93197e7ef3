"""Finds out why the gate does not guard Codex in this folder as it should."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.hosts.codex import installation
from gatekeeper.hosts.codex.installation import PIN, REQUIREMENTS, REVIEW, CodexInstallation
from gatekeeper.hosts.diagnosis import check_gate, hooks
from gatekeeper.hosts.diagnosis.findings import ERROR, WARNING, Diagnosis
from gatekeeper.hosts.installation import Installation
from gatekeeper.hosts.reading import value_at
from gatekeeper.hosts.registrations import read_registrations

_UNREVIEWED = {
    "new": (ERROR, "await review, and until then Codex skips them"),
    "off": (ERROR, "have been switched off in Codex"),
    # Only a warning, since a later Codex may compute its digest of a hook in another way.
    "changed": (WARNING, "seem to have changed since their review, and then Codex skips them"),
}


def diagnose() -> Iterator[Diagnosis]:
    files = read_registrations(CodexInstallation)
    yield from hooks.unreadable(files)
    if not (installed := [each for each in files if each.handlers]):
        yield hooks.missing("codex")
    switches = [(each, _switched_off(each.installation)) for each in installed]
    yield from hooks.check_installed(switches)
    for own in (each.installation for each, switch in switches if not switch):
        yield from _check_review(CodexInstallation(own.scope, own.path))
    yield from check_gate(installed)


def _check_review(own: CodexInstallation) -> Iterator[Diagnosis]:
    if own.scope == "managed":
        if not installation.are_hooks_pinned():
            text = f"A user can switch off the hooks in {own.path}."
            yield Diagnosis(WARNING, "hooks_unpinned", text, PIN)
        return
    reviews = own.reviews()
    for state, (level, fault) in _UNREVIEWED.items():
        if events := [event for event, each in reviews.items() if each == state]:
            which = f" for {', '.join(events)}" * (len(events) < len(reviews))
            text = f"The hooks{which} in {own.path} {fault}."
            yield Diagnosis(level, "hooks_unreviewed", text, REVIEW)


def _switched_off(own: Installation) -> hooks.Switch | None:
    effect, root = f"so the hooks in {own.path} do not run.", own.of("project").root
    trust = value_at(installation.users_config(), "projects", str(root), "trust_level")
    configs = [f"{root}/.codex/config.toml"] * (trust == "trusted")
    for file in (REQUIREMENTS, *configs, installation.users_config_file()):
        if (is_on := value_at(installation.read_toml(file), "features", "hooks")) is False:
            return f"{file} sets `features.hooks = false`, {effect}", "Remove that key."
        if is_on:
            break
    is_exclusive = installation.read_toml(REQUIREMENTS).get("allow_managed_hooks_only")
    if own.scope != "managed" and is_exclusive:
        repair = "Have an admin run `sudo gatekeeper install --host codex --scope managed`."
        return f"{REQUIREMENTS} sets allow_managed_hooks_only, {effect}", repair
    if own.scope == "project" and trust != "trusted":
        return f"Codex does not trust {root}, {effect}", "Start `codex` there, and trust it."
    return None
