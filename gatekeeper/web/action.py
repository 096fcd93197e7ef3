"""The action's entry point: decide whether to fetch, have a child do it, return the pointer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from gatekeeper.actions import ActionCall, HandedBack, Served
from gatekeeper.web.access import Access
from gatekeeper.web.job import run_job
from gatekeeper.web.pointer import pointer
from gatekeeper.web.store import folder_for
from gatekeeper.web.types import URL_LIMIT, GiveUp, Job, Progress, SavedPage

_NAME = r"(\*\.)?[^\s*/:@]+"
_IPV6 = r"\[?[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*\]?"


class WebMarkdown:
    """Serves WebFetch by saving the whole page as markdown."""

    options_schema: ClassVar[Mapping[str, Any]] = {
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "hosts": {
                "description": "Hosts fetched with no prompt: a name, `*.name`, or `*` for all.",
                "type": "array",
                "items": {"type": "string", "pattern": rf"^(\*|{_NAME}|{_IPV6})$"},
            },
            "save_text": {"description": "Save plain text and raw files too.", "type": "boolean"},
        },
    }

    def declines(self, call: ActionCall) -> HandedBack | None:
        """Why the call is handed back, if that can be told without a request."""
        if str(call.args.get("prompt", "")).lstrip().lower().startswith("summary:"):
            return HandedBack("summary_requested")
        why = _refusal(call)
        return _handed_back(call, GiveUp(why)) if why else None

    def run(self, call: ActionCall) -> Served | HandedBack:
        try:
            return self.declines(call) or Served(pointer(save_page(call)))
        except GiveUp as reason:
            return _handed_back(call, reason)


def save_page(call: ActionCall, progress: Progress | None = None) -> SavedPage:
    """Save the page that `call` names. Raises `GiveUp`."""
    if why := _refusal(call):
        raise GiveUp(why)
    folder = folder_for(call.place.home[0], call.cwd)
    job = Job(_url(call), str(folder), save_text=bool(call.options.get("save_text")))
    return run_job(job, call.env, Access(call, job.url), progress)


def _refusal(call: ActionCall) -> str | None:
    url = _url(call)
    if not url.lower().startswith(("http://", "https://")) or len(url) > URL_LIMIT:
        return "bad_url"
    return Access(call, url)(url, True).refusal


def _handed_back(call: ActionCall, reason: GiveUp) -> HandedBack:
    return HandedBack(reason.why, again=not call.ran and _approval_helps(call, reason))


def _url(call: ActionCall) -> str:
    return str(call.args.get("url", "")).strip()


def _approval_helps(call: ActionCall, reason: GiveUp) -> bool:
    """Whether the page can be had once Claude Code has let the standard tool run."""
    if reason.why == "redirect_not_permitted":
        return Access(call, _url(call)).is_same_site(reason.detail)
    return reason.why == "host_not_permitted"
