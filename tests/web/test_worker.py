"""The processes that read pages: one for each, copied from a server that ends with the gate."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from web.sites import Reply, guide, saved_path

from gatekeeper.actions import Served
from gatekeeper.web.access import Access
from gatekeeper.web.action import WebMarkdown
from gatekeeper.web.job import fork_server, run_job
from gatekeeper.web.types import GiveUp, Job

run = WebMarkdown().run


def test_a_page_inherits_no_settings_and_no_cookies_from_the_one_before(serve, make_call):
    site = serve({"/": guide()})
    proxy = serve({f"{site.url}/": Reply(guide().body, headers={"Set-Cookie": "a=1"})})
    for env in ({"HTTP_PROXY": proxy.url}, {}):
        assert isinstance(run(make_call(site.url, env=env)), Served)
    assert len(proxy.requests) == len(site.requests) == 1
    assert "Cookie" not in site.requests[0].headers


def test_a_fork_server_that_has_died_is_replaced(serve, make_call):
    call = make_call(serve({"/": guide()}).url)
    run(call)
    process, _ = fork_server._running
    os.kill(process.pid, signal.SIGKILL)
    process.wait()
    assert isinstance(run(call), Served)


def test_the_fork_server_and_its_workers_end_with_the_gate(serve, tmp_path):
    asked, hung_up = threading.Event(), threading.Event()

    def never(request):
        asked.set()
        request.rfile.read(1)
        hung_up.set()

    script = f"""from gatekeeper.web.job import Job, run_job
run_job(Job({serve({"/": never}).url!r}, "."), {{}}, lambda *_: (None, True))"""
    env = {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=env) as gate:
        assert asked.wait(25)
        gate.kill()
    assert hung_up.wait(10)


def test_parallel_calls_with_one_title_get_a_file_each(serve, make_call):
    site = serve({f"/{n}": guide(f"<p>Number {n}.") for n in range(4)})
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(run, [make_call(f"{site.url}/{n}") for n in range(4)]))
    for n, answer in enumerate(answers):
        assert f"Number {n}." in saved_path(answer.text).read_text()


def test_headers_that_never_end_meet_the_deadline(serve, make_call, tmp_path):
    def drip(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\n")
        while True:
            request.wfile.write(b"X-More: yes\r\n")
            time.sleep(0.1)

    site = serve({"/": guide(), "/drip": drip})
    run(make_call(site.url))  # so that the time does not go on starting
    url = f"{site.url}/drip"
    with pytest.raises(GiveUp) as caught:
        run_job(Job(url, str(tmp_path), seconds=0.5), {}, Access(make_call(url), url))
    assert caught.value.why == "too_slow"


def test_the_gate_imports_nothing_heavy():
    script = "import sys, gatekeeper.web.action, gatekeeper.web.chromium; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"httpx", "lxml", "trafilatura", "playwright", "pypdfium2", "w3lib"}
