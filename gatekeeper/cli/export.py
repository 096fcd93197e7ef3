"""`gatekeeper export`: sends the audit log to an OpenTelemetry collector."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from gatekeeper.cli.common import Failure, json_option, plural, print_json, say
from gatekeeper.export.faults import BadSetting, NotSent, TooLarge
from gatekeeper.export.place import Backlog, Place
from gatekeeper.folders import missing_extra, state_folder
from gatekeeper.store.log_lines import parse

if TYPE_CHECKING:
    from gatekeeper.export.otlp import Collector

_PAUSE, _LONGEST_PAUSE = 1.0, 30.0  # seconds


@click.command("export")
@click.option("-f", "--follow", is_flag=True, help="Go on sending, and wait out outages.")
@json_option
def command(follow: bool, as_json: bool) -> None:
    """Send the audit log's new records as OTLP logs over HTTP.

    The standard OTEL_EXPORTER_OTLP_* variables say where and how. The status is 2 if the
    collector cannot be had; the next run goes on from the same place.

    \b
    Example:
      OTEL_EXPORTER_OTLP_ENDPOINT=https://otel.example.com:4318 gatekeeper export --follow
    """
    try:
        from gatekeeper.export.otlp import Collector
    except ImportError:
        raise missing_extra("`gatekeeper export`", "export") from None
    backlog = Backlog(state_folder())
    try:
        with closing(Collector(os.environ)) as collector, backlog.exclusively(), _stop() as stop:
            export = _Export(collector, backlog, stop)
            export.follow() if follow else export.catch_up()
    except BadSetting as error:
        raise Failure(f"{error}.") from None
    except NotSent as error:
        sent = plural(export.sent, "record")
        raise Failure(f"The collector at {error}. Sent {sent}; the rest wait.") from None
    if as_json:
        print_json({"sent": export.sent, "rejected": export.rejected})
    else:
        say(f"Sent {plural(export.sent, 'record')} to {collector.name}.")


@contextmanager
def _stop() -> Iterator[threading.Event]:
    """A signal lets the request in hand finish, so that its records are not sent twice."""
    stop, signals = threading.Event(), (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(each, lambda *_: stop.set()) for each in signals]
    try:
        yield stop
    finally:
        for each, handler in zip(signals, before, strict=True):
            signal.signal(each, handler)


class _Export:
    def __init__(self, collector: Collector, backlog: Backlog, stop: threading.Event) -> None:
        self.collector, self.backlog, self.stop = collector, backlog, stop
        self.sent = self.rejected = 0

    def follow(self) -> None:
        pause = 0.0
        while not self.stop.wait(pause):
            try:
                self.catch_up()
                pause = _PAUSE
            except NotSent as error:
                if pause <= _PAUSE:
                    say(f"The collector at {error}. Trying again.", stderr=True)
                pause = min(2 * max(pause, _PAUSE), _LONGEST_PAUSE)

    def catch_up(self) -> None:
        for batch in self.backlog.batches():
            self._send(batch)
            if self.backlog.has_gap:
                say("The file that the last run had reached is gone, with its rest.", stderr=True)
                self.backlog.has_gap = False
            if self.stop.is_set():
                return

    def _send(self, batch: list[tuple[bytes, Place]]) -> None:
        records = list(filter(None, (parse(line) for line, _ in batch)))
        try:
            rejected, why = self.collector.send(records) if records else (0, "")
        except TooLarge:
            if len(batch) == 1:
                raise
            self._send(batch[: len(batch) // 2])
            self._send(batch[len(batch) // 2 :])
            return
        self.backlog.reach(batch[-1][1])
        self.sent, self.rejected = self.sent + len(records) - rejected, self.rejected + rejected
        if rejected:
            say(f"The collector rejected {plural(rejected, 'record')}: {why[:300]}", stderr=True)
        if damaged := len(batch) - len(records):
            say(f"Passed over {plural(damaged, 'damaged line')}.", stderr=True)
