"""Passes JSON-RPC messages between a client and a server, and stops at those about tools.

It does no I/O: each method takes a message, and returns the messages that are to be sent.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from gatekeeper.core.events import Failed, Lost, Skipped
from gatekeeper.core.verdicts import Verdict, headline
from gatekeeper.hosts.proxy import messages
from gatekeeper.hosts.proxy.guard import Guard, JudgedCall
from gatekeeper.hosts.proxy.messages import CANCELLED, Json, blocks, error, part, text_in
from gatekeeper.hosts.proxy.results import outcome_of

RequestId = str | int
_CALL = "tools/call"
_QUESTION = "gatekeeper"  # the key of ours among a result's `inputRequests`
_INPUT = ("inputResponses", "requestState")  # what a call has when it is sent again
_GONE = f"The connection to the MCP server closed before it answered. {messages.IN_DOUBT}"
_NOT_APPROVED = "Nothing ran. The user did not approve this call. Do not get round that; tell them."
_MOST_KEPT = 1000  # of the cancelled calls, and of the tasks


class Outgoing(NamedTuple):
    to_server: bool
    message: Json


@dataclass
class _Waiting:
    """A request of the client's that has no answer yet."""

    request: Json
    judged: JudgedCall | None = None
    question: str | None = None  # the id under which the person is being asked about it

    @property
    def params(self) -> Json:
        return part(self.request, "params")

    @property
    def is_modern(self) -> bool:
        return messages.VERSION in part(self.params, "_meta")

    def answer(self, reply: Json) -> Outgoing:
        return _to_client(id=self.request["id"], **reply)

    def tell(self, *texts: str, is_error: bool = True) -> Outgoing:
        kind = {"resultType": "complete"} if self.is_modern else {}
        return self.answer({"result": {"content": blocks(*texts), "isError": is_error} | kind})


