"""Pages built by script, in a real Chromium. Every address in them is a loopback server's."""

import os
import socket
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
from web.sites import Reply, guide, moved, pdf, saved_path

from gatekeeper.actions import Served
from gatekeeper.web import render
from gatekeeper.web.access import Access
from gatekeeper.web.action import WebMarkdown
from gatekeeper.web.chromium import find_chromium
from gatekeeper.web.job import run_job
from gatekeeper.web.types import GiveUp, Job

needs_chromium = pytest.mark.skipif(not find_chromium(os.environ), reason="needs Chromium")
FILL = "document.querySelector('#app').innerHTML = `<h1>Built</h1><pre>late_${6 * 7}()</pre>`;"


def app(script, around=""):
    return Reply(f"<title>App</title><body>{around}<div id=app></div><script>{script}</script>")


@pytest.fixture
def call_for(make_call):
    browser = {"GATEKEEPER_CHROMIUM": find_chromium(os.environ) or ""}
    return lambda url, **fields: make_call(url, env=browser, **fields)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    for name, seconds in {"POLL": 0.03, "SETTLED": 0.2, "PATIENCE": 1.0}.items():
        monkeypatch.setattr(render, name, seconds)


def test_the_setting_names_the_browser_and_nothing_else_is_tried(tmp_path):
    for name in ("chromium", "mine"):
        (tmp_path / name).touch(0o755)
    env = {"PATH": str(tmp_path)}
    assert find_chromium(env) == str(tmp_path / "chromium")
    assert find_chromium(env | {"GATEKEEPER_CHROMIUM": "mine"}) == str(tmp_path / "mine")
    assert find_chromium(env | {"GATEKEEPER_CHROMIUM": "missing"}) is None


def test_a_page_with_content_starts_no_browser(saved, serve, make_call):
    site = serve({"/": guide("<script src=/app.js></script>")})
    assert "Step 3" in saved(make_call(site.url, env={"GATEKEEPER_CHROMIUM": "/bin/false"}))
    assert site.paths == ["/"]


@needs_chromium
def test_a_shell_with_menus_waits_for_its_data(saved, serve, call_for):
    def slow(request):
        time.sleep(0.5)
        return Reply("<h1>Built</h1><pre>from_the_api()</pre><img src=/logo.png>")

    menus = "<div><a href=/a>Guides</a> <a href=/b>Reference</a></div><p>Loading the docs…</p>"
    script = """fetch('/api').then(r => r.text()).then(text => {
        document.querySelector('p').remove();
        document.querySelector('#app').attachShadow({mode: 'open'}).innerHTML = text; })"""
    site = serve({"/": app(script, menus), "/api": moved("/data"), "/data": slow})
    text = saved(call_for(site.url))
    assert "from_the_api()" in text and "Loading" not in text
    assert site.paths == ["/", "/api", "/data"]


@needs_chromium
def test_a_script_may_redirect(saved, serve, call_for):
    routes = {
        "/": app("location = '/hop'"),
        "/hop": moved("/v2/find?q='a'"),  # the browser spells this otherwise
        "/v2/find?q='a'": guide("<p>See <a href=next>the next page</a>."),
        "/get": app("location = '/m.pdf'"),
        "/m.pdf": Reply(pdf("Alpha"), "application/pdf"),
    }
    site = serve(routes)
    assert f"({site.url}/v2/next)" in saved(call_for(site.url))
    assert "## Page 1\n\nAlpha" in saved(call_for(f"{site.url}/get"))


@needs_chromium
def test_the_browser_reaches_nothing_that_the_rules_deny(saved, serve, call_for):
    denied = serve({})
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        there = denied.url
        tags = "".join(f"<link rel={rel} href={there}/{rel}>" for rel in ("prefetch", "preconnect"))
        tags += f"<iframe src={there}/frame></iframe><img src={there}/image>"
        tags += f'<script type=speculationrules>{{"prefetch": [{{"urls": ["{there}/"]}}]}}</script>'
        script = f"""{FILL}
            const tries = [
              () => fetch('{there}/fetch'), () => fetch('/hop'), () => open('{there}/window'),
              () => new WebSocket('ws://127.0.0.1:{denied.port}/'),
              () => new EventSource('{there}/events'), () => navigator.sendBeacon('{there}/beacon'),
              () => new Worker('/worker.js'), () => new SharedWorker('/worker.js'),
              () => {{
                const urls = 'stun:127.0.0.1:{udp.getsockname()[1]}';
                const peer = new RTCPeerConnection({{iceServers: [{{urls}}]}});
                peer.createDataChannel('a'); peer.setLocalDescription();
              }}];
            for (const attempt of tries) try {{ attempt(); }} catch {{}}"""
        worker = f"fetch('{there}/worker'); new WebSocket('ws://127.0.0.1:{denied.port}/')"
        routes = {"/": app(script, tags), "/worker.js": Reply(worker, "text/javascript")}
        site = serve(routes | {"/hop": moved(f"{there}/redirected")})
        call = call_for(site.url, objection=lambda url: "deny" if there in url else None)
        assert "late_42()" in saved(call)
        assert {"/hop", "/worker.js"} <= set(site.paths)
        assert not denied.connections
        with pytest.raises(BlockingIOError):
            udp.recv(1)


