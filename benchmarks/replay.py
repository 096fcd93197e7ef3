"""Replay's speed on made-up transcripts, beside that of only parsing the same files.

    python benchmarks/replay.py [CALLS]...

The figures are calls a second of CPU time. The whole command's are of elapsed time, with its start.
"""

import json
import os
import sys
from contextlib import chdir

from harness import ROOT, command, cpu_timed, print_table, scratch_host, timed
from operating.tools import START, Transcript

from gatekeeper.hosts.claude.entries import ReadStats
from gatekeeper.hosts.claude.history import find_conversations, timed_events
from gatekeeper.reports.forecast import Forecast
from gatekeeper.reports.replay import Replayer, replay

PACK, EXAMPLE = "builtin:coding", str(ROOT / "examples/spec-lookup/spec-lookup.policy.yaml")
PER_CONVERSATION, PER_PROMPT = 200, 20


def some_call(number, project):
    """Half are shell commands, and hardly two calls are the same."""
    file = {"file_path": f"{project}/src/part{number % 40}/module{number}.py"}
    if number % 2:
        return "Bash", {"command": command(number // 2)}
    if number % 5 < 3:
        return "Read", file
    return "Edit", file | {"old_string": "a" * 200, "new_string": "b" * 200}


def write_transcripts(host, calls):
    for number in range(calls):
        if number % PER_CONVERSATION == 0:
            talk = Transcript(host.home, at=START + 3 * number)
            talk.cwd = str(host.project)
        if number % PER_PROMPT == 0:
            talk.user("Go on")
        talk.call(*some_call(number, host.project), "a line\n" * 300)
    return talk.path.parent


def parse(folder):
    for path in folder.glob("*.jsonl"):
        for line in path.read_bytes().splitlines():
            json.loads(line)


def events(folder):
    return timed_events(find_conversations([folder]), ReadStats())


def play(folder, player):
    forecast = Forecast(1, 3)
    for judged in replay(events(folder), [player]):
        forecast.add(judged)


def whole_command(host, folder, calls):
    done = host.cli("replay", "--json", "--policy", PACK, folder)
    assert done.returncode == 0 and json.loads(done.stdout)["calls"] == calls, done


def measure(calls):
    with scratch_host(install=False) as host, chdir(host.project):
        os.environ.clear()
        os.environ.update(host.env)
        folder = write_transcripts(host, calls)
        seconds = [
            cpu_timed(parse, folder),
            cpu_timed(lambda: sum(1 for _ in events(folder))),
            *(cpu_timed(play, folder, Replayer(policy)) for policy in (PACK, EXAMPLE)),
            timed(whole_command, host, folder, calls),
        ]
    return [f"{calls:,}", *(f"{calls / each:,.0f}" for each in seconds)]


if __name__ == "__main__":
    head = ["Calls", "Parsing", "Reading", PACK, "With purposes", "Whole command"]
    print_table(head, list(map(measure, map(int, sys.argv[1:] or (2000, 20_000)))))
