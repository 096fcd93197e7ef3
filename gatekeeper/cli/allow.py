"""`gatekeeper allow`: turns a question into an exception, and lists and removes those."""

from __future__ import annotations

import math
import os
import time
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import click

from gatekeeper.cli import common
from gatekeeper.cli.common import Failure, say
from gatekeeper.core.approvals.narrowest import conditions_for, same_call
from gatekeeper.core.decision import Decision
from gatekeeper.core.model import PROTECT_GATE, USER
from gatekeeper.core.rules.checks import EXCEPTED
from gatekeeper.core.verdicts import Verdict, printable
from gatekeeper.facts import project
from gatekeeper.folders import state_folder
from gatekeeper.gate import Gate
from gatekeeper.host import HOSTS, PastCall, load_host
from gatekeeper.hosts.once import LASTS, Questions
from gatekeeper.policy.allowed import AllowedFile, as_line
from gatekeeper.policy.exceptions import end_of
from gatekeeper.policy.shapes import Entry
from gatekeeper.reports import explanation
from gatekeeper.reports.quotation import Quotation
from gatekeeper.store.log_lines import LogLine
from gatekeeper.store.log_reader import LogReader
from gatekeeper.workspace import Invocation, Workspace, workspace_here

_SHORT_ID = 8
_LONGEST_NUMBER = 3  # digits; what is longer is an id


@click.command("allow")
@click.argument("question", required=False, metavar="[ID]")
@click.option("--last", is_flag=True, help="The last question, in place of an ID.")
@click.option("--once", is_flag=True, help="Answer a question that Codex could not put: one call.")
@click.option("--project", "is_local", is_flag=True, help="Only in its project (the default).")
@click.option("--always", is_flag=True, help="In every project.")
@click.option("--for", "length", type=common.Length(), help="Only for this long: 30m, 1h, 7d.")
@click.option(
    "--folder", is_flag=True, help="For a file that is written or sent, its whole folder."
)
@click.option("--why", metavar="TEXT", help="Your reason, kept with the exception.")
@click.option("--list", "lists", is_flag=True, help="List your exceptions.")
@click.option("--remove", is_flag=True, help="Remove those of ID, or the one with that number.")
@common.policy_option
def command(
    question: str | None,
    last: bool,
    once: bool,
    is_local: bool,
    always: bool,
    length: float | None,
    folder: bool,
    why: str | None,
    lists: bool,
    remove: bool,
    policy: str | None,
) -> None:
    """Stop a question from being asked again.

    It writes the narrowest exception that covers the call, in ~/.config/gatekeeper/exceptions.yaml.
    ID ends the question, and `gatekeeper log` lists it.

    \b
    Examples:
      gatekeeper allow 7c2d0f5b
      gatekeeper allow --last --for 1h
      gatekeeper allow 7c2d0f5b --once
      gatekeeper allow --list
      gatekeeper allow --remove 2
    """
    if [question is not None, last, lists].count(True) != 1:
        raise click.UsageError("Give one of: a question's ID, --last or --list.")
    if is_local and always:
        raise click.UsageError("Give either --project or --always.")
    if (lists and remove) or ((lists or remove) and (is_local or always or length or folder)):
        raise click.UsageError("--list and --remove take no other option.")
    if once and (lists or remove or is_local or always or length or folder or why):
        raise click.UsageError("--once takes only an ID or --last.")
    if once:
        return _once(question)
    if lists:
        return _list(workspace_here(policy))
    if remove:
        return _remove(workspace_here(policy), question)
    record = _question(question)
    terms: dict[str, Any] = {}
    if length:
        end = datetime.fromtimestamp(math.ceil(time.time() + length)).astimezone()
        terms["until"] = end.isoformat(timespec="seconds")
    terms["why"] = f"{why or f'Allowed on {date.today()}'} {_mark(record)}"
    return _add(record, policy, terms, everywhere=always, widely=folder)


def _once(wanted: str | None) -> None:
    for host in map(load_host, HOSTS):
        if os.environ.get(host.shell_variable):
            text = f"This was started from inside {host.title}. Run it in a terminal of your own."
            raise Failure(text)
    questions = Questions(state_folder())
    if (question := questions.answer(wanted or questions.last() or "")) is None:
        raise Failure("No such question waits. --once answers the ID in a refusal, one time.")
    what = f"that call of {printable(question.tool)} [{', '.join(question.codes)}]"
    say(f"Within {LASTS // 60} minutes, {what} may run once. Tell the agent to send it again.")


def _question(wanted: str | None) -> LogLine:
    """With no id, the last one. The gate's question about this very command does not count."""
    with LogReader(state_folder()) as log:
        if wanted is not None:
            return explanation.find_one(log.oldest_first(), wanted)
        asked = (e for e in log.newest_first() if e.ruling.verdict == "ask" and not e.is_probe)
        if record := next((each for each in asked if each.ruling.code != PROTECT_GATE), None):
            return record
    raise Failure("The gate has logged no question that an exception could answer.")


def _mark(record: LogLine) -> str:
    return f"(question {record.text('id')[:_SHORT_ID]})"


def _asking_rules(record: LogLine) -> list[str]:
    if record.ruling.verdict != "ask":
        verdict = f"{record.ruling.verdict} [{record.ruling.code}]".removesuffix(" []")
        hint = " For a refusal, write `exceptions` by hand." * (record.ruling.verdict == "deny")
        if hint and any(e.ruling == record.ruling._replace(verdict="ask") for e in record.checks):
            hint = " If the host could not ask, add --once, or write `exceptions` by hand."
        raise Failure(f"That call got `{verdict}`, which is no question.{hint}")
    asks = [e for e in record.checks if e.ruling.verdict == "ask" and not e.data.get("monitored")]
    for check in asks:
        code, layer = check.ruling.code, check.text("layer")
        if code == PROTECT_GATE or not check.text("rule"):
            raise Failure(f"[{code}] always asks. No exception can answer it.")
        if layer != USER:
            raise Failure(f"[{code}] is a rule of the {layer} policy. Only that can exempt a call.")
    return list(dict.fromkeys(check.text("rule") for check in asks))