@needs_chromium
def test_a_script_that_leaves_for_a_denied_address_hands_the_call_back(run, serve, call_for):
    denied = serve({"/": guide()})
    site = serve({"/": app(f"location = '{denied.url}/'")})
    call = call_for(site.url, objection=lambda url: "deny" if denied.url in url else None)
    assert run(call).why == "host_denied"
    assert not denied.connections


@needs_chromium
def test_a_page_that_stays_empty_without_an_unapproved_host_is_handed_back(run, serve, call_for):
    other = serve({})
    tag = f"<p>Loading…</p><script src=http://localhost:{other.port}/app.js></script>"
    assert run(call_for(serve({"/": app("0", tag)}).url)).why == "loads_not_permitted"
    assert not other.connections


def test_a_browser_that_fails_hands_the_call_back(run, serve, make_call):
    call = make_call(serve({"/": app(FILL)}).url, env={"GATEKEEPER_CHROMIUM": "false"})
    assert run(call).why == "render_failed"


@needs_chromium
@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc")
def test_an_endless_script_leaves_no_process_behind(serve, call_for, tmp_path, monkeypatch):
    def alive():
        commands = []
        for process in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                commands.append(process.read_bytes())
        return [command for command in commands if os.fsencode(scratch[0]) in command]

    def later(request):
        time.sleep(0.3)
        return moved("/spinning")

    def judge(url, is_page):
        if not url.endswith("/spinning"):
            return Access(call, site.url)(url, is_page)
        scratch.extend(folder.glob("gatekeeper-*"))
        running.extend(alive())
        raise TimeoutError  # as the deadline would, without the wait

    scratch, running = [], []
    tags = "<script async src=/later.js></script><script src=/spin.js></script>"
    spin = Reply("while (true);", "text/javascript")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        monkeypatch.setattr(tempfile, "tempdir", name)
        site = serve({"/": app("", tags), "/spin.js": spin, "/later.js": later})
        call = call_for(site.url)
        with pytest.raises(GiveUp, match="took over"):
            run_job(Job(site.url, str(tmp_path)), call.env, judge)
        assert running
        for _ in range(200):
            if not alive():
                break
            time.sleep(0.1)
        assert not alive()


@needs_chromium
def test_a_pages_requests_keep_to_origins_cookies_and_approved_hosts(run, serve, call_for):
    shared = Reply("for_all", headers={"Access-Control-Allow-Origin": "*"})
    other = serve({"/open": shared, "/closed": Reply("for_itself")})
    urls = [f"{other.url}/open", f"{other.url}/closed", f"http://localhost:{other.port}/", "/api"]
    script = f"""document.cookie = 'c=3';
        Promise.all({urls}.map(url => fetch(url).then(r => r.text(), () => 'no'))).then(texts =>
            document.querySelector('#app').innerHTML = `<pre>${{texts}} ${{document.cookie}}`)"""
    page = Reply(app(script).body, headers={"Set-Cookie": "a=1", "set-cookie": "b=2"})
    site = serve({"/": page, "/api": lambda request: Reply(request.headers["Cookie"])})
    pointer = run(call_for(site.url)).text
    assert "for_all,no,no,a=1; b=2; c=3 a=1; b=2; c=3" in saved_path(pointer).read_text()
    assert "loads from localhost," in pointer and "/" not in other.paths


@needs_chromium
def test_a_developers_own_browser_settings_are_not_taken(serve, make_call, tmp_path):
    grid = serve({})
    env = {
        "GATEKEEPER_CHROMIUM": find_chromium(os.environ),
        "SELENIUM_REMOTE_URL": grid.url,
        "NODE_OPTIONS": f"--require {tmp_path}/missing.js",
        "PWDEBUG": "1",
    }
    assert isinstance(WebMarkdown().run(make_call(serve({"/": app(FILL)}).url, env=env)), Served)
    assert not grid.connections


@needs_chromium
def test_collapsed_sections_are_opened_and_a_click_can_only_read(saved, serve, call_for):
    script = """document.querySelector('#app').innerHTML = `<h1>API</h1><pre>v1</pre>
        <button aria-expanded=false><b>GET</b> <span>/parcels</span></button>
        <p>See below.</p><p class=aside>unseen</p>
        <p class=row><span>weight</span><span>integer</span>`;
        document.querySelector('button').onclick = async ({currentTarget: button}) => {
            fetch('/write', {method: 'POST'}).catch(() => 0);
            button.insertAdjacentHTML('afterend', await (await fetch('/more')).text()); }"""
    routes = {
        "/": app(script, "<link rel=stylesheet href=/a.css>"),
        "/a.css": Reply(".aside {display: none} .row {display: flex}", "text/css"),
        "/more": Reply("<p>409 Key reused</p>"),
    }
    site = serve(routes)
    text = saved(call_for(site.url))
    assert "/parcels" in text and "409 Key reused" in text and "weight integer" in text
    assert "unseen" not in text and "/write" not in site.paths


def test_a_shell_with_much_to_read_is_saved_with_a_note_if_it_cannot_be_rendered(
    run, serve, make_call
):
    labels = "".join(f"<li>Filter {n}" for n in range(250))
    site = serve({"/": app(FILL, f"<h1>Plans</h1><ul>{labels}</ul>")})
    answer = run(make_call(site.url, env={"GATEKEEPER_CHROMIUM": "missing"}))
    assert "note: Content may be missing: it is built by script" in answer.text
