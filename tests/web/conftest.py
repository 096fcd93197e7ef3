import os
import ssl
import subprocess

import pytest
from web.sites import Site, saved_path, tunnel_to

from gatekeeper.actions import ActionCall, Served
from gatekeeper.core.acts import PathRoots
from gatekeeper.hosts.claude.fetching import web_tool
from gatekeeper.web import action
from gatekeeper.web.download import Downloader
from gatekeeper.web.pipeline import save


@pytest.fixture
def serve():
    """Starts sites on loopback, and stops them after the test."""
    sites = []

    def start(routes, **options):
        sites.append(Site(routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def run(monkeypatch):
    """The action, with the worker's part done in this process. No name is looked up."""

    def run_here(job, env, judge, progress):
        def resolve(host):
            return [] if host.endswith(".example") else ["127.0.0.1"]

        return save(job, Downloader(judge, env, resolve=resolve), env, lambda stage, size: None)

    monkeypatch.setattr(action, "run_job", run_here)
    return action.WebMarkdown().run


@pytest.fixture
def saved(run):
    """The text of the file that the action saves for a call."""

    def read(call):
        answer = run(call)
        assert isinstance(answer, Served), answer
        return saved_path(answer.text).read_bytes().decode()

    return read


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """The file of a certificate for docs.test and docs.example, and a context that presents it."""
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=docs.test"
    names = ["-addext", "subjectAltName=DNS:docs.test,DNS:docs.example"]
    subprocess.run([*command.split(), *names], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    return str(folder / "cert"), context


@pytest.fixture
def outside(serve, certificate):
    """Serves routes as https://docs.example, behind a proxy. Gives the proxy, site and settings."""

    def start(routes):
        site = serve(routes, tls=certificate[1])
        proxy = serve({"docs.example:443": tunnel_to(site)})
        env = {"HTTP_PROXY": proxy.url, "HTTPS_PROXY": proxy.url, "SSL_CERT_FILE": certificate[0]}
        return proxy, site, env

    return start


@pytest.fixture
def make_call(tmp_path):
    """Makes a WebFetch call whose pages are saved under `tmp_path`."""

    def make(url, hosts=("127.0.0.1",), *, prompt="Read it", options=None, env=None, **fields):
        defaults = {"permission_mode": "default", "permission_rules": {}}
        defaults["objection"] = lambda url: None
        return ActionCall(
            web=web_tool(str(tmp_path), fields.get("permission_rules", {})),
            tool="WebFetch",
            args={"url": url, "prompt": prompt},
            options={"hosts": list(hosts), **(options or {})},
            cwd="/srv/shop",
            place=PathRoots(home=(str(tmp_path),)),
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path), **(env or {})},
            **defaults | fields,
        )

    return make
