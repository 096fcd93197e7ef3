"""Secrets by value, around a decision: facts about a call before it, and masks after it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from gatekeeper.core.acts import FOREIGN, POSTED, Act
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import CallEnded, CallEvent, CallProposed, Failed, Returned
from gatekeeper.core.facts import Facts
from gatekeeper.core.paths import is_within
from gatekeeper.core.patterns import to_bytes
from gatekeeper.core.secrets import outflow, posting
from gatekeeper.core.secrets.checks import EVERYTHING, SHOWN
from gatekeeper.core.secrets.finder import Masking, SecretFinder
from gatekeeper.core.secrets.known import KnownSecrets
from gatekeeper.core.verdicts import listing, printable
from gatekeeper.facts import tracking
from gatekeeper.facts.secret_formats import vendor_formats
from gatekeeper.facts.secrets import ProjectSecrets, read_text

if TYPE_CHECKING:
    from gatekeeper.gathering import Surroundings

_SEARCH_HIT = re.compile(r"\n([^\s:]{1,300}):")  # the file's name that starts a search's line
_MOST_NAMED, _MOST_SEARCHED = 500, 200_000  # paths, and characters in which they are looked for
_LARGEST_SAVED = 256 << 20  # a larger file is masked only as it is read
_TOLD = (
    "gatekeeper: [masked-secret:NAME] stands for a secret that you are not shown. The real value "
    "is still in place, so edit around a mask, and never copy one."
)


def _finder(around: Surroundings, event: CallEvent, named: Iterable[str]) -> SecretFinder:
    secrets, folder = around.workspace.secrets, around.ledger.folder
    return SecretFinder(
        KnownSecrets() if around.stated else secrets.current([f"{around.cwd(event)}/.env", *named]),
        partial(vendor_formats, state=folder, before_loading=around.ask_for_time),
        secrets.settings.patterns,
    )


def with_secret_facts(around: Surroundings, event: CallProposed, facts: Facts) -> Facts:
    """Tags the acts that carry a secret or post to a stranger's repository."""
    call, workspace = event.call, around.workspace
    settings, own = workspace.secrets.settings, workspace.policies.builtin(call.tool)
    every = list(dict.fromkeys(act for acts in facts.acts.values() for act in acts))
    named = [act.path for act in every if act.path and not act.host][:_MOST_NAMED]
    if own and all(act.effect in (None, "read") for act in every):
        workspace.secrets.mention(named)
        return replace(facts, reads_exempt_files=all(map(settings.exempts, every)))
    finder = _finder(around, event, named)

    @cache
    def text_of(path: str) -> str:
        return "" if around.stated else read_text(path)

    @cache
    def is_shared(act: Act) -> bool:
        if not act.path or act.host or "container" in act.tags or settings.exempts(act):
            return False
        if around.stated:  # a test's repository ignores the protected files, and no others
            return is_within(act.path, workspace.folders.root) and not settings.protects(act.path)
        return tracking.is_ignored(act.path) is False

    arguments = list(outflow.arguments_of(dict(call.args)))
    flow = outflow.Outflow(own, arguments, finder, is_shared, text_of)
    acts = facts.acts
    if posts := [act for act in every if POSTED in act.tags]:
        foreign = _foreign_posts(around, event, posts)
        acts = {layer: [foreign.get(act, act) for act in each] for layer, each in acts.items()}
        files = (act.path for act in posts if act.path and not settings.exempts(act))
        arguments = [*arguments, *(outflow.Argument("", text_of(path)) for path in files)]
    if not settings.exempts_tool(call.tool) and (sent := outflow.secrets_sent(finder, arguments)):
        acts = {layer: flow.marked(each, sent) for layer, each in acts.items()}
    mask = flow.written_mask([act for act in every if act.effect] or every)
    return replace(facts, acts=acts, written_mask=mask)


def _foreign_posts(around: Surroundings, event: CallProposed, posts: list[Act]) -> dict[Act, Act]:
    named = {act: to for act in posts if act.effect == "send" and (to := posting.destination(act))}
    folders = (
        {around.cwd(event), around.workspace.folders.root} if named and not around.stated else ()
    )
    urls = [url for each in folders for urls in tracking.remotes(each).values() for url in urls]
    return {
        act: act._replace(tags=act.tags | {FOREIGN}, note=f"to {to}")
        for act, to in named.items()
        if posting.is_foreign(to, urls, around.notes)
    }


