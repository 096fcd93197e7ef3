"""`gatekeeper replay`: what a policy would have done in past conversations."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from gatekeeper.cli import common
from gatekeeper.cli.views.forecast import show_call, show_report
from gatekeeper.host import ReadStats, load_host
from gatekeeper.reports.forecast import Forecast, described, is_notable
from gatekeeper.reports.replay import Judged, Replayer, replay


@click.command("replay")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(True, path_type=Path))
@common.policy_option
@click.option(
    "--against",
    metavar="P",
    type=common.PolicyName(),
    help="Show only the verdicts that differ from those of this policy.",
)
@common.since_option
@click.option(
    "--examples",
    type=click.IntRange(0),
    default=3,
    metavar="N",
    show_default=True,
    help="How many calls to show for each rule.",
)
@click.option("--each", is_flag=True, help="List every such call, in place of the report.")
@common.json_option
def command(
    paths: tuple[Path, ...],
    policy: str | None,
    against: str | None,
    since: float | None,
    examples: int,
    each: bool,
    as_json: bool,
) -> None:
    """Show what a policy would have done in your past conversations.

    A PATH is a transcript or a folder of them; the default is all of Claude Code's. Subagents are
    included. Nothing is written, fetched or run.

    \b
    Examples:
      gatekeeper replay --policy team.yaml --since 14d
      gatekeeper replay --policy draft.yaml --against team.yaml
      gatekeeper replay --each --json ~/.claude/projects/-srv-shop
    """
    replayers = [Replayer(name) for name in ([policy, against] if against else [policy])]
    try:
        history = load_host().history(os.environ, paths, since or 0)
    except FileNotFoundError as error:
        raise common.Failure(str(error)) from None
    stream, stats = replay(history.events, replayers, since or 0), history.stats
    if each:
        for judged in filter(is_notable, stream):
            (common.print_json if as_json else show_call)(described(judged))
        return
    forecast = Forecast(len(replayers), examples)
    for judged in _with_progress(stream, stats, history.size):
        forecast.add(judged)
    report = {"policy": policy} | ({"against": against} if against else {})
    problems = {key: value for key, value in asdict(stats).items() if key != "size"}
    (common.print_json if as_json else show_report)(
        {**report, **forecast.report(), **problems}
        | {"remembered": replayers[0].remembered, "suggestions": replayers[0].suggestions.report()}
        | {"purposes": replayers[0].purposes.report()}
        | {"lost_results": max(replayer.lost_results for replayer in replayers)}
        | {
            "monitor": any(
                layer.monitor
                for replayer in replayers
                for layer in replayer.workspace.policies.layers
            )
        }
    )


def _with_progress(stream: Iterator[Judged], stats: ReadStats, size: int) -> Iterator[Judged]:
    if not sys.stderr.isatty():
        yield from stream
        return
    from rich.progress import Progress

    with Progress(console=common.console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task, shown = bar.add_task("Replaying", total=size), 0
        for judged in stream:
            if stats.size != shown:
                bar.update(task, completed=(shown := stats.size))
            yield judged
