"""Prompts that the model arranges for itself. They come back looking like a person's."""

from __future__ import annotations

from itertools import accumulate, islice
from typing import Any

from gatekeeper.core.events import Call, Failed, Outcome, Returned, Skipped
from gatekeeper.core.memory import Memory
from gatekeeper.core.model import Builtin

KIND = "schedule"
LIFETIME = 31 * 86400  # no host keeps a job for longer
_MOST_LINES = 500  # of one scheduled prompt


def _digest(memory: Memory, prompt: str) -> str:
    return memory.digest(f"scheduled {''.join(_lines(prompt)).strip()}")


def _lines(prompt: str) -> list[str]:
    return prompt.lstrip().splitlines(keepends=True)[:_MOST_LINES]


def _stops(tool: Builtin, call: Call) -> bool:
    return "stops" in tool.schedules and call.args.get(tool.schedules["stops"]) is True


def note_proposed(memory: Memory, tool: Builtin, call: Call, time: float) -> bool:
    """Returns whether the gate must hear how the call ends."""
    keys = tool.schedules
    if _stops(tool, call):
        return True
    if isinstance(prompt := call.args.get(keys.get("prompt", "")), str):
        repeats = "repeats" in keys and call.args.get(keys["repeats"]) is not False
        job = {"prompt": _digest(memory, prompt), "once": not repeats, "until": time + LIFETIME}
        job |= {"tool": call.tool, "lasts": bool(call.args.get(keys.get("lasts", "")))}
        _keep(memory, f"{KIND}:{call.id}", job)
        return True
    return tool.cancels is not None


def note_ended(memory: Memory, tool: Builtin, call: Call, outcome: Outcome) -> None:
    key = f"{KIND}:{call.id}"
    if isinstance(outcome, Failed | Skipped):
        memory.notes.drop(key)
    elif isinstance(outcome, Returned) and _stops(tool, call):
        for key, job in memory.notes.of_kind(KIND):
            if job.get("tool") == call.tool:
                memory.notes.drop(key)
    elif isinstance(outcome, Returned) and tool.cancels:
        for key, job in memory.notes.of_kind(KIND):
            if "id" in job and job["id"] == memory.digest(str(call.args.get(tool.cancels))):
                memory.notes.drop(key)
    elif isinstance(outcome, Returned) and (job := memory.notes.get(key)):
        result = outcome.value if isinstance(outcome.value, dict) else {}
        if (name := result.get(tool.schedules.get("id"))) is not None:
            _keep(memory, key, job | {"id": memory.digest(str(name))})


def was_scheduled(memory: Memory, text: str, delivery: str | None, time: float) -> bool:
    """Whether a job that can still fire has these words. Those due together come as one text."""
    if not (jobs := memory.notes.of_kind(KIND)):
        return False
    starts = {_digest(memory, each) for each in islice(accumulate(_lines(text)), _MOST_LINES)}
    found = []
    for key, job in jobs:
        if time > job["until"] or job.get("fired", delivery) != delivery:
            memory.notes.drop(key)
        elif job["prompt"] in starts:
            found.append((key, job))
    if found and all(job.get("once") and "fired" not in job for _, job in found):
        key, job = found[0]  # any other with the same words has yet to fire
        _keep(memory, key, job | {"fired": delivery or ""})
    return bool(found)


def _keep(memory: Memory, key: str, job: dict[str, Any]) -> None:
    memory.notes.set(key, job, is_shared=bool(job.get("lasts")))
