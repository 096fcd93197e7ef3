"""The action against a site on loopback, in this process."""

import secrets
import time

import pytest
import yaml
from web.sites import Reply, guide, html, moved, pdf, saved_path

from gatekeeper.actions import HandedBack, Served


def test_a_page_is_saved_and_the_pointer_leads_into_it(run, serve, make_call, tmp_path):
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


def test_markdown_is_asked_for_first_and_kept_as_it_comes(saved, serve, make_call):
    source = "# Intro\r\n\r\n    indented *as is*\r\n<b>raw</b>  \r\n"
    site = serve({"/": Reply(source, "text/markdown")})
    assert saved(make_call(site.url)).endswith(f"---\n\n{source}")
    assert site.requests[0].headers["Accept"].startswith("text/markdown,")


def test_a_pdf_is_saved_with_page_markers(run, serve, make_call):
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
        ("設定を書き換えたあとは、再起動してください。", "shift_jis", "text/html", ""),
        ("設定を書き換えたあとは、再起動してください。", "euc-jp", "text/html", ""),
        ("修改配置文件之后，请重新启动服务。", "gbk", "text/html", ""),
        ("“café”", "utf-8", "text/html", ""),
        ("温度", "utf-16", "text/html", ""),
        ("温度", "utf-8", "", ""),
        ("温度", "utf-8-sig", "text/html; charset=iso-8859-1", ""),
    ],
)
def test_a_page_is_decoded_as_a_browser_would(saved, serve, make_call, text, encoding, kind, head):
    site = serve({"/": Reply(html(f"<p>{text}</p>", head=head).encode(encoding), kind)})
    assert f"\n{text}\n" in saved(make_call(site.url))


def test_an_xml_declaration_names_the_encoding(saved, serve, make_call):
    page = '<?xml version="1.0" encoding="koi8-r"?>' + html("<p>Температура</p>")
    site = serve({"/": Reply(page.encode("koi8-r"), "application/xhtml+xml")})
    assert "\nТемпература\n" in saved(make_call(site.url))


def test_refresh_redirects_are_followed(saved, serve, make_call):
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
    saved, serve, make_call, refresh, paths
):
    site = serve({"/": Reply(html(), headers={"Refresh": refresh}), "/it's": guide()})
    assert "Step 3" in saved(make_call(site.url))
    assert site.paths == paths


def test_each_route_of_a_scripts_site_has_its_own_file(run, serve, make_call):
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
def test_an_unwanted_body_is_not_waited_for(run, serve, make_call, head, why):
    def endless(request):
        request.wfile.write(b"HTTP/1.0 " + head + b"\r\n\r\n")
        request.rfile.read(1)  # until the other side hangs up

    assert run(make_call(serve({"/": endless}).url)).why == why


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
def test_the_standard_tool_takes_over(run, serve, make_call, tmp_path, reply, why):
    call = make_call(serve({"/": reply}).url, env={"GATEKEEPER_CHROMIUM": "/no/such/browser"})
    assert run(call).why == why
    assert not list(tmp_path.rglob("*.md"))


def test_some_calls_are_handed_back_with_no_request(run, serve, make_call):
    site = serve({"/": guide()})
    assert run(make_call(site.url, prompt=" Summary: how?")) == HandedBack("summary_requested")
    assert run(make_call(site.url, [])) == HandedBack("host_not_permitted", again=True)
    assert run(make_call(site.url, ["*"])).why == "private_address"
    assert run(make_call(site.url.replace("http", "ftp"))) == HandedBack("bad_url")
    assert not site.connections


def test_save_text_saves_text_but_not_bytes(run, serve, make_call):
    source = "# not a heading\nprint(1)\n"
    site = serve({"/a.py": Reply(source, "text/x-python"), "/b": Reply(b"\x89PNG\0", "image/png")})
    pointer = run(make_call(f"{site.url}/a.py", options={"save_text": True})).text
    assert saved_path(pointer).read_text().endswith(source) and "outline" not in pointer
    assert run(make_call(f"{site.url}/b", options={"save_text": True})).why == "raw_file"


