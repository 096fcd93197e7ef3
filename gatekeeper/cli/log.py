"""`gatekeeper log`: lists, follows, explains and sums up the audit log."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click

from gatekeeper.cli import common
from gatekeeper.cli.views.log import show_explanation, show_record, show_summary
from gatekeeper.folders import state_folder
from gatekeeper.host import load_host
from gatekeeper.reports import explanation, page
from gatekeeper.reports.people import FolderReader, People
from gatekeeper.reports.quotation import Quotation
from gatekeeper.reports.summary import summarise
from gatekeeper.store.log_lines import Filter, Json, LogLine
from gatekeeper.store.log_reader import LogReader
from gatekeeper.workspace import Invocation, Workspaces, workspace_here

_USUAL = 30  # records


@click.command("log")
@click.argument("decision", required=False, metavar="[ID | FOLDER]")
@click.option(
    "--verdict",
    "verdicts",
    multiple=True,
    type=click.Choice(list(common.STYLES)),
    help="Only this verdict, given or monitored.",
)
@click.option("--code", "codes", multiple=True, metavar="GLOB", help="Only this code or rule.")
@click.option("--tool", "tools", multiple=True, type=common.ToolParameter(), help="Only this tool.")
@click.option("--session", "sessions", multiple=True, metavar="ID", help="Only this conversation.")
@common.since_option
@click.option(
    "-n",
    "--last",
    type=click.IntRange(1),
    metavar="N",
    help=f"Only the last N records. A list without --since has {_USUAL}.",
)
@click.option("--all", "everything", is_flag=True, help="List every record.")
@click.option("-f", "--follow", is_flag=True, help="Go on to list records as they come.")
@click.option("--summary", is_flag=True, help="Add the records up.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the summary as one page with charts.",
)
@common.policy_option
@common.json_option
def command(
    decision: str | None,
    verdicts: tuple[str, ...],
    codes: tuple[str, ...],
    tools: tuple[str, ...],
    sessions: tuple[str, ...],
    since: float | None,
    last: int | None,
    everything: bool,
    follow: bool,
    summary: bool,
    html: Path | None,
    policy: str | None,
    as_json: bool,
) -> None:
    """List the gate's decisions, explain the one with ID, or add them up.

    Filters may be repeated, and apply to a summary too. ID is a record's id, the start of one, or
    a call's id. The call itself is read from the transcript, and its rules from the installed
    policy or --policy.

    \b
    Examples:
      gatekeeper log --verdict deny --verdict ask --since 2h
      gatekeeper log --follow --tool 'mcp__shop__*'
      gatekeeper log 7c2d0f5b647e
      gatekeeper log --summary --since 7d --html week.html
      gatekeeper log --summary everyones-logs/
    """
    wanted, is_summary = Filter(verdicts, codes, tools, sessions, since), summary or bool(html)
    if decision is not None and is_summary and not (last or follow) and Path(decision).is_dir():
        _summarise_people(FolderReader(Path(decision)), wanted, html, as_json)
        return
    if decision is not None and (wanted != Filter() or last or follow or is_summary):
        raise click.UsageError(
            "An ID takes no filter, --follow or --summary; a FOLDER needs --summary."
        )
    if follow and is_summary:
        raise click.UsageError("Give either --follow or a summary.")
    if everything and last:
        raise click.UsageError("Give either --all or --last.")
    with LogReader(state_folder()) as log:
        if decision is not None:
            _explain(log, decision, policy, as_json)
        elif is_summary:
            _present(summarise(_chosen(log, wanted, last)), html, as_json)
        else:
            is_bounded = not everything and since is None
            _list(log, wanted, last or (_USUAL if is_bounded else None), follow, as_json)
        _warn(log)


def _chosen(log: LogReader, wanted: Filter, last: int | None) -> Iterable[LogLine]:
    if last is None:
        return filter(wanted, log.oldest_first())
    return reversed(list(islice(filter(wanted, log.newest_first()), min(last, sys.maxsize))))


def _list(log: LogReader, wanted: Filter, last: int | None, follow: bool, as_json: bool) -> None:
    show = (lambda record: common.print_json(record.data)) if as_json else show_record
    is_empty = True
    for record in _chosen(log, wanted, last):
        show(record)
        is_empty = False
    if follow:
        with suppress(KeyboardInterrupt):
            for record in filter(wanted, log.follow()):
                show(record)
    elif is_empty and not as_json:
        nothing = "The gate has logged nothing. `gatekeeper doctor` checks that it is installed."
        common.say(nothing if wanted == Filter() else "No record matches.")


def _summarise_people(log: FolderReader, wanted: Filter, html: Path | None, as_json: bool) -> None:
    if not log.paths:
        raise common.Failure(f"There is no *.jsonl file in {log.folder} or below.")
    people = People()
    summary = summarise(filter(wanted, log.oldest_first()), people.add)
    _present(summary | people.report(), html, as_json)
    _warn(log)


def _present(summary: Json, html: Path | None, as_json: bool) -> None:
    if html:
        html.write_text(page.render(summary), encoding="utf-8")
    if as_json:
        common.print_json(summary)
    elif html:
        common.say(f"Wrote {html}")
    else:
        show_summary(summary)


def _explain(log: LogReader, wanted: str, policy: str | None, as_json: bool) -> None:
    record = explanation.find_one(log.oldest_first(), wanted)
    session, call = record.text("session"), record.text("call")
    with LogReader(log.folder) as again:
        same = explanation.find(again.oldest_first(), call) if call else []
    related = [each for each in same if each.text("session") == session]
    past = load_host().past_call(os.environ, session, call) if call else None
    here = workspace_here(policy)
    if past:
        invocation = replace(Invocation.here(policy), project=past.project)
        there = Workspaces().get(invocation, past.event.cwd)
        quotation = Quotation(past.event, [there, here], log.folder)
        told = explanation.explain(record, related, here, quotation, past.ran)
    else:
        told = explanation.explain(record, related, here)
    (common.print_json if as_json else show_explanation)(told)


def _warn(log: LogReader) -> None:
    if log.damaged:
        common.say(f"Passed over {common.plural(log.damaged, 'damaged line')}.", stderr=True)
    if log.newer:
        newer = common.plural(log.newer, "record")
        common.say(f"A newer gatekeeper wrote {newer}; some facts may be missed.", stderr=True)
