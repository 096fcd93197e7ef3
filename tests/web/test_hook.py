"""WebFetch through the real hook process, and `gatekeeper fetch`."""

import json
import os
import pty
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from click.testing import CliRunner
from web.sites import SAVING_POLICY, Reply, guide, moved, saved_path

from gatekeeper.cli.fetch import command

POLICY = f"""{SAVING_POLICY}\
  - id: no-payroll
    when: {{tool: WebFetch, args: {{url: {{type: string, pattern: payroll}}}}}}
    then: deny
    message: Not that page.
"""
SUMMARY = {"result": "A SUMMARY", "url": "", "code": 200, "codeText": "OK", "bytes": 9}
PAGE = guide("<h2>Connect</h2><pre>connect(retries=3)</pre>")


@pytest.fixture(scope="module")
def host(make_module_host):
    return make_module_host(POLICY)


@pytest.fixture
def fetch(host, monkeypatch):
    """`gatekeeper fetch`, in this process."""
    monkeypatch.chdir(host.project)
    env = dict.fromkeys(os.environ) | host.env
    return lambda *arguments: CliRunner().invoke(command, arguments, env=env)


def web_fetch(host, url):
    return host.before("WebFetch", {"url": url, "prompt": "How do I connect?"})


def test_the_model_gets_a_pointer_in_place_of_the_page(host, serve):
    answer = web_fetch(host, serve({"/": PAGE}).url)
    path = saved_path(answer.message)
    assert answer.brief == "reroute web-markdown"
    assert path.parent.parent == host.home / ".claude/web-fetch"
    assert "connect(retries=3)" in path.read_text() and "retries" not in answer.message


def test_a_fallback_passes_and_is_logged(host, serve):
    answer = web_fetch(host, serve({"/": Reply("Only text.", "text/plain")}).url)
    assert answer.verdict == "pass"
    assert host.audit()[-1]["fallback"] == "plain_text"


def test_a_policy_rule_holds_on_a_redirect(host, serve):
    site = serve({"/": moved("/payroll"), "/payroll": PAGE})
    web_fetch(host, site.url)
    assert site.paths == ["/"]
    assert host.audit()[-1]["fallback"] == "host_denied"


def test_a_page_is_fetched_only_after_the_users_approval(make_host, serve):
    site = serve({"/": PAGE})
    host = make_host(POLICY, {"permissions": {"ask": ["WebFetch(domain:127.0.0.1)"]}})
    answer = web_fetch(host, site.url)
    assert answer.verdict == "pass" and not site.connections
    shown = host.returned(answer.call, SUMMARY | {"durationMs": 1})
    assert "A SUMMARY" not in shown
    assert "connect(retries=3)" in saved_path(shown).read_text()


def test_a_slow_page_does_not_hold_up_another_call(host, serve):
    asked, judged = threading.Event(), threading.Event()

    def slow(request):
        asked.set()
        judged.wait(25)
        return PAGE

    with ThreadPoolExecutor() as pool:
        fetching = pool.submit(web_fetch, host, serve({"/": slow}).url)
        assert asked.wait(25)
        assert host.before("Read", {"file_path": str(host.project / "a.py")}).verdict == "pass"
        assert not fetching.done()
        judged.set()
        assert fetching.result().verdict == "reroute"


def test_a_dry_run_fetches_nothing(host, serve):
    site = serve({"/": PAGE})
    check = ["check", *host.policy_option, "WebFetch", f"url={site.url}", "--json"]
    assert json.loads(host.cli(*check, "prompt=Read it").stdout)["verdict"] == "reroute"
    assert json.loads(host.cli(*check, "prompt=summary: it").stdout)["verdict"] == "pass"
    assert not site.connections


def test_fetch_saves_the_same_file_as_the_hook(host, fetch, serve):
    url = serve({"/": guide("<h2 id=c>Con&#x9b;\u202enect</h2>", "A &#x202e;title")}).url
    done = fetch(f"{url}/#c")
    assert (done.exit_code, done.stderr) == (0, "")
    assert saved_path(done.stdout) == saved_path(web_fetch(host, f"{url}/").message)
    assert done.stdout.startswith("Saved A title\n") and "\u202e" not in done.stdout
    page = json.loads(fetch("--json", f"{url}/#c").stdout)
    assert page["saved"] and page["fragment_line"] == page["outline"][1]["line"]


def test_fetch_says_why_a_page_was_not_saved(host, fetch, serve):
    site = serve({"/": Reply("Only text.", "text/plain"), "/payroll": PAGE})
    done = fetch(site.url)
    assert done.exit_code == 1 and "[plain_text]" in done.stderr and "--save-text" in done.stderr
    assert fetch("--save-text", site.url).exit_code == fetch("--verbatim", site.url).exit_code == 0
    done = fetch("--json", *host.policy_option, f"{site.url}/payroll")
    assert json.loads(done.stdout)["fallback"] == "host_denied" and "/payroll" not in site.paths


def test_fetch_shows_progress_on_a_terminal(host, serve):
    screen, terminal = pty.openpty()
    typed = [host.command, "fetch", serve({"/": PAGE}).url]
    env, shown = host.env | {"TERM": "xterm"}, b""
    with subprocess.Popen(typed, cwd=host.project, env=env, stdout=terminal, stderr=terminal):
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"Connecting" in shown and b"Saved" in shown