def _judge(past: PastCall, policy: str | None, now: float) -> tuple[Workspace, Decision]:
    invocation = Invocation.here(policy)
    gate = Gate(
        None,
        replace(invocation, project=past.project or invocation.project),
        dry_run=True,
        clock=lambda: now,
    )
    event = replace(past.event, cwd=past.event.cwd or os.getcwd())
    return gate.workspace.require_sound(), gate.handle(event)


def _add(
    record: LogLine, policy: str | None, terms: dict[str, Any], *, everywhere: bool, widely: bool
) -> None:
    """The log holds no arguments, so the call comes from the transcript and is judged again."""
    now, rules = time.time(), _asking_rules(record)
    past = load_host().past_call(os.environ, record.text("session"), record.text("call"))
    if past is None:
        raise Failure("That call is in no transcript any more. Write `exceptions` by hand.")
    workspace, decision = _judge(past, policy, now)
    roots, call = workspace.roots, past.event.call
    if not everywhere:
        root = project.main_worktree(workspace.folders.root, workspace.files)
        terms = {"project": _from_home(root, workspace)} | terms
    own = {r.id for each in workspace.policies.layers if each.is_users for r in each.policy.rules}
    added = []
    for rule in rules:
        found = [each for each in decision.findings if each.rule == rule and each.layer == USER]
        if rule not in own or any(each.verdict and not each.is_users for each in found):
            raise Failure(f"[{rule}] is not a rule of your own policy. Name that with --policy.")
        acts = [act for each in found for act in each.acts]
        if acts or not any(each.code == EXCEPTED for each in found):
            # What a call would lose may be gone by now, and then only the call itself is known.
            when = conditions_for(acts, decision.acts, call, roots, widely=widely)
            when = when or [same_call(call)]
            added.append({"rule": rule, "when": when if when[1:] else when[0]} | terms)
    if not added:
        return say("An exception covers that call already. `gatekeeper allow --list` shows it.")
    written = [each["when"] for each in added]
    if Quotation(past.event, [workspace], state_folder()).masked(written) != written:
        raise Failure(
            "An exception for that call would hold a secret, so none was written. "
            "Have the call take the secret from a variable or a file, and allow that one."
        )
    file = AllowedFile(workspace.allowed_file)
    file.add(added)
    _, after = _judge(past, policy, now)
    if any(e.verdict is Verdict.ASK and e.rule in rules and e.is_users for e in after.findings):
        file.restore()
        raise Failure("No exception could be made that covers that call. Write one by hand.")
    say(f"Added to {_from_home(file.path, workspace)}:")
    for each in added:
        say((f"  - {as_line(each)}", "bold"))
    short = record.text("id")[:_SHORT_ID]
    return say(f"It holds from the next call. To take it back: gatekeeper allow --remove {short}")


def _from_home(path: str, workspace: Workspace) -> str:
    home = next((e for e in workspace.roots.home if f"{path}/".startswith(f"{e}/")), None)
    return "~" + path.removeprefix(home) if home else path


def _list(workspace: Workspace) -> None:
    numbered = AllowedFile(workspace.allowed_file).entries
    users = (each.draft for each in workspace.loaded if each.source.role == USER)
    by_hand = [item.value for draft in users for item in draft.every("exceptions")]
    others = [each for each in by_hand if each.at.file != workspace.allowed_file]
    for number, entry in enumerate(numbered, 1):
        say((f"{number:>3}  ", "bold"), *_described(entry))
    for entry in others:
        place = f"  {_from_home(entry.at.file, workspace)}:{entry.at.line}"
        say("  -  ", *_described(entry), (place, "dim"))
    if not numbered and not others:
        say("You have no exceptions. After a question, `gatekeeper allow --last` adds one.")


def _described(entry: Entry) -> list[str | tuple[str, str]]:
    what = " or ".join(map(_condition, entry.get("when", ()))) or "every call"
    place = f"in {entry['project']}" if "project" in entry else "everywhere"
    if until := entry.get("until"):
        place += f", {'until' if time.time() < end_of(until) else 'ran out'} {until}"
    return [(f"[{entry['rule']}] ", "yellow"), f"{what}; {place}", (f"  {entry['why']}", "dim")]


def _condition(written: Entry) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{name} = {each.describe({})}" for name, each in value.items())
        return " or ".join(map(str, value)) if isinstance(value, list) else str(value)

    return ", ".join(f"{key} {shown(value)}" for key, value in written.items())


def _remove(workspace: Workspace, wanted: str | None) -> None:
    file = AllowedFile(workspace.allowed_file)
    if wanted and wanted.isdecimal() and len(wanted) <= _LONGEST_NUMBER:
        unwanted = file.entries[int(wanted) - 1 : int(wanted)]
    else:  # the log may no longer hold the question
        unwanted = _marked(file, f"(question {(wanted or '')[:_SHORT_ID]})")
        unwanted = unwanted or _marked(file, _mark(_question(wanted)))
    if not unwanted:
        raise Failure("There is no such exception. `gatekeeper allow --list` numbers them.")
    file.remove(unwanted)
    for entry in unwanted:
        say("Removed ", *_described(entry))


def _marked(file: AllowedFile, mark: str) -> list[Entry]:
    return [each for each in file.entries if each["why"].endswith(mark)]