def conceal(around: Surroundings, event: CallEvent, decision: Decision) -> None:
    """Mask the call's result, and whatever the decision quotes for the model or the log."""
    outcome = event.outcome if isinstance(event, CallEnded) else None
    result = outcome.value if isinstance(outcome, Returned) else None
    if isinstance(outcome, Failed) and outcome.is_replaceable:
        result = outcome.error
    is_quoting = decision.details.fields or any(each.verdict for each in decision.findings)
    if outcome is None and not is_quoting:
        return
    finder = _finder(around, event, _files_searched(around.cwd(event), result))
    if is_quoting:
        _mask_quotations(finder, event, decision)
    secrets, shown = around.workspace.secrets, around.notes.notes.get(SHOWN + event.call.id, ())
    if outcome is None or secrets.settings.exempts_tool(event.call.tool):
        return
    masking = Masking(finder)
    if shown:
        files = [path for path in secrets.files if around.notes.digest(path) in shown]
        if EVERYTHING in shown or not (texts := [to_bytes(read_text(e)) for e in files]):
            return  # the file is not one of this machine's, so nothing tells its secrets apart
        masking.may_show = partial(_is_from, secrets, files, texts)
    if decision.result is not None:
        decision.result = masking.json(decision.result)
    else:
        saved = outcome.saved if isinstance(outcome, Returned) else ""
        is_inline = not (saved and isinstance(outcome, Returned) and outcome.texts)
        masked = masking.json(result) if is_inline else None
        decision.masked = masked if masking.hidden else None
        if saved and not around.dry_run:
            _mask_file(masking, saved)
    if masking.hidden:
        _tell(around, event, decision, list(masking.hidden.values()))


def _is_from(secrets: ProjectSecrets, files: list[str], texts: list[bytes], value: bytes) -> bool:
    return any(value in text for text in texts) or secrets.is_in(files, value)


def _files_searched(cwd: str, result: Any) -> Iterator[str]:
    for _, text in outflow.arguments_of(result) if isinstance(result, dict) else ():
        hits = dict.fromkeys(_SEARCH_HIT.findall(f"\n{text[:_MOST_SEARCHED]}"))
        yield from (os.path.normpath(os.path.join(cwd, e)) for e in list(hits)[:_MOST_NAMED])


class QuoteMasking(Masking):
    """Also masks the arguments' secrets where a text has lost their case, end or leading words."""

    def __init__(self, finder: SecretFinder, arguments: Iterable[outflow.Argument]) -> None:
        super().__init__(finder)
        sent = outflow.secrets_sent(finder, list(arguments))
        long = {each.value for each in sent[:_MOST_NAMED] if len(each.value) >= 8}
        self._values = [*map(re.escape, long), *(rf"{re.escape(each[:8])}\S*…" for each in long)]

    def text(self, text: str) -> str:
        text, pattern = super().text(text), "|".join(self._values)
        return re.sub(pattern, "…", text, flags=re.IGNORECASE) if pattern else text


def _mask_quotations(finder: SecretFinder, event: CallEvent, decision: Decision) -> None:
    masking = QuoteMasking(finder, outflow.arguments_of(dict(event.call.args)))
    masked = masking.text
    decision.findings = [
        e._replace(text=masked(e.text), brief=masked(e.brief), covers=tuple(map(masked, e.covers)))
        for e in decision.findings
    ]
    decision.context = list(map(masked, decision.context))
    decision.details.fields = masking.json(decision.details.fields)


def _mask_file(masking: Masking, path: str) -> None:
    """In place, since the host may have given the file a second name."""
    if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_SAVED:
        with open(path, "r+b") as file:
            if (masked := masking.data(data := file.read())) is not data:
                file.seek(0)
                file.write(masked)
                file.truncate()


def _tell(around: Surroundings, event: CallEvent, decision: Decision, names: list[str]) -> None:
    decision.details.masked = len(names)
    own = around.workspace.policies.builtin(event.call.tool)
    if own and own.worst.effects == ("write",):  # it echoes the file, which the model is not sent
        return
    count = "a secret" if len(names) == 1 else f"{len(names)} secrets"
    which = printable(listing(list(dict.fromkeys(names)), 3), 120)
    decision.notices.append(f"gatekeeper masked {count} in a result ({which}).")
    decision.context.append(_TOLD)
