"""The whole action, with its child process, against a site on loopback."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from web.sites import Reply, guide, html, moved, pdf, saved_path

from gatekeeper.actions import HandedBack, Served
from gatekeeper.web.access import Access
from gatekeeper.web.action import WebMarkdown
from gatekeeper.web.job import run_job
from gatekeeper.web.types import GiveUp, Job

run = WebMarkdown().run


def saved(call):
    answer = run(call)
    assert isinstance(answer, Served), answer
    return saved_path(answer.text).read_bytes().decode()


def test_a_page_is_saved_and_the_pointer_leads_into_it(serve, make_call, tmp_path):
    site = serve({"/old": moved("/"), "/": guide("<h2>Set up</h2><p id='key'>The key is here.")})
    pointer = run(make_call(f"{site.url}/old#key")).text
    path = saved_path(pointer)
    lines = path.read_text().splitlines()
    assert path == tmp_path / ".claude/web-fetch/-srv-shop/Guide.md"
    assert f"\nlines: {len(lines)}\n" in pointer
    assert f"\n{lines.index('## Set up') + 1} ## Set up" in pointer
    assert f"#key starts at line {lines.index('The key is here.') + 1}\n" in pointer
    header = next(yaml.safe_load_all(path.read_text()))
    assert (header["title"], header["source"]) == ("Guide", f"{site.url}/old")
    assert header["found-at"] == f"{site.url}/"
    assert abs(header["fetched"].timestamp() - time.time()) < 3600


def test_markdown_is_asked_for_first_and_kept_as_it_comes(serve, make_call):
    source = "# Intro\r\n\r\n    indented *as is*\r\n<b>raw</b>  \r\n"
    site = serve({"/": Reply(source, "text/markdown")})
    assert saved(make_call(site.url)).endswith(f"---\n\n{source}")
    assert site.requests[0].headers["Accept"].startswith("text/markdown,")


def test_a_pdf_is_saved_with_page_markers(serve, make_call):
    site = serve({"/m.pdf": Reply(pdf("Alpha", "", "## Page 9"), "application/pdf")})
    pointer = run(make_call(f"{site.url}/m.pdf#page=3")).text
    lines = saved_path(pointer).read_text().splitlines()
    assert saved_path(pointer).name == "Manual.md"
    assert [line for line in lines if line.startswith("#")] == [f"## Page {n}" for n in (1, 2, 3)]
    assert lines[lines.index("## Page 1") + 2] == "Alpha"
    assert f"starts at line {lines.index('## Page 3') + 1}\n" in pointer
    assert "1 of 3 pages have no text" in pointer


@pytest.mark.parametrize(
    ("text", "encoding", "kind", "head"),
    [
        ("保管温度①", "cp932", "text/html; charset=Shift_JIS", "<meta charset=utf-8>"),
        ("보관 온도", "euc-kr", "text/html", "<meta charset=euc-kr>"),
        ("“café”", "cp1252", "text/html; charset=iso-8859-1", ""),
        ("“café”", "cp1252", "text/html", ""),
        ("“café”", "utf-8", "text/html", ""),
        ("温度", "utf-16", "text/html", ""),
        ("温度", "utf-8", "", ""),
        ("温度", "utf-8-sig", "text/html; charset=iso-8859-1", ""),
    ],
)
def test_a_page_is_decoded_as_a_browser_would(serve, make_call, text, encoding, kind, head):
    site = serve({"/": Reply(html(f"<p>{text}</p>", head=head).encode(encoding), kind)})
    assert f"\n{text}\n" in saved(make_call(site.url))


def test_an_xml_declaration_names_the_encoding(serve, make_call):
    page = '<?xml version="1.0" encoding="koi8-r"?>' + html("<p>Температура</p>")
    site = serve({"/": Reply(page.encode("koi8-r"), "application/xhtml+xml")})
    assert "\nТемпература\n" in saved(make_call(site.url))


def test_refresh_redirects_are_followed(serve, make_call):
    routes = {
        "/": Reply("<meta http-equiv=Refresh content=\"3; URL='b'\"><p>This page has moved."),
        "/b": Reply(kind="text/plain", headers={"Refresh": "0; url=/c"}),
        "/c": guide("<pre>arrived()</pre>", head="<meta http-equiv=refresh content='600;url=/x'>"),
    }
    site = serve(routes)
    assert "arrived()" in saved(make_call(site.url))
    assert site.paths == ["/", "/b", "/c"]


@pytest.mark.parametrize(
    ("refresh", "paths"),
    [("0 url=/it's", ["/", "/it's"]), ("1800; url=/it's", ["/"]), ("5", ["/"]), ("0;", ["/"])],
)
def test_a_refresh_is_a_redirect_only_if_it_is_soon_and_leads_away(
    serve, make_call, refresh, paths
):
    site = serve({"/": Reply(html(), headers={"Refresh": refresh}), "/it's": guide()})
    assert "Step 3" in saved(make_call(site.url))
    assert site.paths == paths


def test_each_route_of_a_scripts_site_has_its_own_file(serve, make_call):
    site = serve({"/": guide()})
    one, two, again = (run(make_call(f"{site.url}/#/{name}")).text for name in "aba")
    assert saved_path(one) == saved_path(again) != saved_path(two)
    assert "fragment" not in one


@pytest.mark.parametrize(
    ("head", "why"),
    [
        (b"200 OK\r\nContent-Type: text/event-stream", "raw_file"),
        (b"500 Down\r\nContent-Type: text/html", "http_error"),
    ],
)
def test_an_unwanted_body_is_not_waited_for(serve, make_call, head, why):
    def endless(request):
        request.wfile.write(b"HTTP/1.0 " + head + b"\r\n\r\n")
        request.rfile.read(1)  # until the other side hangs up

    assert run(make_call(serve({"/": endless}).url)) == HandedBack(why)


LOGIN = "<title>Shop</title><h1>Welcome back</h1><form><input type=password></form>"
CHALLENGE = "<title>Just a moment...</title><p>Checking the connection.<script>0</script>"
SHELL = "<div id=app></div><script>0</script>"


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Reply("print(1)", "text/x-python"), "raw_file"),
        (Reply("Only text.", "text/plain"), "plain_text"),
        (Reply(html(), status=503), "http_error"),
        (Reply(html(), status=401), "login_wall"),
        (Reply("<html><body></body></html>"), "empty_page"),
        (Reply(""), "empty_page"),
        (Reply(pdf(""), "application/pdf"), "empty_page"),
        (Reply(b"%PDF-1.4 damaged", "application/pdf"), "unreadable"),
        (Reply(LOGIN), "login_wall"),
        (Reply(CHALLENGE), "bot_challenge"),
        (Reply(html(), headers={"cf-mitigated": "challenge"}), "bot_challenge"),
        (Reply(SHELL), "no_browser"),
        (moved("http://127.0.0.2/"), "redirect_not_permitted"),
    ],
)
def test_the_standard_tool_takes_over(serve, make_call, tmp_path, reply, why):
    call = make_call(serve({"/": reply}).url, env={"GATEKEEPER_CHROMIUM": "/no/such/browser"})
    assert run(call) == HandedBack(why)
    assert not list(tmp_path.rglob("*.md"))


def test_some_calls_are_handed_back_with_no_request(serve, make_call):
    site = serve({"/": guide()})
    assert run(make_call(site.url, prompt=" Summary: how?")) == HandedBack("summary_requested")
    assert run(make_call(site.url, [])) == HandedBack("host_not_permitted", again=True)
    assert run(make_call(site.url, ["*"])) == HandedBack("private_address")
    assert run(make_call(site.url.replace("http", "ftp"))) == HandedBack("bad_url")
    assert not site.connections


def test_save_text_saves_text_but_not_bytes(serve, make_call):
    source = "# not a heading\nprint(1)\n"
    site = serve({"/a.py": Reply(source, "text/x-python"), "/b": Reply(b"\x89PNG\0", "image/png")})
    pointer = run(make_call(f"{site.url}/a.py", options={"save_text": True})).text
    assert saved_path(pointer).read_text().endswith(source) and "outline" not in pointer
    assert run(make_call(f"{site.url}/b", options={"save_text": True})) == HandedBack("raw_file")


def test_parallel_calls_with_one_title_get_a_file_each(serve, make_call):
    site = serve({f"/{n}": guide(f"<p>Number {n}.") for n in range(4)})
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(run, [make_call(f"{site.url}/{n}") for n in range(4)]))
    for n, answer in enumerate(answers):
        assert f"Number {n}." in saved_path(answer.text).read_text()


def test_a_folder_that_cannot_be_made_hands_the_call_back(serve, make_call, tmp_path):
    (tmp_path / ".claude").write_text("a file")
    assert run(make_call(serve({"/": guide()}).url)) == HandedBack("not_saved")


def test_headers_that_never_end_meet_the_deadline(serve, make_call, tmp_path):
    def drip(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\n")
        while True:
            request.wfile.write(b"X-More: yes\r\n")
            time.sleep(0.1)

    url = serve({"/": drip}).url
    with pytest.raises(GiveUp) as caught:
        run_job(Job(url, str(tmp_path), seconds=1.5), {}, Access(make_call(url), url))
    assert caught.value.why == "too_slow"


def test_the_gate_imports_nothing_heavy():
    script = "import sys, gatekeeper.web.action, gatekeeper.web.chromium; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"httpx", "lxml", "trafilatura", "playwright", "pypdfium2", "w3lib"}
