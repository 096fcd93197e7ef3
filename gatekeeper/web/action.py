"""The action's entry point: decide whether to fetch, have a worker do it, return the pointer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from gatekeeper.actions import ActionCall, HandedBack, Served
from gatekeeper.web.access import Access
from gatekeeper.web.credentials import credentials_in
from gatekeeper.web.job import run_job
from gatekeeper.web.pointer import notice, pointer
from gatekeeper.web.store import folder_for
from gatekeeper.web.types import FALLBACKS, URL_LIMIT, GiveUp, Job, Progress, SavedPage

_NAME = r"(\*\.)?[^\s*/:@]+"
_IPV6 = r"\[?[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*\]?"


class WebMarkdown:
    """Serves the host's tool for fetching, by saving the whole page as markdown."""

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
        if _asks_for("summary", call):
            return HandedBack("summary_requested")
        if why := _refusal(call):
            return HandedBack(why, again=_approval_helps(call, GiveUp(why)))
        # A link that works once must go to the tool first: we might spend it and then give up.
        sent = _url(call).partition("#")[0]
        if not call.ran and credentials_in(sent) and not Access(call, sent).is_listed():
            return HandedBack("tool_first", again=True)
        return None

    def run(self, call: ActionCall) -> Served | HandedBack:
        try:
            if declined := self.declines(call):
                return declined
            page = save_page(call)
            return Served(pointer(page, call.tool), notice(page, call.place))
        except GiveUp as reason:
            if _approval_helps(call, reason):
                return HandedBack(reason.why, again=True)
            return HandedBack(reason.why, note=_note(call, reason.why))


def save_page(call: ActionCall, progress: Progress | None = None) -> SavedPage:
    """Save the page that `call` names. Raises `GiveUp`."""
    if why := _refusal(call):
        raise GiveUp(why)
    job = Job(
        _url(call),
        str(folder_for(call.web.pages, call.cwd)),
        save_text=bool(call.options.get("save_text")),
        verbatim=_asks_for("verbatim", call),
        summary=call.summary,
        reserved_names=call.web.reserved_names,
    )
    return run_job(job, call.env, Access(call, job.url), progress)


def _asks_for(word: str, call: ActionCall) -> bool:
    return str(call.args.get("prompt", "")).lstrip().lower().startswith(f"{word}:")


def _refusal(call: ActionCall) -> str | None:
    url = _url(call)
    if not url.lower().startswith(("http://", "https://")) or len(url) > URL_LIMIT:
        return "bad_url"
    return Access(call, url)(url, True).refusal


def _note(call: ActionCall, why: str) -> str:
    """Fixed words only: nothing that a server sent reaches the model this way."""
    note = (
        f"The page was not saved: {FALLBACKS[why]}. "
        f"Any content that {call.tool} gives is a summary, which may leave things out."
    )
    if why in ("plain_text", "raw_file") and not _asks_for("verbatim", call):
        note += ' To save a text file as it is, fetch again with a prompt that starts "verbatim:".'
    return note


def _url(call: ActionCall) -> str:
    return str(call.args.get("url", "")).strip()


def _approval_helps(call: ActionCall, reason: GiveUp) -> bool:
    """Whether the page can be had once the host has let the standard tool run."""
    if call.ran:
        return False
    if reason.why == "redirect_not_permitted":
        return Access(call, _url(call)).is_same_site(reason.detail)
    return reason.why == "host_not_permitted"
