"""The guard, proxies, certificates and limits: on loopback, with name resolution stubbed."""

import gzip
import tracemalloc

import httpx
import pytest
from web.sites import Reply, moved

from gatekeeper.web.access import Access
from gatekeeper.web.download import Downloader
from gatekeeper.web.transport import is_exempt
from gatekeeper.web.types import SIZE_LIMIT, GiveUp


@pytest.fixture
def fetch(make_call):
    def run(url, hosts=("docs.test",), *, env=None, resolve=lambda host: ["127.0.0.1"], **fields):
        access = Access(make_call(url, hosts, **fields), url)
        return Downloader(access, env or {}, resolve=resolve).fetch(url)

    return run


def why(fetch, *args, **options):
    with pytest.raises(GiveUp) as caught:
        fetch(*args, **options)
    return caught.value.why


def test_the_address_that_was_checked_is_dialled_under_the_hosts_name(serve, fetch):
    site, lookups = serve({"/": Reply("here")}), []

    def resolve(host):
        lookups.append(host)
        return ["127.0.0.1"]

    assert fetch(f"http://docs.test:{site.port}/", resolve=resolve).body == b"here"
    assert lookups == ["docs.test"]
    assert site.requests[0].headers["Host"] == f"docs.test:{site.port}"


@pytest.mark.parametrize("hosts", [["*"], ["*.test"]])
def test_a_wildcard_does_not_reach_a_private_address(serve, fetch, hosts):
    site = serve({"/": Reply("private")})
    assert why(fetch, f"http://docs.test:{site.port}/", hosts) == "private_address"
    assert not site.connections


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "redirect_not_permitted"),
        ({"permission_mode": "bypassPermissions"}, "redirect_not_permitted"),
        ({"fetched": lambda host: True}, "private_address"),
        ({"permission_rules": {"deny": ["WebFetch(domain:other.test)"]}}, "host_denied"),
        ({"objection": lambda url: "deny" if "other" in url else None}, "host_denied"),
    ],
)
def test_each_hop_is_judged(serve, fetch, fields, expected):
    other = serve({"/": Reply("private")})
    site = serve({"/": moved("/next"), "/next": moved(f"http://other.test:{other.port}/")})
    assert why(fetch, f"http://docs.test:{site.port}/", **fields) == expected
    assert not other.connections


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_keeps_the_fragment_and_its_cookies(serve, fetch, status):
    routes = {"/a/": moved("../b", status, **{"Set-Cookie": "seen=1; Path=/"}), "/b": Reply("b")}
    site = serve(routes)
    base = f"http://docs.test:{site.port}"
    assert fetch(f"{base}/a/#usage").url == f"{base}/b#usage"
    assert site.requests[1].headers["Cookie"] == "seen=1"


@pytest.mark.parametrize("target", ["ftp://docs.test/", "http://name:word@docs.test/"])
def test_a_redirect_to_anything_but_a_plain_web_address_is_not_followed(serve, fetch, target):
    site = serve({"/": moved(target)})
    assert why(fetch, f"http://docs.test:{site.port}/") == "bad_url"