def test_a_folder_that_cannot_be_made_hands_the_call_back(run, serve, make_call, tmp_path):
    (tmp_path / ".claude").write_text("a file")
    assert run(make_call(serve({"/": guide()}).url)).why == "not_saved"


def test_a_fallback_says_that_the_result_is_a_summary(run, serve, make_call):
    url = serve({"/": Reply("Only text.", "text/plain"), "/down": Reply(status=503)}).url
    assert "is a summary" in (note := run(make_call(url)).note) and '"verbatim:"' in note
    assert "is a summary" in (note := run(make_call(f"{url}/down")).note) and "verbatim" not in note


def test_verbatim_saves_the_whole_page_or_the_file_as_it_is(saved, run, serve, make_call):
    source = f"{'word ' * 900}\r\n\tdata:image/png;base64,{'QUJD' * 99}\n"
    page = Reply(html().replace("</main>", "</main><footer>All rights reserved.</footer>"))
    url = serve({"/": page, "/a": Reply(source, "text/plain"), "/b": Reply(b"\0", "image/png")}).url
    assert "All rights" not in saved(make_call(url))
    assert "All rights" in saved(make_call(url, prompt=" Verbatim: all of it"))
    assert saved(make_call(f"{url}/a", prompt="verbatim:")).endswith(f"---\n\n{source}")
    binary = run(make_call(f"{url}/b", prompt="verbatim:"))
    assert binary.why == "raw_file" and "verbatim" not in binary.note


def test_a_host_that_the_client_fetched_is_served_first_but_not_a_one_time_link(
    run, outside, make_call
):
    _, site, env = outside({"/?page=2": guide()})
    known = {"hosts": [], "env": env, "fetched": "docs.example".__eq__}
    assert isinstance(run(make_call("https://docs.example/?page=2", **known)), Served)
    once = make_call("https://docs.example/?token=a", **known)
    assert run(once) == HandedBack("tool_first", again=True)
    assert site.paths == ["/?page=2"]


def test_no_answer_of_a_one_time_link_replaces_another(run, serve, make_call, tmp_path):
    answers = iter(["The first answer.", "It has expired."])
    url = serve({"/?token=a": lambda request: guide(f"<p>{next(answers)}")}).url + "/?token=a"
    pointers = [run(make_call(url, ran=True, summary=text)).text for text in ("Good.", "Gone.")]
    files = {path.read_text().splitlines()[-1]: path for path in tmp_path.rglob("*.md")}
    assert set(files) == {"The first answer.", "It has expired.", "Good.", "Gone."}
    assert f": {files['Good.']}\n" in pointers[0] and "Good." not in pointers[0]


def test_an_ordinary_query_keeps_one_file_for_each_value(run, serve, make_call):
    numbers = iter(range(3))
    site = serve({f"/?page={n}": lambda _: guide(f"<p>Visit {next(numbers)}.") for n in (1, 2)})
    one, two, again = (saved_path(run(make_call(f"{site.url}/?page={n}")).text) for n in (1, 2, 1))
    assert one == again != two and "Visit 2." in one.read_text()


@pytest.mark.parametrize("titled", [True, False])
@pytest.mark.parametrize("form", ["/?token={}", "/share/{}", "/a;jsessionid={}", "/#/in?code={}"])
def test_no_credential_is_saved(run, serve, make_call, tmp_path, form, titled):
    first, second = secrets.token_hex(16), secrets.token_hex(16)
    page = guide("<p>See <a href='#more'>more</a>.", title=f"Report {first} {second}")
    reply = page if titled else Reply("No title.", "text/markdown")
    routes = {form.format(first).partition("#")[0]: moved(f"/{second}"), f"/{second}": reply}
    pointer = run(make_call(serve(routes).url + form.format(first), ran=True, summary="Good.")).text
    files = list(tmp_path.rglob("*.md"))
    written = pointer + "".join(path.name + path.read_text() for path in files)
    assert len(files) == 2 and first not in written and second not in written
