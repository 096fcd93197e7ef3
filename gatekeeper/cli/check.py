"""`gatekeeper check`: a dry run of one call, or of a stream of hook events."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import click

from gatekeeper.authoring.lint.names import tool_fault
from gatekeeper.authoring.testing import Simulation
from gatekeeper.cli.common import (
    STYLES,
    console,
    json_option,
    policy_option,
    print_json,
    say,
    styled,
)
from gatekeeper.core import names
from gatekeeper.core.acts import CHANGES, Act
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import MAIN_AGENT, BadEvent
from gatekeeper.core.results.documents import blocks_of
from gatekeeper.core.verdicts import Finding, Stage, Verdict
from gatekeeper.gate import Gate
from gatekeeper.policy.builtins import builtin_meant
from gatekeeper.session import CallEnding
from gatekeeper.undo.keeping import in_words
from gatekeeper.workspace import Invocation, Workspace, Workspaces


@click.command("check")
@policy_option
@click.argument("tool", required=False)
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE]...")
@click.option("--prompt", "prompts", multiple=True, help="What the user asked; may be repeated.")
@click.option("--reason", default="", help="The reason that the model gives.")
@click.option("--agent", default="", metavar="TYPE", help="The subagent that makes the call.")
@click.option("--user", metavar="NAME", help="Judge it as another user's, who is in no group.")
@click.option("--group", "groups", multiple=True, metavar="NAME", help="As a member of this group.")
@click.option("--result", type=click.File("rb"), help="A sample of what it returns; - for stdin.")
@click.option("--events", type=click.File("rb"), help="Hook events as JSON Lines; - for stdin.")
@json_option
def command(
    policy: str | None,
    tool: str | None,
    arguments: tuple[str, ...],
    prompts: tuple[str, ...],
    reason: str,
    agent: str,
    user: str | None,
    groups: tuple[str, ...],
    result: IO[bytes] | None,
    events: IO[bytes] | None,
    as_json: bool,
) -> None:
    """Show the verdict on a call, and each check behind it.

    Nothing is written, fetched or run. A VALUE is read as JSON if it is JSON, unless the tool
    takes text there. The status is 0 for pass or allow, 1 for another verdict, 2 for an error.

    \b
    Examples:
      gatekeeper check Bash command='git push --force'
      gatekeeper check --policy team.yaml mcp__shop__refund order=7 --prompt 'Refund order 7'
      gatekeeper check mcp__shop__search query=lamp --result sample.txt
      gatekeeper check --events session.jsonl --json
    """
    if (events is None) == (tool is None) or (events and (prompts or reason or agent or result)):
        raise click.UsageError("Give either a TOOL with its arguments, or --events.")
    talk = Simulation(Invocation.here(policy), Workspaces(frozen=True))
    talk.act_as(user, groups)
    workspace = talk.gate.workspace.require_sound()
    if events:
        sys.exit(_check_events(talk.gate, events, as_json))
    assert tool is not None
    host = workspace.host
    if meant := builtin_meant(tool, host.tools()):
        raise click.UsageError(f"{host.title} has no tool {tool!r}. Did you mean {meant}?")
    _warn_of_name(workspace, tool)
    talk.cwd = os.getcwd()
    for prompt in prompts:
        talk.prompt(prompt)
        for notice in talk.decisions[-1][1].notices:
            say(notice, stderr=True)
    args = _arguments(workspace, tool, arguments)
    attempt = talk.attempt(tool, args, reason, agent=agent or MAIN_AGENT)
    decision, is_run = attempt.detail, not attempt.detail.verdict.refuses
    ending = talk.returned(attempt, _sample(result)) if result and is_run else None
    own = host.tools().get(tool)
    if decision.details.error == BadEvent.__name__ and own and own.builtin:
        raise click.UsageError(f"{tool} takes: {', '.join(own.builtin.arguments)}.")
    if as_json:
        print_json(_details(decision) | ({"result": _kept(ending)} if ending else {}))
    else:
        _show(
            decision,
            [
                e.name
                for e in workspace.policies.layers
                if names.resolve(e.policy, attempt.call).contract
            ],
            host.title,
        )
        if ending:
            _show_result(ending)
    sys.exit(decision.verdict > Verdict.ALLOW)


def _sample(file: IO[bytes]) -> Any:
    """The result's text, or its content blocks."""
    try:
        text = file.read().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise click.UsageError("The sample that --result names is not UTF-8 text.") from None
    with suppress(ValueError, RecursionError):
        if blocks_of(value := json.loads(text)):
            return value
    return text


def _kept(ending: CallEnding) -> dict[str, Any]:
    return {"shown": ending.result, "code": ending.detail.code, "message": ending.message}


def _show_result(ending: CallEnding) -> None:
    texts, masked = ending.detail.result, ending.detail.masked
    if texts is None and masked is not None:
        texts = [masked if isinstance(masked, str) else json.dumps(masked, ensure_ascii=False)]
    say(("\nResult", "bold"))
    say(ending.message or "The gate says nothing of it.")
    if texts is None:
        say("The model gets all of it.")
    else:
        say("The model gets:" if texts else "The model gets none of it.")
        for line in "\n".join(texts).splitlines():
            say(f"  {line}")


def _warn_of_name(workspace: Workspace, tool: str) -> None:
    policies = [layer.policy for layer in workspace.policies.layers]
    call = workspace.host.call("", tool, {})
    if not any(names.resolve(policy, call).contract for policy in policies):
        fullest_first = sorted(policies, key=lambda policy: -len(policy.contracts))
        if hint := next(filter(None, (tool_fault(tool, each) for each in fullest_first)), None):
            say(("warning", "bold yellow"), f": `{tool}` is no known tool: {hint}", stderr=True)


