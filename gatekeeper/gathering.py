"""Finds out what a decision must know of the world, before the store is locked."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from gatekeeper.core import events, names
from gatekeeper.core.acts import INDIRECT
from gatekeeper.core.before_call import CLAIMING, contexts_of
from gatekeeper.core.decide import open_memory
from gatekeeper.core.decision import Kept
from gatekeeper.core.events import Call, CallProposed, Event
from gatekeeper.core.facts import Facts
from gatekeeper.core.memory import Memory
from gatekeeper.core.model import Caller
from gatekeeper.core.results.check import screen_result
from gatekeeper.core.rules.rewrite import rewrite
from gatekeeper.core.state import Snapshot
from gatekeeper.facts import places
from gatekeeper.facts.acts import Situation, find_acts
from gatekeeper.facts.losses import find_losses, may_lose, needs_look
from gatekeeper.facts.scripts import scripts_on_disk
from gatekeeper.facts.situation import OnDisk, Repositories, situate
from gatekeeper.facts.stated import StatedRepository
from gatekeeper.facts.tracking import head_commit
from gatekeeper.store import snapshots
from gatekeeper.store.beginnings import Beginning, Beginnings
from gatekeeper.store.ledger import Ledger
from gatekeeper.undo.keeper import Keeper, is_rewound
from gatekeeper.workspace import Invocation, Workspace


@dataclass(frozen=True)
class Surroundings:
    """What one event is handled with."""

    invocation: Invocation
    workspace: Workspace
    ledger: Ledger
    notes: Snapshot  # as they stood when the event came
    time: float
    dry_run: bool  # nothing is written, fetched or waited for
    ask_for_time: Callable[[], None]  # tells the client that a slow step comes next
    keeper: Keeper
    beginnings: Beginnings
    stated: StatedRepository | None  # if given, no repository or script on the disk is looked at

    def beginning(self, event: Event) -> Beginning:
        root = self.workspace.folders.root
        return self.beginnings.get(event.session, lambda: Beginning(self.time, head_commit(root)))

    def cwd(self, event: Event) -> str:
        return event.cwd or self.workspace.folders.start

    def look(self, event: Event, facts: Facts) -> Memory:
        """The state as it is now, for slow work that must not hold the store's lock."""
        policies, snapshot = self.workspace.policies, self.notes
        if layers := policies.needing_state(event):
            with self.ledger.open() as transaction:
                snapshot = snapshots.load(transaction, layers, event)
        return open_memory(policies, facts.named_purpose, snapshot, event)


def gather(around: Surroundings, event: Event) -> tuple[Event, Facts]:
    """The event as it is to be judged, and the facts."""
    invocation = around.invocation
    facts = Facts(
        time=around.time,
        caller=Caller(*invocation.person(), event.agent, event.agent_id),
        client=invocation.client,
        named_purpose=invocation.env.get("GATEKEEPER_PURPOSE"),
    )
    if isinstance(event, events.ConversationStarted | events.PromptSubmitted) and not around.stated:
        around.beginning(event)
    if isinstance(event, CallProposed):
        return _before_call(around, event, facts)
    if isinstance(event, events.CallEvent) and _names_routed_program(around.workspace, event.call):
        event = replace(event, call=replace(event.call, is_routed=True))
    if isinstance(event, events.CallEnded | events.TaskEnded):
        return event, _after_call(around, event, facts)
    return event, facts


def _before_call(around: Surroundings, event: CallProposed, facts: Facts) -> tuple[Event, Facts]:
    policies = around.workspace.policies
    if event.call.reason is None and (
        CLAIMING + event.call.tool in around.notes.notes or _wants_reason(around.workspace, event)
    ):
        said = around.workspace.host.said_before(event, wait=not around.dry_run)
        event = replace(event, call=replace(event.call, reason=said))
    is_missed = bool(policies.purpose_names) and around.ledger.markers.is_missed(event.session)
    repositories = around.stated or OnDisk()
    facts = _with_acts(around, event, replace(facts, missed_prompt=is_missed), repositories)
    if policies.rewrites:
        done = rewrite(contexts_of(policies, facts, around.look(event, facts), event))
        facts = replace(facts, rewrite=done)
        if done.args is not None:
            event = replace(event, call=replace(event.call, args=done.args))
            facts = _with_acts(around, event, facts, repositories)
    if any(INDIRECT in act.tags for acts in facts.acts.values() for act in acts):
        event = replace(event, call=replace(event.call, is_routed=True))
    return event, _with_copy(around, event, facts, repositories)


