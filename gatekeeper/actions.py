"""The plug-in interface for actions, which serve a call in the tool's place.

A package offers one by naming its class in the entry-point group `gatekeeper.actions`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, NamedTuple, Protocol

from gatekeeper.core.acts import PathRoots

GROUP = "gatekeeper.actions"
TIME_LIMIT = 40.0  # seconds; after that the gate hands the call back to the tool


class WebTool(NamedTuple):
    """The host's own tool for fetching a page. The default is one that nothing may stand in for."""

    name: str = ""
    pages: str = ""  # the folder for saved pages, which the agent may read
    ruling: Callable[[str], str | None] = lambda host: "deny"  # or `ask`, by the host's own rules
    own_hosts: tuple[str, ...] = ()  # that it opens with a login which the gate does not have
    reserved_names: tuple[str, ...] = ()  # of markdown files that the host loads as instructions


@dataclass(frozen=True)
class ActionCall:
    """A call that a `reroute` rule sent to an action."""

    tool: str
    args: Mapping[str, Any]
    options: Mapping[str, Any]  # the rule's `with`
    cwd: str
    place: PathRoots
    permission_mode: str  # the host's own word for it, such as `default`
    permission_rules: Mapping[str, tuple[str, ...]]  # its settings' `allow`, `ask` and `deny`
    env: Mapping[str, str]  # the hook's HOME, PATH, and proxy, CA and GATEKEEPER_* settings
    objection: Callable[[str], str | None]  # `deny` or `ask` if a policy rule stops that URL
    ran: bool = False  # the tool has run, so the host's own rules and prompt let it through
    response: Any = None  # what the tool returned, if it ran
    summary: str = ""  # that result as text
    # Whether the client has itself fetched a host in this conversation, with no prompt.
    fetched: Callable[[str], bool] = lambda host: False
    web: WebTool = WebTool()  # noqa: RUF009 (immutable)


@dataclass(frozen=True)
class Served:
    """The model gets `text`, behind the headline `gatekeeper reroute [NAME]: `."""

    text: str
    notice: str = ""  # one short line for the person, which follows the word "gatekeeper"


@dataclass(frozen=True)
class HandedBack:
    """The tool runs, or its result stands, as if there were no action."""

    why: str  # a short fixed word for the audit log, never a value from the call
    again: bool = False  # offer the call to the action once more after the tool has run
    note: str = ""  # words for the model, given beside the tool's result


class Action(Protocol):
    """Made with no arguments and called from any thread. An exception hands the call back.

    A dry run never calls `run`. If the class has a method `declines(call)`, which must have no
    effects and returns a HandedBack or None, the dry run asks that; otherwise it assumes Served.
    """

    options_schema: ClassVar[Mapping[str, Any]]  # JSON Schema for `with`; may be left out

    def run(self, call: ActionCall) -> Served | HandedBack: ...


def action_names() -> list[str]:
    from importlib.metadata import entry_points  # slow to import, and seldom needed

    return sorted(entry_points(group=GROUP).names)


@cache
def load_action(name: str) -> Action:
    """The action registered as `name`. Raises KeyError if there is none."""
    from importlib.metadata import entry_points

    action: Action = entry_points(group=GROUP)[name].load()()
    return action