def _arguments(workspace: Workspace, tool: str, pairs: tuple[str, ...]) -> dict[str, Any]:
    texts: set[str | None] = set()
    call = workspace.host.call("", tool, {})
    for contract in filter(
        None, (names.resolve(each.policy, call).contract for each in workspace.policies.layers)
    ):
        texts |= {*contract.shell, *(contract.worst.sql.names if contract.worst.sql else ())}
        if (own := contract.builtin) and not own.declarable:
            texts |= {*contract.paths, *contract.urls, own.reason, own.globs, *own.texts}
        schema = contract.arguments.source if contract.arguments else {}
        properties = schema.get("properties", {}).items()
        texts |= {k for k, v in properties if isinstance(v, dict) and v.get("type") == "string"}
    args = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals or not key:
            raise click.UsageError(f"{pair!r} is not KEY=VALUE. Quote a value that has spaces.")
        try:
            args[key] = text if key in texts else json.loads(text)
        except (ValueError, RecursionError):
            args[key] = text
    return args


def _check_events(gate: Gate, lines: IO[bytes], as_json: bool) -> int:
    """The status is 0 whatever the verdicts: they are the output."""
    invocation = gate.invocation
    started_in: dict[str, str] = {}  # a conversation's project is where its first event was
    for line in filter(bytes.strip, lines):
        label, event, fault = invocation.host.recorded_event(line, invocation.env)
        decision = Decision()
        if event and fault:
            decision = gate.refuse(event, fault)
        elif event:
            folder = started_in.setdefault(event.session, event.cwd or os.getcwd())
            here = replace(invocation, project=invocation.host.project(os.environ) or folder)
            decision = gate.handle(event, here)
        if as_json:
            print_json(_summary(decision))
        else:
            text = decision.deciding.text.partition("\n")[0]
            say(f"{label}: ", _verdict(decision.deciding), f" {text}".rstrip())
    return 0


def _summary(decision: Decision) -> dict[str, Any]:
    message = decision.message or "\n".join(decision.context)
    return {"verdict": decision.verdict.word, "code": decision.code, "message": message}


def _details(decision: Decision) -> dict[str, Any]:
    checks = [
        {"layer": f.layer, "check": f.stage.label, "verdict": f.verdict.word, "code": f.code}
        | {"rule": f.rule, "monitored": f.monitored, "text": f.text}
        for f in decision.findings
    ]
    acts = [
        {
            key: sorted(v) if isinstance(v, frozenset) else v
            for key, v in act._replace(git=None)._asdict().items()
            if v
        }
        for act in decision.acts
        if act.effect
    ]
    return _summary(decision) | {
        "checks": checks,
        "acts": acts,
        "sends": decision.args,
        "keeps": sorted(decision.kept.paths) if decision.kept else [],
    }


def _verdict(finding: Finding) -> tuple[str, str]:
    word = finding.verdict.word
    return word + (f" [{finding.code}]" if finding.code else ""), f"bold {STYLES[word]}"


def _show(decision: Decision, declaring: list[str], host: str) -> None:
    """`declaring` names the layers that have a contract for the tool."""
    from rich.padding import Padding
    from rich.table import Column, Table

    say(_verdict(decision.deciding))
    say(decision.message or f"The gate says nothing, so {host}'s own rules and prompts apply.")
    if (would := decision.would_be).monitored:
        say("If it were not in monitor mode: ", _verdict(would), f" {would.text}")
    for line in filter(None, [*decision.context, decision.advice]):
        say(line)
    if decision.kept and decision.kept.paths:
        say(f"A copy would be kept of {in_words(decision.kept.paths, os.getcwd())}.")
    if acts := [act for act in decision.acts if act.effect]:
        say(("\nActs", "bold"))
        for act in dict.fromkeys(acts):
            say(f"  {act.describe()}", (f"  {_particulars(act)}".rstrip(), "dim"))
    table = Table.grid(*(Column(overflow="fold") for _ in range(4)), padding=(0, 2))
    for finding in sorted(decision.findings, key=lambda each: each.stage):
        word, style = _verdict(finding)
        is_shown = finding in decision.told or (finding.monitored and finding == would)
        text = "" if is_shown else finding.text
        if finding.stage is Stage.CONTRACT and declaring and not finding.verdict:
            text = f"only in the {declaring[0]} layer; rules here see its paths and hosts"
        verdict = styled(
            (word if finding.verdict else "ok", style), " (monitor)" * finding.monitored
        )
        table.add_row(finding.stage.label, styled((finding.layer, "dim")), verdict, styled(text))
    say(("\nChecks", "bold"))
    console().print(Padding.indent(table, 2))


def _particulars(act: Act) -> str:
    parts = [
        f"on {act.target}",
        f"really {act.real_path}" if act.real_path not in (None, act.path) else "",
        "and all below" * act.tree,
        f"flags {' '.join(sorted(act.flags))}" if act.flags else "",
        f"branch {' '.join(act.branches)}" if act.branches else "",
        f"line `{act.line}`" * bool(act.line and act.effect in CHANGES),
        f"statement `{act.subject}`" * bool(act.subject),
        f"tags {' '.join(sorted(act.tags))}" if act.tags else "",
    ]
    return "; ".join(filter(None, parts))
