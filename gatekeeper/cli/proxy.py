"""`gatekeeper proxy`: the gate between any MCP client and a server."""

from __future__ import annotations

import os
import re
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlsplit

import click

from gatekeeper.cli.common import Failure, inert, policy_option
from gatekeeper.folders import state_folder
from gatekeeper.gate import Gate
from gatekeeper.host import load_host
from gatekeeper.hosts.proxy.guard import PURPOSE, Guard
from gatekeeper.hosts.proxy.relay import Relay
from gatekeeper.workspace import Invocation


def _server(_: click.Context, __: click.Parameter, name: str) -> str:
    if not re.fullmatch(r"(?:_?[A-Za-z0-9-])+", name):
        raise click.BadParameter("use letters, digits, `-` and single `_`, as in mcp__NAME__tool")
    return name


def _url(_: click.Context, __: click.Parameter, url: str | None) -> str | None:
    try:
        parts = urlsplit(url or "")
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if url is not None and not (is_sound and url.isprintable()):
        raise click.BadParameter("give an address such as https://example.com/mcp")
    return url


def _headers(_: click.Context, __: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
    """No error quotes a value, which is likely a token."""
    headers = {}
    for line in lines:
        try:
            found = re.fullmatch(r"([!#-'*+.^-z|~0-9A-Z-]+):([ -~]*)", _expanded(line))
        except KeyError as error:
            raise click.BadParameter(f"the variable {error.args[0]} is not set") from None
        if found is None:
            raise click.BadParameter("write it as 'Name: value', in ASCII and on one line")
        headers[found[1]] = found[2].strip()
    return headers


def _expanded(line: str) -> str:
    return re.sub(r"\$\{(\w+)\}", lambda found: os.environ[found[1]], line)


def _notify(text: str) -> None:
    click.echo(inert(text), err=True)


@click.command("proxy", context_settings={"allow_interspersed_args": False})
@click.option(
    "--server",
    metavar="NAME",
    required=True,
    callback=_server,
    help="The client's name for the server. A policy knows its tools as mcp__NAME__TOOL.",
)
@policy_option
@click.option("--purpose", metavar="WORDS", help="The purpose of every call: 'NAME slot=value'.")
@click.option("--url", metavar="URL", callback=_url, help="A Streamable HTTP server.")
@click.option(
    "--header",
    "headers",
    metavar="'NAME: VALUE'",
    multiple=True,
    callback=_headers,
    help="A header for --url. ${VARIABLE} is taken from the environment.",
)
@click.argument("program", nargs=-1, metavar="[-- COMMAND...]")
def command(
    server: str,
    policy: str | None,
    purpose: str | None,
    url: str | None,
    headers: dict[str, str],
    program: tuple[str, ...],
) -> None:
    """Stand between an MCP client and a server, with no hook.

    Give the client this command in place of the server's own.

    \b
    Examples:
      gatekeeper proxy --server shop --policy shop.yaml -- python shop_server.py
      gatekeeper proxy --server shop --url https://example.com/mcp
    """
    if bool(url) == bool(program):
        raise click.UsageError("Give either the server's command, after `--`, or --url.")
    if headers and not url:
        raise click.UsageError("--header needs --url.")
    invocation = Invocation.here(policy, host=load_host("proxy"))
    env = {**invocation.env, PURPOSE: purpose} if purpose else invocation.env
    with closing(Gate(state_folder(), replace(invocation, env=env, client=os.getpid()))) as gate:
        policies = gate.workspace.require_sound().policies
        if purpose and not policies.purpose_names:
            raise Failure("--purpose names a purpose, and the policy has none")
        guard = Guard(gate, server, _notify)
        for problem in guard.start().notices:
            if purpose:
                raise Failure(problem.removeprefix("gatekeeper: ").replace(PURPOSE, "--purpose"))
            _notify(problem)
        from gatekeeper.hosts.proxy import serving, upstream  # the SDK takes a second to import

        way = upstream.ServerAtUrl(url, headers) if url else upstream.ServerProgram(program)
        if not serving.serve(Relay(guard), way):
            raise Failure(f"the server `{server}` has stopped")