class Relay:
    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self._capabilities: Json = {}  # the client's, from its handshake
        self._sent: dict[RequestId, _Waiting] = {}  # to the server
        self._asked: dict[RequestId, _Waiting] = {}  # by the id of our question
        self._paused: dict[str, _Waiting] = {}  # the client is to send them again, with input
        self._cancelled: dict[RequestId, JudgedCall] = {}  # their result may still come
        self._tasks: dict[str, JudgedCall] = {}  # they go on in the background
        self._question_prefix = f"gatekeeper-{os.urandom(4).hex()}-"

    @property
    def is_busy(self) -> bool:
        """Whether the server owes an answer that will end."""
        return any(each.request["method"] != "subscriptions/listen" for each in self._sent.values())

    def from_client(self, message: Json) -> Iterator[Outgoing]:
        method, id, waiting = message.get("method"), message.get("id"), _Waiting(message)
        if method is None and isinstance(id, str) and id.startswith(self._question_prefix):
            if asked := self._asked.pop(id, None):
                yield self._answered(asked, part(message, "result"))
        elif method == CANCELLED:
            yield from self._cancel(message)
        elif method is None or id is None:
            if method != _CALL:  # a server might run one that asks for no answer
                yield Outgoing(True, message)
        elif id in self._sent or any(e.request["id"] == id for e in self._asked.values()):
            yield waiting.answer(error(messages.INVALID_REQUEST, "That id is still in use."))
        elif method == _CALL:
            yield self._call(waiting)
        else:
            if method == "initialize":
                self._capabilities = part(waiting.params, "capabilities")
            yield self._send(waiting)

    def from_server(self, message: Json) -> Iterator[Outgoing]:
        method, id = message.get("method"), message.get("id")
        if method is not None and method.startswith("notifications/tasks"):
            yield Outgoing(False, message | {"params": self._of_task(part(message, "params"))})
        elif method is not None or id is None:
            yield Outgoing(False, message)
        else:
            reply: Json = {key: message[key] for key in ("result", "error") if key in message}
            if waiting := self._sent.pop(id, None):
                yield waiting.answer(self._shown(waiting, reply))
            elif judged := self._cancelled.pop(id, None):
                self._came_late(judged, reply)
            # Any other is dropped: a lax client might take it for the answer to a call.

    def server_closed(self) -> Iterator[Outgoing]:
        gone = error(messages.CONNECTION_CLOSED, _GONE)
        while self._sent:
            waiting = self._sent.pop(next(iter(self._sent)))
            yield waiting.answer(self._shown(waiting, gone))
        for id, waiting in list(self._asked.items()):
            yield self._withdraw(id)
            yield waiting.tell("Nothing ran, because the MCP server has stopped.")

    def close(self) -> None:
        for id in list(self._asked):
            self._withdraw(id)
        for key in list(self._paused):
            self._abandon(key)
        self.guard.close()

    # Before a call

    def _call(self, waiting: _Waiting) -> Outgoing:
        params = waiting.params
        name, arguments, meta = params.get("name"), params.get("arguments"), part(params, "_meta")
        if not isinstance(name, str) or not isinstance(arguments, dict | None):
            text = "A call needs a `name` that is text, and `arguments` that are an object."
            return waiting.answer(error(messages.INVALID_PARAMS, text))
        if self._paused and (key := _sameness(params)) in self._paused:
            if resumed := self._resume(waiting, key):
                return resumed
            self._abandon(key)
        if self.guard.is_new_request(meta, is_busy=self.is_busy or bool(self._asked)):
            for key in list(self._paused):
                self._abandon(key)
            self.guard.begin_request()
        able = part(meta, messages.CAPABILITIES) if waiting.is_modern else self._capabilities
        judged = self.guard.judge(name, arguments or {}, meta, can_ask=messages.can_ask(able))
        waiting.judged, verdict = judged, judged.decision.verdict
        if verdict is Verdict.ASK:
            return self._ask(waiting, judged)
        if verdict.refuses or verdict is Verdict.ACTION:
            return waiting.tell(judged.message, *judged.decision.context, is_error=verdict.refuses)
        return self._send(waiting)

    def _send(self, waiting: _Waiting) -> Outgoing:
        request, judged = waiting.request, waiting.judged
        self._sent[request["id"]] = waiting
        self._cancelled.pop(request["id"], None)
        if judged and judged.call.args != part(waiting.params, "arguments"):
            request = request | {"params": waiting.params | {"arguments": dict(judged.call.args)}}
        return Outgoing(True, request)

    def _ask(self, waiting: _Waiting, judged: JudgedCall) -> Outgoing:
        waiting.question = self._question_prefix + judged.call.id
        question = messages.question(judged.message)
        if not waiting.is_modern:
            self._asked[waiting.question] = waiting
            return _to_client(id=waiting.question, **question)
        self._paused[_sameness(waiting.params)] = waiting
        needed = {"inputRequests": {_QUESTION: question}, "requestState": waiting.question}
        return waiting.answer({"result": {"resultType": "input_required"} | needed})

    def _resume(self, waiting: _Waiting, key: str) -> Outgoing | None:
        """A call that comes again with the input that was asked for has been judged."""
        paused, params = self._paused[key], waiting.params
        if paused.question not in (None, params.get("requestState")):
            return None
        if params.keys().isdisjoint(_INPUT):
            return None
        waiting.judged = self._paused.pop(key).judged
        if paused.question is None:
            return self._send(waiting)
        own = {name: each for name, each in params.items() if name not in _INPUT}
        waiting.request = waiting.request | {"params": own}
        return self._answered(waiting, part(params, "inputResponses", _QUESTION))

    def _answered(self, waiting: _Waiting, answer: Json) -> Outgoing:
        assert waiting.judged
        waiting.question = None
        if messages.is_approval(answer):
            return self._send(waiting)
        decision = waiting.judged.decision
        self.guard.end(waiting.judged, Skipped())
        text = headline("deny", decision.code, _NOT_APPROVED)
        return waiting.tell(text, f"They were asked: {decision.deciding.text}", decision.advice)

    def _withdraw(self, question: RequestId) -> Outgoing:
        if judged := self._asked.pop(question).judged:
            self.guard.end(judged, Skipped())
        return _to_client(method=CANCELLED, params={"requestId": question})

    def _abandon(self, key: str) -> None:
        paused = self._paused.pop(key)
        if paused.judged:
            self.guard.end(paused.judged, Skipped() if paused.question else Failed("no input"))

    def _cancel(self, message: Json) -> Iterator[Outgoing]:
        """It is also how a client says that it has timed out."""
        id = part(message, "params").get("requestId")
        for question, asked in list(self._asked.items()):
            if asked.request["id"] == id:
                yield self._withdraw(question)
                return
        waiting = self._sent.pop(id, None) if isinstance(id, RequestId) else None
        if waiting and waiting.judged:
            self.guard.end(waiting.judged, Lost())
            self._cancelled[waiting.request["id"]] = waiting.judged
            _trim(self._cancelled)
        yield Outgoing(True, message)

    # After it

    def _shown(self, waiting: _Waiting, reply: Json) -> Json:
        method, result = waiting.request["method"], reply.get("result")
        if judged := waiting.judged:
            if result and result.get("resultType") == "input_required" and waiting.is_modern:
                self._paused[_sameness(waiting.params)] = waiting
                return {"result": _without_output(result)}
            if result and (task := _task_begun(result)):
                self._tasks[task] = judged
                _trim(self._tasks)
                return {"result": self._of_task(_without_output(result))}
            return self.guard.screen(judged, reply)
        if method == "tasks/result":
            return self._task_reply(waiting.params, reply)
        if result is None:
            return reply
        if method.startswith("tasks/"):
            return {"result": self._of_task(result)}
        if method in ("resources/read", "prompts/get"):
            return self.guard.mask(waiting.params, result)
        if method == "tools/list" and isinstance(tools := result.get("tools"), list):
            return {"result": result | {"tools": self.guard.shown_tools(tools)}}
        if method in ("initialize", "server/discover") and (briefing := self.guard.briefing()):
            texts = filter(None, [text_in(result, "instructions"), briefing])
            return {"result": result | {"instructions": "\n\n".join(texts)}}
        return reply

    def _came_late(self, judged: JudgedCall, reply: Json) -> None:
        """A result shows that the change was made. An error may tell only of the cancelling."""
        result, outcome = part(reply, "result"), outcome_of(reply)
        is_whole = result.get("resultType", "complete") == "complete" and not _task_begun(result)
        if is_whole and not isinstance(outcome, Failed):
            self.guard.end(judged, outcome)

    def _of_task(self, task: Json) -> Json:
        """From 2026-07-28, a task's state holds its reply."""
        for key in ("result", "error"):
            if part(task, key):
                shown = self._task_reply(task, {key: task[key]})
                return {name: each for name, each in task.items() if name != key} | shown
        return task

    def _task_reply(self, task: Json, reply: Json) -> Json:
        if judged := self._tasks.get(str(task.get("taskId"))):
            return self.guard.screen(judged, reply)
        text = "gatekeeper did not see the call of this task, so it cannot check its result."
        return reply if "error" in reply else error(messages.INVALID_PARAMS, text)


def _to_client(**fields: object) -> Outgoing:
    return Outgoing(False, {"jsonrpc": "2.0", **fields})


def _sameness(params: Json) -> str:
    return json.dumps([params.get("name"), params.get("arguments") or {}], sort_keys=True)


def _task_begun(result: Json) -> str | None:
    task = result if result.get("resultType") == "task" else part(result, "task")
    return None if result.get("content") else text_in(task, "taskId")


def _without_output(result: Json) -> Json:
    """A client might show it, though the call has not ended and so nothing has been checked."""
    return {k: v for k, v in result.items() if not (k in ("content", "structuredContent") and v)}


def _trim(kept: dict[Any, JudgedCall]) -> None:
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
