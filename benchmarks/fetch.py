"""What a fetch costs beyond extracting its page, with and without a running fork server.

    python benchmarks/fetch.py

A generated page of about 80 KB is served on loopback. The ways take turns, and each figure is the
median of the elapsed times. With no fork server, a page pays for a new Python and its imports.
"""

from __future__ import annotations

import statistics
import time

from extraction import USUAL_SECTIONS, generate, with_gatekeeper
from harness import ms, print_table, scratch_host, timed
from web.sites import SAVING_POLICY, Reply, Site

from gatekeeper.web.forks import IDLE
from gatekeeper.web.job import fork_server, run_job
from gatekeeper.web.types import Clearance, Job

ROUNDS = 11


def main() -> None:
    html = generate(USUAL_SECTIONS)
    site = Site({"/": Reply(html)})
    with scratch_host(SAVING_POLICY) as host:

        def save() -> None:
            run_job(Job(site.url, str(host.home / "pages/a")), {}, lambda *_: Clearance(named=True))

        def through_the_hook() -> None:
            answer = host.before("WebFetch", {"url": site.url, "prompt": "Read it"})
            assert answer.verdict == "reroute", answer.message

        ways = {
            "Extraction alone": lambda: with_gatekeeper(html),
            "Saved, with no fork server yet": save,
            "Saved, with one": save,
            "Through the hook, with one": through_the_hook,
        }
        times: dict[str, list[float]] = {name: [] for name in ways}
        for _ in range(ROUNDS):
            fork_server.stop()
            for name, way in ways.items():
                times[name].append(timed(way))
                time.sleep(3 * IDLE if "yet" in name else 0)
    medians = {name: statistics.median(each) for name, each in times.items()}
    alone = medians["Extraction alone"]
    rows = [(name, ms(took), f"{took / alone:.1f}") for name, took in medians.items()]
    print_table(["One page", "ms", "Ratio to extraction"], rows)


if __name__ == "__main__":
    main()
