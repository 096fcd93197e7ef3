"""CPU time of turning pages into markdown, beside trafilatura and Defuddle, and how it scales.

    python benchmarks/extraction.py [FOLDER]

FOLDER holds `*.html` pages; without it, pages are generated. Defuddle is installed from npm into
`.tools/defuddle`. Each extractor is warmed up first and gets each page as text, so imports, the
download and decoding are left out. A page's time is the least of its rounds.
"""

from __future__ import annotations

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from w3lib.encoding import html_to_unicode

from gatekeeper.web.extract import extract
from gatekeeper.web.lines import lay_out

TOOLS = Path(__file__).resolve().parent.parent / ".tools/defuddle"
PACKAGES = ("defuddle@0.19", "linkedom@0.18")
URL = "https://docs.example/guide/"
USUAL_SECTIONS = 50  # about 100 KB, the usual size of a documentation page
SCALES = (1, 2, 5, 10)
WORDS = "the client sends each request with a timeout and reads its reply from one pool".split()  # noqa: SIM905

DEFUDDLE = """
import {readFileSync} from "node:fs";
import {parseHTML} from "linkedom";
import {Defuddle} from "defuddle/node";

const {pages, url, rounds} = JSON.parse(readFileSync(0, "utf8"));
async function seconds(html) {
  const start = process.cpuUsage();
  await Defuddle(parseHTML(html).document, url, {markdown: true, useAsync: false});
  const {user, system} = process.cpuUsage(start);
  return (user + system) / 1e6;
}
await seconds(pages[0]);
const times = pages.map(() => Infinity);
for (let round = 0; round < rounds; round++)
  for (const [n, html] of pages.entries()) times[n] = Math.min(times[n], await seconds(html));
console.log(JSON.stringify(times));
"""


def generate(sections: int, seed: int = 0) -> str:
    """A reference page: a menu, and sections with prose, highlighted code, terms and a table."""
    chance = random.Random(seed)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, k=count))

    def section(n: int) -> str:
        code = "\n".join(
            f'    <span class="n">{words(1)}</span> <span class="o">=</span> {line}'
            for line in range(8)
        )
        rows = "".join(f"<tr><td><code>{words(1)}</code><td>{words(8)}" for _ in range(3))
        return (
            f'<section id="s{n}"><h2>{words(3)}<a class="headerlink" href="#s{n}">¶</a></h2>'
            f'<p>{words(50)} <a href="../api/#s{n}"><code>{words(1)}</code></a> {words(30)}.</p>'
            f'<div class="highlight-python"><pre>def call_{n}():\n{code}</pre></div>'
            f"<dl><dt>{words(2)}<dd><p>{words(30)}.</dl>"
            f"<table><tr><th>Name<th>Meaning{rows}</table></section>"
        )

    menu = "".join(f'<li><a href="#s{n}">{words(3)}</a>' for n in range(sections))
    return (
        f"<!doctype html><html><head><title>Guide</title></head><body><nav><ul>{menu}</ul></nav>"
        f"<main><h1>Guide</h1>{''.join(map(section, range(sections)))}</main></body></html>"
    )


def with_gatekeeper(html: str) -> object:
    return lay_out("", extract(html, URL).document, "")


def with_trafilatura(html: str) -> object:
    import trafilatura

    return trafilatura.extract(html, url=URL, output_format="markdown", include_links=True)


def cpu_times(convert: Callable[[str], object], pages: list[str], rounds: int) -> list[float]:
    def seconds(html: str) -> float:
        start = time.process_time()
        convert(html)
        return time.process_time() - start

    seconds(pages[0])
    by_round = [[seconds(html) for html in pages] for _ in range(rounds)]
    return [min(times) for times in zip(*by_round, strict=True)]


def defuddle_times(pages: list[str], rounds: int) -> list[float]:
    if not (TOOLS / "node_modules/defuddle").exists():
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(TOOLS)]
        subprocess.run([*install, *PACKAGES], check=True)
    done = subprocess.run(
        ["node", "--input-type=module", "--eval", DEFUDDLE],
        input=json.dumps({"pages": pages, "url": URL, "rounds": rounds}),
        cwd=TOOLS,
        capture_output=True,
        text=True,
        check=True,
    )
    times: list[float] = json.loads(done.stdout.splitlines()[-1])
    return times


def compare(pages: list[str], rounds: int) -> None:
    times = {
        "gatekeeper": cpu_times(with_gatekeeper, pages, rounds),
        "trafilatura": cpu_times(with_trafilatura, pages, rounds),
        "Defuddle": defuddle_times(pages, rounds),
    }
    size = statistics.median(map(len, pages)) / 1e3
    print(f"{len(pages)} pages, median {size:.0f} KB; CPU time, and its ratio to Defuddle's\n")
    print(f"{'':12}{'median ms':>10}{'ratio':>8}{'total s':>10}{'ratio':>8}")
    peer = times["Defuddle"]
    for name, each in times.items():
        median = statistics.median(each)
        print(
            f"{name:12}{median * 1e3:10.1f}{median / statistics.median(peer):8.3f}"
            f"{sum(each):10.2f}{sum(each) / sum(peer):8.3f}"
        )


def peak_memory() -> int:
    """In bytes. On Linux `ru_maxrss` starts from the parent's peak, so it is not used there."""
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure_one(path: Path) -> None:
    """Run in a new process, so that the peak is this page's own."""
    with_gatekeeper(generate(1))
    before = peak_memory()
    html = path.read_text(encoding="utf-8")
    with_gatekeeper(html)
    grown = peak_memory() - before
    print(json.dumps([cpu_times(with_gatekeeper, [html], 3)[0], grown]))


def scaling() -> None:
    print("\nOne generated page at growing sizes; the last two columns stay level if linear\n")
    print(f"{'size':>5}{'KB':>8}{'CPU ms':>9}{'peak MB':>9}{'ms/100 KB':>11}{'MB/100 KB':>11}")
    for scale in SCALES:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            size = file.write(generate(USUAL_SECTIONS * scale))
            file.flush()
            command = [sys.executable, __file__, "--measure-one", file.name]
            seconds, grown = json.loads(subprocess.check_output(command))
        print(
            f"{scale:4}x{size / 1e3:8.0f}{seconds * 1e3:9.1f}{grown / 1e6:9.1f}"
            f"{seconds * 1e8 / size:11.1f}{grown / 10 / size:11.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--measure-one", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure_one:
        measure_one(args.measure_one)
        return
    if args.folder:
        paths = sorted(args.folder.glob("*.html"))
        pages = [html_to_unicode(None, path.read_bytes())[1] for path in paths]
    else:
        pages = [generate(10 + 8 * seed, seed) for seed in range(11)]
    if not pages:
        parser.error(f"no *.html in {args.folder}")
    compare(pages, args.rounds)
    scaling()


if __name__ == "__main__":
    main()
