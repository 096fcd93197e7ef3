"""`gatekeeper fetch`: the web-markdown action, by hand."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

import click

from gatekeeper.actions import ActionCall
from gatekeeper.cli import common
from gatekeeper.core.events import Call
from gatekeeper.core.facts import Facts
from gatekeeper.core.hosts import url_host
from gatekeeper.core.memory import Memory
from gatekeeper.core.state import Snapshot
from gatekeeper.run_action import objector
from gatekeeper.web.action import save_page
from gatekeeper.web.pointer import describe_size, thinned
from gatekeeper.web.types import GiveUp, Progress, SavedPage
from gatekeeper.workspace import Workspace, workspace_here

_OUTLINE = 20
_HINTS = {
    "raw_file": "If it is text, --save-text saves it as it is.",
    "plain_text": "--save-text saves it as it is.",
    "no_browser": "Install Chromium, or set GATEKEEPER_CHROMIUM to its path.",
    "private_address": "To reach that host, fetch its own address or add it to the rule's hosts.",
    "redirect_not_permitted": "To approve that host, fetch its own address.",
}


@click.command()
@click.argument("url")
@click.option("--save-text", is_flag=True, help="Save plain text and raw files too.")
@click.option("--verbatim", is_flag=True, help="Save the whole visible page, or a file as it is.")
@common.policy_option
@common.json_option
def command(url: str, save_text: bool, verbatim: bool, policy: str | None, as_json: bool) -> None:
    """Save a web page or PDF as markdown.

    The file goes where the agent's pages go for this folder. Typing the URL approves its host, even
    a private one; deny rules still hold. Exits 1 if the page cannot be saved.

    \b
    Examples:
      gatekeeper fetch https://docs.python.org/3/library/json.html#json.dumps
      gatekeeper fetch --json --save-text https://www.rfc-editor.org/rfc/rfc9110.txt
    """
    url = url if "://" in url else f"https://{url}"
    call = _call(url, workspace_here(policy).require_sound(), save_text, verbatim)
    try:
        with _progress() as progress:
            page = save_page(call, progress)
    except GiveUp as reason:
        _report_failure(reason, as_json)
        sys.exit(1)
    if as_json:
        outline = [heading._asdict() for heading in page.outline]
        common.print_json({"saved": True, **asdict(page), "outline": outline})
    else:
        _report(page)


def _call(url: str, workspace: Workspace, save_text: bool, verbatim: bool) -> ActionCall:
    """The call as it stands once the user has approved it, with the policy's options."""
    policies, settings = workspace.policies, workspace.settings
    call = Call("", settings.web.name, {})
    options = [e.options for e in policies.action_rules(call.tool) if e.action == "web-markdown"]
    named = [host for each in options for host in each.get("hosts", ())]
    return ActionCall(
        tool=call.tool,
        args={"url": url, "prompt": "verbatim:" if verbatim else ""},
        options={
            "hosts": ["*", url_host(url) or "", *named],
            "save_text": save_text or any(each.get("save_text") for each in options),
        },
        cwd=os.getcwd(),
        place=workspace.roots,
        permission_mode="default",
        permission_rules=settings.permission_rules,
        web=settings.web,
        env=os.environ,
        objection=objector(policies, Memory(Snapshot("", 0.0)), call, Facts(time.time())),
        ran=True,
    )


@contextmanager
def _progress() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    with common.console(stderr=True).status("Connecting") as status:
        yield lambda stage, size: status.update(f"{stage} {describe_size(size)}" if size else stage)


def _report(page: SavedPage) -> None:
    common.say(("Saved ", "green"), (page.title, "bold"))
    common.say(page.path)
    common.say((f"{common.plural(page.lines, 'line')}, {describe_size(page.size)}", "dim"))
    if page.fragment:
        place = f"starts at line {page.fragment_line}" if page.fragment_line else "was not found"
        common.say(f"#{page.fragment} {place}")
    for note in page.notes:
        common.say(("note: ", "yellow"), note)
    outline = thinned(page.outline, _OUTLINE)
    for line, level, text in outline:
        common.say((f"{line:>7}  ", "dim"), "  " * (level - 1), text)
    if more := page.headings - len(outline):
        common.say((f"{'':9}and {common.plural(more, 'more heading')}", "dim"))


def _report_failure(reason: GiveUp, as_json: bool) -> None:
    if as_json:
        common.print_json({"saved": False, "fallback": reason.why, "message": str(reason)})
        return
    common.say(("Not saved", "bold red"), f" [{reason.why}]: {reason}.", stderr=True)
    if hint := _HINTS.get(reason.why):
        common.say(("  hint: ", "cyan"), hint, stderr=True)
