"""Replay's speed on made-up transcripts, beside that of only parsing the same files.

python benchmarks/replay.py [CALLS]
"""

import json
import os
import random
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from gatekeeper.hosts.claude.entries import ReadStats
from gatekeeper.hosts.claude.history import find_conversations, timed_events
from gatekeeper.reports.forecast import Forecast
from gatekeeper.reports.replay import Replayer, replay

EXAMPLE = Path(__file__).parent.parent / "examples/spec-lookup/spec-lookup.policy.yaml"
COMMANDS = (
    "git status --short && git diff --stat -- {file}",
    "grep -rn 'name_{n}' src | head -20",
    "python -m pytest tests/test_{n}.py -q 2>&1 | tail -30",
    "sed -n '1,{n}p' {file}",
    "cd src && ls -la part{n}",
    "git add {file} && git commit -m 'Change {n}'",
)
PER_CONVERSATION = 200


def some_call(chance, project):
    """Half are shell commands, and hardly two calls are the same."""
    n = chance.randrange(100_000)
    file = f"{project}/src/part{n % 40}/module{n}.py"
    if chance.random() < 0.5:
        return "Bash", {"command": chance.choice(COMMANDS).format(n=n, file=file)}
    if chance.random() < 0.6:
        return "Read", {"file_path": file}
    return "Edit", {"file_path": file, "old_string": "a" * 200, "new_string": "b" * 200}


def write_transcripts(folder, project, calls):
    chance = random.Random(1)
    for number in range(calls):
        tool, args = some_call(chance, project)
        use = {"type": "tool_use", "id": f"t{number}", "name": tool, "input": args}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "a line\n" * 300}
        rows = [("user", "Go on")] * (number % 20 == 0) + [("assistant", [use]), ("user", [result])]
        stamp = datetime.fromtimestamp(1_780_000_000 + number, UTC).isoformat()
        with (folder / f"{number // PER_CONVERSATION}.jsonl").open("a") as file:
            for index, (kind, content) in enumerate(rows):
                row = {"type": kind, "uuid": f"{number}-{index}", "timestamp": stamp}
                message = {"id": f"m{number}", "content": content}
                print(json.dumps(row | {"cwd": str(project), "message": message}), file=file)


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


def cpu_seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def main(calls):
    example = str(EXAMPLE.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        (home / "project/.git").mkdir(parents=True)
        os.environ.clear()
        os.environ["HOME"] = scratch
        os.chdir(home / "project")
        write_transcripts(home, home / "project", calls)
        parsing = cpu_seconds(parse, home)
        reading = cpu_seconds(lambda: sum(1 for _ in events(home)))
        print(f"reading: {calls / reading:,.0f} calls a second, {reading / parsing:.0f} × parsing")
        for name, policy in (("builtin:coding", "builtin:coding"), ("with purposes", example)):
            seconds = cpu_seconds(play, home, Replayer(policy))
            print(
                f"{name}: {calls / seconds:,.0f} calls a second, {seconds / parsing:.0f} × parsing"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
