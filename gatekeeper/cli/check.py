"""`gatekeeper check`: a dry run of one call, or of a stream of hook events."""

from __future__ import annotations

import json
import os
import sys
from typing import IO, Any

import click

from gatekeeper.authoring.lint.names import tool_fault
from gatekeeper.cli.common import (
    STYLES,
    console,
    json_option,
    policy_option,
    print_json,
    say,
    styled,
)
from gatekeeper.core.acts import Act
from gatekeeper.core.verdicts import Decision, Finding, Stage, Verdict
from gatekeeper.hosts.claude.events import BadEvent, HookEvent, read_event
from gatekeeper.hosts.claude.tools import own_tools
from gatekeeper.policy.references import own_tool_meant
from gatekeeper.runtime.dry_run import Rehearsal, invocation_here, sound_scene
from gatekeeper.runtime.gate import Gate, unread
from gatekeeper.runtime.scene import Invocation, Scene

_TEXT_ARGUMENTS = ("content", "old_string", "new_string", "new_source", "pattern", "query")


@click.command("check")
@policy_option
@click.argument("tool", required=False)
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE]...")
@click.option("--prompt", "prompts", multiple=True, help="What the user asked; may be repeated.")
@click.option("--reason", default="", help="The reason that the model gives.")
@click.option("--agent", default="", metavar="TYPE", help="The subagent that makes the call.")
@click.option("--events", type=click.File("rb"), help="Hook events as JSON Lines; - for stdin.")
@json_option
def command(
    policy: str | None,
    tool: str | None,
    arguments: tuple[str, ...],
    prompts: tuple[str, ...],
    reason: str,
    agent: str,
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
      gatekeeper check --events session.jsonl --json
    """
    if (events is None) == (tool is None) or (events and (prompts or reason or agent)):
        raise click.UsageError("Give either a TOOL with its arguments, or --events.")
    gate, invocation = Gate(None), invocation_here(policy)
    scene = sound_scene(gate, invocation, os.getcwd())
    if events:
        sys.exit(_check_events(gate, invocation, events, as_json))
    assert tool is not None
    if meant := own_tool_meant(tool):
        raise click.UsageError(f"Claude Code has no tool {tool!r}. Did you mean {meant}?")
    _warn_of_name(scene, tool)
    talk = Rehearsal(gate, invocation, os.getcwd())
    for prompt in prompts:
        for notice in talk.prompt(prompt).notices:
            say(notice, stderr=True)
    decision = talk.before(tool, _arguments(scene, tool, arguments), reason, agent=agent).decision
    if decision.facts.get("error") == BadEvent.__name__:
        raise click.UsageError(f"{tool} takes: {', '.join(own_tools()[tool].arguments)}.")
    if as_json:
        print_json(_details(decision))
    else:
        _show(decision, [each.name for each in scene.layers if each.policy.contract(tool)])
    sys.exit(decision.verdict > Verdict.ALLOW)


def _warn_of_name(scene: Scene, tool: str) -> None:
    policies = [layer.policy for layer in scene.layers]
    if not any(policy.contract(tool) for policy in policies):
        fullest_first = sorted(policies, key=lambda policy: -len(policy.contracts))
        if hint := next(filter(None, (tool_fault(tool, each) for each in fullest_first)), None):
            say(("warning", "bold yellow"), f": `{tool}` is no known tool: {hint}", stderr=True)


def _arguments(scene: Scene, tool: str, pairs: tuple[str, ...]) -> dict[str, Any]:
    texts: set[str | None] = set()
    if own := own_tools().get(tool):
        texts = {own.shell, own.path, own.url, own.reason, own.pattern, *_TEXT_ARGUMENTS}
    for layer in scene.layers:
        contract = layer.policy.contract(tool)
        schema = contract.arguments.source if contract and contract.arguments else {}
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


def _check_events(gate: Gate, invocation: Invocation, lines: IO[bytes], as_json: bool) -> int:
    """The status is 0 whatever the verdicts: they are the output."""
    started_in: dict[str, str] = {}
    for line in filter(bytes.strip, lines):
        try:
            event = read_event(line)
        except BadEvent as error:
            event = unread(line, None)
            decision = gate.failed(event, error)
        else:  # a conversation's project is where its first event was, wherever it goes later
            folder = started_in.setdefault(event.session, event.text("cwd") or os.getcwd())
            env = {**invocation.env, "CLAUDE_PROJECT_DIR": os.getenv("CLAUDE_PROJECT_DIR", folder)}
            decision = gate.handle(event, invocation._replace(env=env))
        if as_json:
            print_json(_summary(decision))
        else:
            _show_line(event, decision)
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
        {key: sorted(v) if isinstance(v, frozenset) else v for key, v in act._asdict().items() if v}
        for act in decision.acts
        if act.effect
    ]
    return _summary(decision) | {"checks": checks, "acts": acts, "sends": decision.args}


def _verdict(finding: Finding) -> tuple[str, str]:
    word = finding.verdict.word
    return word + (f" [{finding.code}]" if finding.code else ""), f"bold {STYLES[word]}"


def _show_line(event: HookEvent, decision: Decision) -> None:
    text = decision.deciding.text.partition("\n")[0]
    say(
        f"{event.name} {event.tool}".rstrip() + ": ",
        _verdict(decision.deciding),
        f" {text}".rstrip(),
    )


def _show(decision: Decision, declaring: list[str]) -> None:
    """`declaring` names the layers that have a contract for the tool."""
    from rich.padding import Padding
    from rich.table import Column, Table

    say(_verdict(decision.deciding))
    say(decision.message or "The gate says nothing, so Claude Code's own rules and prompts apply.")
    if (would := decision.would_be).monitored:
        say("If it were not in monitor mode: ", _verdict(would), f" {would.text}")
    for line in decision.context:
        say(line)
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
            text = f"only in the {declaring[0]} layer, so this layer's rules see no effect or path"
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
        f"tags {' '.join(sorted(act.tags))}" if act.tags else "",
    ]
    return "; ".join(filter(None, parts))
