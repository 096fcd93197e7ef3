"""What SQL and command lines do to a declared target, in the effects that contracts use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from gatekeeper.core.acts import INDIRECT, LOCAL, RESTATED, UNRESOLVED, WEB, Act

SQL_EFFECTS = ("read", "write", "delete", "destroy", "unknown")
_LOSSES = ("write", "delete", "destroy")
_ON_A_TARGET = {
    "fetch": ("read",),
    "send": ("write",),
    "destroy": _LOSSES,
    "execute": (*_LOSSES, "execute"),
    "unknown": (*_LOSSES, "unknown"),
}
_DATA_LEAVES = frozenset({"local-data", "publish"})


class Route(NamedTuple):
    """A program, or one of its subcommands, and the target that it reaches."""

    words: tuple[str, ...]  # each a name or a glob
    target: str
    is_described: bool  # by the policy, so every effect that it lists is meant for the target

    def leads(self, act: Act) -> bool:
        words = (*act.command, *act.operands) if act.command else ()
        return len(words) >= len(self.words) and all(map(fnmatchcase, words, self.words))


def on_target(act: Act, target: str | None) -> Iterator[Act]:
    """A loss is a change too, and what the gate cannot see into may be any change."""
    effects: tuple[str | None, ...] = _ON_A_TARGET.get(str(act.effect), (act.effect,))
    if act.effect == "write" and "database" in act.tags and act.note.startswith("DELETE"):
        effects = ("write", "delete")
    elif act.effect == "send" and act.tags & _DATA_LEAVES:
        effects = ("write", "send")
    doubt = {UNRESOLVED} if act.effect in ("execute", "unknown") else set()
    for effect in effects:
        tags = act.tags if effect == act.effect else act.tags | doubt
        yield act._replace(effect=effect, target=target, tags=tags)


def with_routes(acts: list[Act], routes: Sequence[Route]) -> list[Act]:
    """A command line's acts, and those that they come to on declared targets.

    `routes` are longest first. The line's own acts stay, so no rule stops seeing them.
    """
    taken = {act: next((each for each in routes if each.leads(act)), None) for act in acts}
    contacting = {_invocation(act) for act in acts if act.target == WEB}
    own, indirect = [], []
    for act, route in taken.items():
        if route is None or route.target in (LOCAL, WEB):
            own.append(act)
        elif act.path or _is_local(act, route, contacting):
            own.append(act)
            indirect.append(_reading(act, route))
        else:
            own.append(act._replace(tags=act.tags | {RESTATED}))
            indirect += on_target(act._replace(tags=act.tags | {INDIRECT}), route.target)
    return [*own, *dict.fromkeys(indirect)] if indirect else acts


def _invocation(act: Act) -> tuple[tuple[str, ...], ...]:
    return act.command, act.operands


def _is_local(act: Act, route: Route, contacting: set[tuple[tuple[str, ...], ...]]) -> bool:
    """Whether it is what a client does on this machine, as `gh pr checkout` writes files."""
    is_plain = act.target == LOCAL and "database" not in act.tags and act.effect == "write"
    return is_plain and not route.is_described and _invocation(act) in contacting


def _reading(act: Act, route: Route) -> Act:
    """Whatever else it does, the program looks at its target."""
    reading = Act("read", route.target, tags=frozenset({INDIRECT}))
    return reading._replace(command=act.command, operands=act.operands, flags=act.flags)
