"""A layer as the lints see it: without its faulty definitions, so that the rest can be checked."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from gatekeeper.authoring.testing import PolicyTester
from gatekeeper.core.model import USER, Layer, names_tool
from gatekeeper.policy.build import build_policy
from gatekeeper.policy.layers import Loaded
from gatekeeper.policy.problems import Position
from gatekeeper.policy.shapes import Report
from gatekeeper.policy.sources import Item, is_own


class Subject:
    def __init__(
        self,
        loaded: Loaded,
        home: str,
        *,
        allows_are_managed: bool = False,
        beside: Sequence[Loaded] = (),
    ) -> None:
        others = (each for each in beside if each.source.role != loaded.source.role)
        self.others = [layer for each in others for layer in each.layers if not layer.monitor]
        self.loaded, self.home, self.allows_are_managed = loaded, home, allows_are_managed
        self.faulty = _faulty(loaded)
        items = {key: each for key, each in loaded.draft.items.items() if key not in self.faulty}
        self.draft = replace(
            loaded.draft, items=items, report=Report([], loaded.draft.report.references)
        )
        self.policy = build_policy(self.draft, home)
        self.layer = Layer(USER, loaded.source.path, self.policy)

    @cached_property
    def tester(self) -> PolicyTester:
        source, files = self.loaded.source, self.loaded.files
        return PolicyTester(source.path, Loaded(source, files, self.draft, [self.layer]))

    def layer_with(self, rule: str) -> str | None:
        """The name of another layer that has a rule with this id."""
        having = (e for e in self.others if any(own.id == rule for own in e.policy.rules))
        return next((each.name for each in having), None)

    def own(self, section: str) -> list[Item]:
        """The sound definitions that the layer's author wrote."""
        return [item for item in self.draft.every(section) if is_own(item, self.loaded.source.path)]

    def named(self, section: str) -> dict[str, Item]:
        items = self.draft.section(section).items()
        return {name: item for name, item in items if is_own(item, self.loaded.source.path)}

    def unsure(self, section: str) -> tuple[str, ...]:
        """The names of the section's definitions that were left out."""
        return tuple(name for own, name in self.faulty if own == section)

    def is_unsure(self, tool: str) -> bool:
        return names_tool(self.unsure("tools"), tool)


def _faulty(loaded: Loaded) -> set[tuple[str, str]]:
    """Those of a bad shape, and for each other error the one that starts last before it."""
    starts = sorted(
        (_start(section, item), (section, name))
        for (section, name), items in loaded.draft.items.items()
        for item in items
    )
    places = [at for at, _ in starts]
    faulty = set()
    for error in loaded.errors:
        if (index := bisect_right(places, error.at)) and places[index - 1].file == error.at.file:
            faulty.add(starts[index - 1][1])
    return faulty | {
        key
        for key, items in loaded.draft.items.items()
        if any(getattr(item.value, "damaged", False) for item in items)
    }


def _start(section: str, item: Item) -> Position:
    start: Position = item.value.at if section == "rules" else item.at
    return start