@pytest.mark.parametrize("setting", ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"])
def test_a_certificate_authority_comes_from_the_settings(serve, fetch, certificate, setting):
    site = serve({"/": Reply("secure")}, tls=certificate[1])
    url = f"https://docs.test:{site.port}/"
    assert fetch(url, env={setting: certificate[0]}).body == b"secure"
    assert why(fetch, url) == "unreachable"


def test_a_certificate_holds_for_its_name_and_not_for_its_address(serve, fetch, certificate):
    site = serve({"/b": Reply("b")}, tls=certificate[1])
    site.routes["/"] = moved(f"https://other.test:{site.port}/b")
    url, env = f"https://docs.test:{site.port}/", {"SSL_CERT_FILE": certificate[0]}
    assert why(fetch, url, ["docs.test", "other.test"], env=env) == "unreachable"
    assert site.paths == ["/"]


def test_a_proxy_gets_the_name_even_if_only_it_can_resolve_it(serve, fetch):
    proxy = serve({"http://docs.test/a": Reply("by proxy")})
    options = {"env": {"HTTP_PROXY": proxy.url, "https_proxy": proxy.url}, "resolve": lambda _: []}
    assert fetch("http://docs.test/a", **options).body == b"by proxy"
    assert why(fetch, "https://docs.test/a", ["*"], **options) == "unreachable"
    assert (proxy.requests[1].command, proxy.paths[1]) == ("CONNECT", "docs.test:443")


@pytest.mark.parametrize(
    ("url", "hosts", "fields"),
    [
        ("http://docs.example/", ["*"], {}),
        ("HTTP://docs.example:80/", ["*.example"], {}),
        ("http://docs.example/", [], {"ran": True}),
        ("http://docs.example/", [], {"fetched": lambda host: True}),
        ("https://docs.example/", ["docs.example"], {}),
    ],
)
def test_nothing_is_sent_in_clear_text(outside, fetch, url, hosts, fields):
    proxy, _, env = outside({"/": moved("http://docs.example/b"), "/b": Reply("secure")})
    reply = fetch(url, hosts, env=env, resolve=lambda _: [], **fields)
    assert (reply.url, reply.body) == ("https://docs.example/b", b"secure")
    assert set(proxy.paths) == {"docs.example:443"}


def test_a_failed_upgrade_does_not_fall_back(outside, fetch):
    proxy, _, env = outside({})
    options = {"env": env, "resolve": lambda _: []}
    assert why(fetch, "http://other.example:8080/", ["*"], **options) == "unreachable"
    assert proxy.paths == ["other.example:8080"]


def test_a_rule_holds_for_the_upgraded_address_too(fetch):
    def objection(url):
        return "deny" if url.startswith("https:") else None

    assert why(fetch, "http://docs.test/", ["*"], objection=objection) == "host_denied"


def test_a_proxy_is_no_way_round_the_guard(serve, fetch):
    proxy = serve({})
    env = {"HTTP_PROXY": proxy.url, "HTTPS_PROXY": proxy.url}
    assert why(fetch, "http://docs.test/", ["*"], env=env) == "private_address"
    assert why(fetch, "http://wiki/", ["*"], env=env, resolve=lambda _: []) == "private_address"
    assert not proxy.connections


def test_no_proxy_exempts_a_host(serve, fetch):
    proxy, site = serve({}), serve({"/": Reply("direct")})
    env = {"HTTP_PROXY": proxy.url, "NO_PROXY": "localhost, .test"}
    assert fetch(f"http://docs.test:{site.port}/", env=env).body == b"direct"


@pytest.mark.parametrize(
    ("url", "exempting", "other"),
    [
        ("https://a.docs.test/", "*.docs.test", "*.ocs.test"),
        ("https://docs.test/", "localhost,*", ""),
        ("https://docs.test/", "DOCS.test:443", "docs.test:80"),
        ("http://10.1.2.3/", "10.0.0.0/8", "10.2.0.0/16"),
        ("http://[::1]:8000/", "::1", "::2"),
    ],
)
def test_no_proxy_is_read_as_other_tools_read_it(url, exempting, other):
    assert is_exempt(httpx.URL(url), exempting) and not is_exempt(httpx.URL(url), other)


def test_a_page_from_outside_cannot_use_a_named_host_inside(serve, make_call):
    proxy, inside = serve({"http://docs.test/": Reply("outside")}), serve({"/": Reply("inside")})
    url, wiki = "http://docs.test/", f"http://wiki.test:{inside.port}/"
    downloader = Downloader(
        Access(make_call(url, ["docs.test", "wiki.test"]), url),
        {"HTTP_PROXY": proxy.url, "NO_PROXY": "wiki.test"},
        resolve=lambda host: ["127.0.0.1"] if host == "wiki.test" else [],
    )
    assert downloader.fetch(url).body == b"outside"
    assert why(downloader.fetch, wiki, is_page=False) == "private_address"
    assert why(downloader.fetch, wiki, method="POST") == "private_address"
    assert not inside.connections
    assert downloader.fetch(wiki).body == downloader.fetch(wiki, is_page=False).body == b"inside"


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("?page=2", "/a/?page=2"),
        ("b c", "/a/b%20c"),
        ("//docs.test:{port}/b", "/b"),
        ("/é".encode().decode("latin-1"), "/%C3%A9"),
    ],
)
def test_a_location_is_read_as_a_browser_reads_it(serve, fetch, location, path):
    site = serve({path: Reply("arrived")})
    site.routes["/a/"] = moved(location.format(port=site.port))
    assert fetch(f"http://docs.test:{site.port}/a/").body == b"arrived"


def test_gzip_is_read_whole_or_not_at_all(serve, fetch):
    packed = gzip.compress(b"a" * 3_000_000) + gzip.compress(b"b")
    headers = {"Content-Encoding": "gzip"}
    site = serve({"/": Reply(packed, headers=headers), "/cut": Reply(packed[:99], headers=headers)})
    assert fetch(f"http://docs.test:{site.port}/").body == b"a" * 3_000_000 + b"b"
    assert why(fetch, f"http://docs.test:{site.port}/cut") == "unreadable"


def test_a_swelling_reply_is_given_up_in_bounded_memory(serve, fetch):
    packed = gzip.compress(bytes(10_000_000)) * 50
    site = serve({"/": Reply(packed, headers={"Content-Encoding": "gzip"})})
    tracemalloc.start()
    try:
        assert why(fetch, f"http://docs.test:{site.port}/") == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 2 * SIZE_LIMIT
    finally:
        tracemalloc.stop()


def test_endless_and_looping_replies_are_given_up(serve, fetch):
    def endless(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while True:
            request.wfile.write(b"<p>more</p>" * 10_000)

    site = serve({"/endless": endless, "/loop": moved("/loop")})
    assert why(fetch, f"http://docs.test:{site.port}/endless") == "too_large"
    assert why(fetch, f"http://docs.test:{site.port}/loop") == "too_many_redirects"
