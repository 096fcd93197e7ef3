"""What looking at a repository adds to a call, in repositories of 1,000 and 100,000 files.

    python benchmarks/repository.py [FILES]...

Each figure is the median time of one PreToolUse event, from connecting to the resident gate until
its reply. No command is run. The repository has 100 files to a folder, one edited file and one
untracked file.
"""

from __future__ import annotations

import sys
import time
from statistics import median

from harness import Speaker, call_of, ms, print_table, scratch_host, timed
from support.repository import Repo

CALLS = {
    "git status": "pass",
    "git commit -am x && git push": "pass",
    "echo x > new.txt": "pass",
    "rm -rf node_modules": "pass",
    "rm notes.txt": "pass",
    "rm -r src/d0": "pass",
    "git checkout -- src/d1": "pass",
    "git reset --hard": "ask uncommitted-work",
    "find . -name '*.txt' -delete": "pass",
}
ROUNDS = 15


def measure(files: int) -> list[float]:
    with scratch_host() as host:
        repo = Repo(host.project, files=None)
        repo.git("config", "gc.auto", "0")
        for number in range(files):
            host.write(host.project / f"src/d{number // 100}/m{number}.py", f"{number % 100}\n")
        time.sleep(1.1)  # or git would read every file again, as it may have changed that second
        repo.git("add", "-A")
        repo.git("commit", "-qm", "Start")
        for name in ("src/d0/m0.py", "notes.txt", "node_modules/a/index.js"):
            host.write(host.project / name, "work\n")
        speaker, medians = Speaker(host), []
        for command, expected in CALLS.items():
            times = []
            for _ in range(ROUNDS):
                verdict = speaker.before(call_of("Bash", command=command))
                assert verdict == expected, (command, verdict)
                times.append(speaker.took)
            medians.append(median(times))
        return [*medians, median(timed(repo.git, "status") for _ in range(ROUNDS))]


def main() -> None:
    sizes = [int(each) for each in sys.argv[1:]] or [1_000, 100_000]
    names = [*(f"`{command}`" for command in CALLS), "For comparison: running `git status`"]
    columns = [map(ms, measure(size)) for size in sizes]
    print_table(
        ["Call", *(f"{size:,} files, ms" for size in sizes)], zip(names, *columns, strict=True)
    )


if __name__ == "__main__":
    main()
