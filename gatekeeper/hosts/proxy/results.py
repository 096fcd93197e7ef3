"""A server's reply to a call, as an outcome; and the decision about it, as a reply again.

A reply is a JSON-RPC response without its envelope: an object with `result` or with `error`.
"""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Failed, Returned
from gatekeeper.core.results.documents import blocks_of
from gatekeeper.hosts.proxy.messages import Json, blocks, part

_STRUCTURED = "structuredContent"


def outcome_of(reply: Json) -> Returned | Failed:
    """A result's structured content, if it has any, is what its contract is held against."""
    if "error" in reply:
        texts = [str(reply["error"].get("message", "")), *_as_json(reply["error"].get("data"))]
        return Failed("\n".join(texts), is_replaceable=True)
    result = reply["result"]
    content, structured = result.get("content", []), _as_json(result.get(_STRUCTURED))
    found = blocks_of(content) or (() if content == [] else tuple(_as_json(content)))
    if result.get("isError"):
        return Failed("\n".join(dict.fromkeys(filter(None, [*found, *structured]))), True)
    return Returned(tuple(structured) or found, result)


def _as_json(value: Any) -> list[str]:
    return [] if value is None else [json.dumps(value, ensure_ascii=False)]


def shown_result(result: Json, decision: Decision, *, is_checked: bool) -> Json:
    notes = blocks(*decision.context, *decision.remarks)
    if decision.result is not None:
        return _replaced(result, decision.result, notes)
    result = result if decision.masked is None else decision.masked
    if is_checked and (structured := _as_json(result.get(_STRUCTURED))):
        result = result | {"content": blocks(*structured)}  # the server's own was not checked
    return _with_notes(result, notes)


def _replaced(result: Json, texts: list[str], notes: list[Json]) -> Json:
    shown = _bare(result) | {"content": blocks(*texts) + notes}
    if (before := result.get(_STRUCTURED)) is None:
        return shown
    with suppress(ValueError):
        value = json.loads("\n".join(texts))
        # The official SDKs wrap whatever is not an object, and the check has taken that off.
        if isinstance(before, dict) and list(before) == ["result"] != list(part(value)):
            value = {"result": texts[0] if isinstance(before["result"], str) else value}
        return shown | {_STRUCTURED: value}
    return shown | {"isError": True}  # only an error may lack the structure that its tool declares


def shown_error(reply: Json, text: str | None, decision: Decision) -> Json:
    """`text` stands in for all that the error says, if any of that must not be shown."""
    notes = [*decision.context, *decision.remarks]
    if (error := reply.get("error")) is not None:
        error = error if text is None else {"code": error.get("code"), "message": text}
        return {"error": error | {"message": "\n\n".join([str(error.get("message", "")), *notes])}}
    result = reply["result"]
    if text is not None:
        result = _bare(result) | {"content": blocks(text)}
    return {"result": _with_notes(result, blocks(*notes))}


def _bare(result: Json) -> Json:
    return {key: result[key] for key in ("resultType", "isError") if key in result}


def _with_notes(result: Json, notes: list[Json]) -> Json:
    content = result.get("content", [])
    return result | {"content": content + notes} if notes and isinstance(content, list) else result
