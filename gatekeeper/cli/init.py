"""`gatekeeper init`: writes a starter policy, or drafts contracts for MCP servers."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import click

from gatekeeper.authoring import drafts
from gatekeeper.authoring.places import layer_folder, load_layer, role_of
from gatekeeper.cli.common import Failure, inert, json_option, plural, print_json, say, shorten_path
from gatekeeper.core.model import MANAGED, PROJECT, USER, Policy
from gatekeeper.folders import home_of
from gatekeeper.host import Folders, load_host
from gatekeeper.policy.layers import Source
from gatekeeper.policy.problems import PolicyError, nearest
from gatekeeper.policy.server_packs import ServerPack
from gatekeeper.servers.configured import Listing, Server, ServerError, normalise

STDOUT = "-"


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that say which MCP servers may be started or contacted."""
    options = (
        click.option("--server", "names", multiple=True, metavar="NAME", help="Start this server."),
        click.option("--yes", "-y", is_flag=True, help="Start every server, without asking."),
        click.option(
            "--timeout",
            type=click.FloatRange(0, 3600, min_open=True),
            default=60,
            metavar="SECONDS",
            help="How long each server has to list its tools; default 60.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


class Survey(NamedTuple):
    listings: list[Listing]
    failures: list[tuple[Server, str]]


def survey(names: Sequence[str], yes: bool, timeout: float) -> Survey:
    """The tools of those servers that the user agrees to start."""
    host = load_host()
    start = os.path.abspath(host.project(os.environ) or os.getcwd())
    root = os.path.dirname(layer_folder(PROJECT))
    try:
        servers = host.configured_servers(os.environ, Folders(home_of(os.environ), start, root))
    except ServerError as error:
        raise Failure(str(error)) from None
    chosen = _chosen(servers, names, yes)
    from gatekeeper.servers.listing import list_tools  # the SDK takes a second to import

    found = Survey([], [])
    for server in chosen:
        say(f"Asking {server.name} ({server.scope}) for its tools…", stderr=True)
        try:
            found.listings.append(list_tools(server, timeout))
        except ServerError as error:
            found.failures.append((server, f"cannot list the tools of `{server.name}`: {error}"))
    return found


def _chosen(servers: list[Server], names: Sequence[str], yes: bool) -> list[Server]:
    known, host = {server.name: server for server in servers}, load_host().title
    if not known:
        raise Failure(f"{host} has no MCP server in this folder. Add one to it first.")
    for name in names:
        if name not in known:
            raise Failure(f"{host} has no MCP server `{name}` here; {nearest(name, known)}")
    if names or yes:
        return [known[name] for name in dict.fromkeys(names)] or servers
    lines = [f"{server.name} ({server.scope}): {server.describe()}" for server in servers]
    if not sys.stdin.isatty():
        advice = "Nothing was started. Choose with --server NAME, or take all with --yes:"
        raise Failure("\n  ".join([advice, *lines]))
    asked = zip(servers, lines, strict=True)
    return [s for s, line in asked if click.confirm(inert(f"{line}\n  List its tools?"), err=True)]


@click.command("init")
@click.argument("path", required=False, type=click.Path(allow_dash=True))
@click.option(
    "--scope",
    type=click.Choice([USER, PROJECT, MANAGED]),
    help="Write into that layer's folder; default user, ~/.config/gatekeeper.",
)
@click.option("--from-mcp", is_flag=True, help="Cover the agent's MCP servers.")
@click.option("--no-packs", is_flag=True, help="Draft contracts even where a pack fits.")
@server_options
@json_option
def command(
    path: str | None,
    scope: str | None,
    from_mcp: bool,
    no_packs: bool,
    names: tuple[str, ...],
    yes: bool,
    timeout: float,
    as_json: bool,
) -> None:
    """Write a starter policy, or cover MCP servers: with a pack, or with drafted contracts.

    PATH is a folder, a .yaml file, or - for standard output. No file is ever overwritten.
    Listing a server's tools starts or contacts it, so each is asked about first.

    \b
    Examples:
      gatekeeper init
      gatekeeper init --scope project
      gatekeeper init --from-mcp --server github
    """
    if path and scope:
        raise click.UsageError("Give either PATH or --scope.")
    if path == STDOUT and as_json:
        raise click.UsageError("--json cannot share standard output with the policy.")
    if names and not from_mcp:
        raise click.UsageError("--server goes with --from-mcp.")
    place = Path(os.path.abspath(path or layer_folder(scope or USER))) if path != STDOUT else None
    if place and _is_file(place) and os.path.lexists(place):
        raise _exists(place)
    found = survey(names, yes, timeout) if from_mcp else Survey([], [])
    written = _cover(found, place, not no_packs, yes) if from_mcp else _write_starter(place)
    if as_json:
        print_json({"written": written, "errors": [text for _, text in found.failures]})
    elif place:
        _report(written, place, from_mcp)
    for _, text in () if as_json else found.failures:
        say(("error", "bold red"), f": {text}", stderr=True)
    sys.exit(2 if found.failures else 0)


def _is_file(place: Path) -> bool:
    return place.suffix in (".yaml", ".yml") or place.is_file()


def _write_starter(place: Path | None) -> list[dict[str, Any]]:
    text = files("gatekeeper.authoring").joinpath("starter.yaml").read_text(encoding="utf-8")
    file = place / "policy.yaml" if place and not _is_file(place) else place
    if file and (role_of(str(file.parent)) or file != place) and file.parent.is_dir():
        # In a folder that has a policy, the starter's settings could clash with it.
        draft = load_layer(Source(PROJECT, str(file.parent))).draft
        for item in (*draft.every("settings"), draft.section("rules").get("ci-workflows")):
            if item and os.path.dirname(item.at.file) == str(file.parent):
                raise _exists(Path(item.at.file))
    return [_write(file, text)]


def _cover(found: Survey, place: Path | None, packs: bool, yes: bool) -> list[dict[str, Any]]:
    """In a folder, a file for each pack and for each other server. Elsewhere, one for all."""
    folder = place.parent if place and _is_file(place) else place
    merges = folder is not None and (folder == place or role_of(str(folder)))

    def beside() -> Policy:
        return _policy_in(folder) if folder and merges else Policy()

    chosen = _chosen_packs(found, beside(), yes) if packs else {}
    packed = [server for servers in chosen.values() for server in servers]
    found.failures[:] = [each for each in found.failures if each[0] not in packed]
    rest = [listing for listing in found.listings if listing.server not in packed]
    if place and place == folder:
        written = [_write_policy(place, {pack: chosen[pack]}, [], Policy()) for pack in chosen]
        written += [_write_policy(place, {}, [listing], beside()) for listing in rest]
    else:
        written = [_write_policy(place, chosen, rest, beside())]
    return [each for each in written if each]


def _chosen_packs(found: Survey, beside: Policy, yes: bool) -> dict[ServerPack, list[Server]]:
    """A pack may fit a server that cannot be listed, such as one that wants a sign-in."""
    chosen: dict[ServerPack, list[Server]] = {}
    for listing in (*found.listings, *(Listing(server, []) for server, _ in found.failures)):
        server, pack = listing.server, drafts.pack_for(listing)
        if pack is None or beside.declared_on(
            drafts.under_main_name(beside, listing).server.prefix
        ):
            continue
        if pack.server in beside.targets:  # a second definition would break the policy
            advice = f"To use it, extend it and add that name to `servers.{pack.server}.names`."
            say(f"{pack.source} fits `{server.name}`. {advice}", stderr=True)
            continue
        question = inert(f"The pack {pack.source} fits {server.name}. Use it?")
        if yes or not sys.stdin.isatty() or click.confirm(question, default=True, err=True):
            chosen.setdefault(pack, []).append(server)
    return chosen


def _write_policy(
    place: Path | None,
    packs: dict[ServerPack, list[Server]],
    listings: list[Listing],
    beside: Policy,
) -> dict[str, Any]:
    fresh = []
    for listing in listings:
        if new := [tool for tool in listing.tools if not drafts.has_contract(beside, tool.name)]:
            fresh.append(drafts.under_main_name(beside, listing._replace(tools=new)))
        else:
            state = "has a contract for every tool" if listing.tools else "lists no tools"
            say(f"`{listing.server.name}` {state}.", stderr=True)
    servers = [*(each[0] for each in packs.values()), *(each.server for each in fresh)]
    if not servers:
        return {}
    file = _free_name(place, servers[0]) if place and not _is_file(place) else place
    text = drafts.draft(fresh, beside) if fresh else "version: 1\n"
    text = text.replace("version: 1\n", "version: 1\n" + drafts.use_packs(packs), 1)
    tools = [tool.name for listing in fresh for tool in listing.tools]
    return _write(file, text) | {"tools": tools, "packs": [pack.source for pack in packs]}


def _policy_in(folder: Path) -> Policy:
    loaded = load_layer(Source(PROJECT, str(folder)))
    if loaded.errors:
        raise PolicyError(loaded.errors)
    return loaded.layers[-1].policy if loaded.layers else Policy()


def _free_name(folder: Path, server: Server) -> Path:
    stem = f"mcp-{normalise(server.name)}"
    names = (folder / f"{stem}{f'-{number}' * (number > 1)}.yaml" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _write(file: Path | None, text: str) -> dict[str, Any]:
    if file is None:
        click.echo(text, nl=False)
        return {}
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("x", encoding="utf-8") as output:
            output.write(text)
    except FileExistsError:
        raise _exists(file) from None
    return {"file": str(file)}


def _exists(file: Path) -> Failure:
    return Failure(f"{shorten_path(str(file))} exists, and was left as it is. Name another path.")


def _report(written: list[dict[str, Any]], place: Path, from_mcp: bool) -> None:
    for each in written:
        parts = [f"uses {pack}" for pack in each.get("packs", ())]
        parts += [plural(len(each["tools"]), "tool")] if each.get("tools") else []
        say(f"Wrote {shorten_path(each['file'])}" + f": {', '.join(parts)}" * bool(parts))
    if written:
        is_layer = role_of(str(place.parent if _is_file(place) else place))
        option = "" if is_layer else f" --policy {shorten_path(str(place))}"
        is_drafted = any(each.get("tools") for each in written)
        if is_drafted:
            say("Each drafted tool asks first until you have reviewed its effects there.")
        step = "add purposes or rules" if from_mcp and not is_drafted else "edit it"
        say(f"Next: {step}, then run `gatekeeper validate{option}`.")