def _names_routed_program(workspace: Workspace, call: Call) -> bool:
    """A call's end is not worth an analysis. One that this misses is closed with its batch."""
    programs = workspace.policies.routed_programs
    own = workspace.policies.builtin(call.tool) if programs else None
    lines = " ".join(str(call.args.get(name)) for name in own.shell) if own else ""
    return not programs.isdisjoint(re.findall(r"[\w.-]+", lines))


def _wants_reason(workspace: Workspace, event: CallProposed) -> bool:
    """The transcript is read only when something depends on the reason."""
    for layer, index in workspace.policies.indexes.items():
        tool = names.resolve(layer.policy, event.call)
        if tool.contract and (tool.contract.needs_reason or "reason" in tool.contract.audit):
            return True
        if any(map(index.needs_reason, (event.call.tool, *tool.likes))):
            return True
    return False


def _with_acts(
    around: Surroundings, event: CallProposed, facts: Facts, repositories: Repositories
) -> Facts:
    workspace = around.workspace
    files = workspace.host.files_of(event, workspace.folders, workspace.settings)
    on_disk = scripts_on_disk(workspace.roots, lambda: around.beginning(event))
    scripts = around.stated.script if around.stated else on_disk
    situation = Situation(around.cwd(event), workspace.roots, files, scripts)
    found = find_acts(workspace.policies, event.call, situation)
    worktrees = (around.stated or workspace).worktrees
    if worktrees and event.agent_id:  # a subagent may have been given a worktree of its own
        worktrees = worktrees.with_own(around.cwd(event))
    wanted = workspace.policies.names_branches
    distinct = {id(acts): acts for acts in found.values()}  # layers often share one list
    seen = {n: situate(e, repositories, worktrees, branches=wanted) for n, e in distinct.items()}
    written = places.written_files(a for e in seen.values() for a in e if not around.stated)
    new = frozenset(around.stated.new_files) if around.stated else places.new_files(written)
    others = places.other_repositories(written, workspace.roots)
    return replace(
        facts,
        acts={layer: seen[id(acts)] for layer, acts in found.items()},
        new_files=new,
        repositories=others,
    )


def _with_copy(
    around: Surroundings, event: CallProposed, facts: Facts, repositories: Repositories
) -> Facts:
    """Keep what the call would destroy. What cannot be kept becomes an act, for rules to judge."""
    workspace, layers = around.workspace, [e for e in facts.acts if not e.protects_gate]
    distinct = {id(facts.acts[layer]): facts.acts[layer] for layer in layers}
    acts = [act for each in distinct.values() for act in each]
    if not any(map(may_lose if around.stated else needs_look, acts)) or not (
        around.keeper.store or around.dry_run
    ):
        return facts
    if is_rewound(workspace.policies.builtin(event.call.tool), event, acts):
        return facts
    if around.stated:
        kept = Kept(not_kept=around.stated.not_kept(acts))
    else:
        kept = around.keeper.before(
            event,
            acts,
            workspace.folders.root,
            lambda: find_losses(acts, workspace.roots.project, repositories),
            lambda: around.beginning(event).at,
            around.ask_for_time,
        )
    more = {layer: [*facts.acts[layer], *kept.not_kept] for layer in layers if kept.not_kept}
    return replace(facts, acts={**facts.acts, **more}, kept=kept)


def _after_call(around: Surroundings, event: Event, facts: Facts) -> Facts:
    policies = around.workspace.policies
    layers = policies.needing_state(event)
    if isinstance(event, events.CallEnded) and not any(
        each.broken
        or each.policy.destination_kinds
        or ((found := names.resolve(each.policy, event.call).contract) and found.declared)
        for each in layers
    ):
        return facts
    memory = around.look(event, facts)
    tools = [each.tool for each in memory.snapshot.calls]
    tools += [event.call.tool] if isinstance(event, events.CallEnded) else []
    home, start, _ = around.workspace.folders
    return replace(
        facts,
        screened=screen_result(policies, memory, event, around.workspace.host.as_sent),
        was_checked=any(e.broken for e in layers)
        and any(map(around.ledger.markers.is_checked, tools)),
        spellings={f"{home}/": "~/", f"{start}/": "", f"{around.cwd(event)}/": ""},
    )
