"""A call's acts in the words of the person who is asked about them."""

from __future__ import annotations

from collections.abc import Sequence

from gatekeeper.core.acts import NAMES_ONLY, SECRET_VALUE, Act, PathRoots
from gatekeeper.core.context import CallContext
from gatekeeper.core.paths import is_within
from gatekeeper.core.verdicts import listing, printable

_WORST_LAST = (None, "log", "fetch", "read", "write", "execute", "unknown", "send", "delete")
_VERBS = {"read": "reads", "delete": "deletes", "destroy": "destroys", "send": "sends"}
_LONGEST = 100  # characters of a path or a command


def gravity(act: Act) -> int:
    return _WORST_LAST.index(act.effect) if act.effect in _WORST_LAST else len(_WORST_LAST)


def is_new(act: Act, context: CallContext) -> bool:
    return act.effect == "write" and not act.is_elsewhere and act.landing in context.facts.new_files


def short_path(path: str, roots: PathRoots) -> str:
    """From the project or the home folder. A long one keeps its end, which names the file."""
    for folders, start in ((roots.project[:1], ""), (roots.home, "~/")):
        if folder := next((each for each in folders if is_within(path, each)), None):
            path = start + path[len(folder) + 1 :] if path != folder else start[:1] or path
            break
    return printable(path if len(path) <= _LONGEST else "…" + path[1 - _LONGEST :])


def what_happens(acts: Sequence[Act], context: CallContext) -> str:
    """Such as `deletes ~/a and ~/b; changes ~/c`, the worst first. Empty if no act says much."""
    objects: dict[str, dict[str, None]] = {}
    for act in sorted(acts, key=gravity, reverse=True):
        verb, what = _clause(act, context)
        if what:
            script = f" (in {printable(act.script)})" if act.script else ""
            objects.setdefault(verb, {})[what + script] = None
    clauses = [f"{verb} {listing(list(each), 3)}" for verb, each in objects.items()]
    return listing(clauses, 2, "; ")


def _clause(act: Act, context: CallContext) -> tuple[str, str]:
    host = printable(act.host or "", _LONGEST)
    note = f": {printable(act.note)}" if act.note else ""
    if act.path:
        where = f" on {host}" if host else " in a container" * ("container" in act.tags)
        whole = " and all in it" * (act.tree and act.effect in ("read", "delete"))
        return _verb(act, context), _named(act, context) + whole + where + note
    if act.effect == "send" and host:
        files = [e for e in context.acts if e.effect == "read" and e.path and not e.host]
        names = list({_named(e, context): 0 for e in files if NAMES_ONLY not in e.tags})
        return "sends", f"{listing(names, 3) or 'data'} to {host}{note}"
    if act.subject:
        return "runs", printable(act.subject.partition(" #")[0]) + f" at {host}" * bool(host)
    if "downloaded" in act.tags:
        sources = list({e.host: 0 for e in context.acts if e.effect == "fetch" and e.host})
        return "runs", f"code from {printable(listing(sources, 3)) or 'the network'}"
    if act.command:
        words = " ".join((*act.command, *act.operands))
        return "runs", f"`{printable(words if act.script else act.line or words, _LONGEST)}`{note}"
    if SECRET_VALUE in act.tags and not host:
        return "sends", f"text that {printable(act.note)}"
    return ("contacts", host + note) if host else ("is unclear", printable(act.note))


def _named(act: Act, context: CallContext) -> str:
    roots = context.index.place
    if act.is_elsewhere:
        return printable(act.path or "", _LONGEST)
    real = f" (really {short_path(act.real_path, roots)})" if act.real_path else ""
    return short_path(act.path or "", roots) + real


def _verb(act: Act, context: CallContext) -> str:
    if "staged" in act.tags or "served" in act.tags:
        return "stages" if "staged" in act.tags else "serves"
    if "moved" in act.tags:
        return "moves away"
    if act.effect == "execute":
        return "runs" if act.tags.isdisjoint({"in-code", "argument"}) else "runs code that uses"
    if act.effect != "write":
        return _VERBS.get(act.effect or "", "uses")
    if is_new(act, context):
        return "creates"
    if "keeps-content" in act.tags:
        return "changes" if act.command else "adds to"
    is_redirect = not act.command and context.contract is not None and context.contract.shell
    return "overwrites" if is_redirect or act.source is not None else "changes"
