"""What masking costs, and how often it masks ordinary source.

    python benchmarks/masking.py

Times are CPU times of the whole step after a call, in a gate that runs in this process.
"""

from __future__ import annotations

import sysconfig
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import cpu_timed, ms, print_table
from support.made_up import PASSWORD, TOKEN

from gatekeeper import Gate
from gatekeeper.core.secrets.finder import SecretFinder
from gatekeeper.facts.secret_formats import vendor_formats
from gatekeeper.session import Session

SIZES = {"5 KB": 5_000, "10 KB": 10**4, "100 KB": 10**5, "1 MB": 10**6, "10 MB": 10**7}
SUFFIXES = (".py", ".pyi", ".js", ".ts", ".json", ".md", ".yaml", ".toml", ".txt")


def sources() -> Iterator[bytes]:
    for path in sorted(Path(sysconfig.get_path("purelib")).rglob("*")):
        if path.suffix in SUFFIXES and path.is_file():
            yield path.read_bytes()


def project(root: Path, files: int) -> Session:
    for number in range(files):
        folder = root / f"src/p{number // 1000}/m{number // 20}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"f{number}.{'json' if number % 4 == 0 else 'py'}").touch()
    (root / ".env").write_text(f"DB_PASSWORD={PASSWORD}\n")
    time.sleep(0.1)  # a file that has only just changed is read again
    return Gate.load("builtin:coding", project=root).session()


def cost(session: Session, text: str, rounds: int) -> float:
    calls = (session.before("Read", {"file_path": "README.md"}) for _ in range(rounds))
    return median(cpu_timed(session.returned, call, {"content": text}) for call in calls)


def main() -> None:
    finder, lines, found = SecretFinder(library=vendor_formats), 0, Counter[str]()
    for data in sources():
        lines += data.count(b"\n")
        found.update(span.name for span in finder.find(data))
    print(f"{found.total()} masks in {lines:,} lines of installed packages: {dict(found)}\n")
    plain = b"".join(sources())[: max(SIZES.values())].decode(errors="replace")
    leaky = "".join(f"{plain[n : n + 2000]} {TOKEN} {PASSWORD} " for n in range(0, 10**7, 2000))
    rows = []
    for files in (1_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            session = project(Path(folder), files)
            first, empty = cost(session, "", 1), cost(session, "", 200)
            for kind, text in ("no secret", plain), ("two in each 2 KB", leaky):
                times = [cost(session, text[:n], max(3, 10**6 // n)) for n in SIZES.values()]
                rows.append([f"{files:,} files, {kind}", *map(ms, (first, empty, *times))])
    print_table(["ms", "First", "Empty", *SIZES], rows)


if __name__ == "__main__":
    main()
