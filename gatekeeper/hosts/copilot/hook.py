"""One request from a Copilot hook, and its reply.

Copilot gives a call no id, so a result is paired with the oldest open call of the same arguments.
The calls that the model sent together share a timestamp, and so do two hooks' copies of an event.
"""

from __future__ import annotations

import os
from dataclasses import replace
from functools import cached_property
from typing import Any

from gatekeeper.core import events
from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Abilities, Call, Outcome
from gatekeeper.core.verdicts import Verdict
from gatekeeper.folders import home_of
from gatekeeper.hosts.adapter import Adapter, Ending, replacement, returned
from gatekeeper.hosts.copilot import outcomes
from gatekeeper.hosts.copilot.host import HOOK_DIR, HOST, config_folder, users_servers
from gatekeeper.hosts.following import OpenCall, digest_of, following
from gatekeeper.hosts.hook_event import permission_of
from gatekeeper.hosts.patches import patch_call
from gatekeeper.hosts.reading import text_at
from gatekeeper.hosts.tool_names import mcp_names, split_at_server
from gatekeeper.store.marker_files import marker_name

_MACHINE_OPENINGS = ("<system_notification>", "<system_reminder>")


class CopilotAdapter(Adapter):
    host = HOST
    saved: outcomes.SavedOutput | None = None

    @cached_property
    def session(self) -> str:
        """A subagent has a conversation of its own, but shares its parent's request."""
        own, state = self.hook.text("session_id"), self.gate.ledger.folder
        if not (parent := self.hook.text("parent_agent_id")):
            return own
        with following(state, parent) as followed:
            root = followed.root or parent
        with following(state, own) as followed:
            followed.root = root
        return root

    def decide(self) -> Decision:
        text = self.hook.text
        if self.hook.name == "PermissionRequest" or self._has_been_heard(self._digest()):
            return Decision()
        origin = self.origin
        match self.hook.name:
            case "PreToolUse":
                return self._before()
            case "PostToolUse" | "PostToolUseFailure":
                return self._after()
            case "UserPromptSubmit" if text("agent_id"):
                return self.handle(events.AgentStarted(**origin))
            case "UserPromptSubmit" if not text("prompt").lstrip().startswith(_MACHINE_OPENINGS):
                self.close_calls(outcomes.logged_ending)
                event = events.PromptSubmitted(**origin, text=text("prompt"), id=text("timestamp"))
                return self.handle(event)
            case "SessionStart":
                self.close_calls(self._last_word)
                is_resumed = text("source") == "resume"
                return self.handle(events.ConversationStarted(**origin, is_resumed=is_resumed))
            case "Stop" if text("stop_reason") == "end_turn":
                self.close_calls(self._passed_over)
                if not text("agent_id"):
                    return self.handle(events.TurnEnded(**origin))
            case "SessionEnd" if not text("agent_id"):
                self.close_calls(self._last_word)
                return self.handle(events.ConversationEnded(**origin))
        return Decision()

    def _digest(self, sent: object = None) -> str:
        sent = self.hook.payload.get("tool_input") if sent is None else sent
        return digest_of(self.hook.text("tool_name"), sent)

    def _has_been_heard(self, call: str) -> bool:
        """Whether another hook brought this event first. That judged by every hook's policy."""
        request, text = self.request, self.hook.text
        if not text("timestamp"):
            return False
        own = digest_of(request.host, request.policy, request.env.get(HOOK_DIR))[:8]
        event = digest_of(self.hook.name, text("timestamp"), text("agent_id"), call)[:16]
        with self.followed() as followed:
            return followed.heard.setdefault(event, own) != own

    @property
    def _is_patch(self) -> bool:
        return self.hook.tool == "Edit" and isinstance(self.hook.payload.get("tool_input"), str)

    def _call(self, id: str) -> Call:
        if self._is_patch:
            return HOST.call(id, *patch_call(self.hook.payload["tool_input"]))
        tool, args = HOST.as_known(self.hook.tool, self.hook.sent)
        if "-" in tool and not tool.startswith("mcp__"):
            configured = users_servers(self.request.env, home_of(self.request.env))
            tool = split_at_server(tool, mcp_names(self.policies), configured)
        return HOST.call(id, tool, args)

    def _before(self) -> Decision:
        origin, call = self.origin, self._call(self.hook.text("tool_use_id") or os.urandom(8).hex())
        if self.begins_batch(self.hook.text("timestamp") or call.id):
            self.close_calls(self._left_behind)
            self.handle(events.ResultsSeen(**origin))
        can = Abilities(rewrite=not self._is_patch)
        decision = self.handle(events.CallProposed(**origin, call=call, abilities=can))
        if decision.verdict.refuses:
            return decision
        proposed = running = self._digest()
        if decision.args is not None:  # the next hook gets these, and so does the result's
            self._has_been_heard(
                running := self._digest(HOST.own_arguments(self.hook.tool, decision.args))
            )
        folder = config_folder(self.request.env, home_of(self.request.env))
        log = f"{folder}/session-state/{marker_name(self.session)}/events.jsonl"
        own = origin["agent"], origin["agent_id"], log if call.server else ""
        with self.followed() as followed:
            asked = decision.verdict is Verdict.ASK
            after = followed.batches.get(origin["agent_id"], [""])[0]
            followed.calls.append(
                OpenCall(call.id, call.tool, *own, proposed, running, after, asked)
            )
        return decision

    def _after(self) -> Decision:
        agent_id, digest, call = self.hook.text("agent_id"), self._digest(), self._call("")
        with self.followed() as followed:
            own = [each for each in followed.calls if each.agent_id == agent_id]
            same = [each for each in own if each.running == digest]
            # Someone else's hook may have changed its arguments.
            if paired := same or [each for each in own if each.tool == call.tool]:
                followed.calls.remove(paired[0])
                call = replace(call, id=paired[0].id)
        return self.handle(events.CallEnded(**self.origin, call=call, outcome=self._outcome(call)))

    def _outcome(self, call: Call) -> Outcome:
        if self.hook.name == "PostToolUseFailure":
            return outcomes.failure(self.hook.text("error"))
        text = text_at(self.hook.payload.get("tool_result"), "text_result_for_llm")
        self.saved = outcomes.SavedOutput.named_by(text, self.request.env)
        if call.server:
            whole = self.saved.read() if self.saved else text
            return returned(call, [None] if whole is None else outcomes.texts_of(whole))
        if call.tool == "Bash" and not self.saved and outcomes.EXIT_STATUS.search(text[-99:]):
            return events.Failed(text, is_replaceable=True)
        self.saved, path = None, self.saved.path if self.saved else ""  # the gate masks it in place
        return returned(call, [text], path)

    def _passed_over(self, call: OpenCall) -> Ending | None:
        """Its agent has gone on. Every call that runs has a closing event, so this one did not."""
        if call.agent_id != self.hook.text("agent_id"):
            return None
        return outcomes.logged_ending(call) or ({}, events.Skipped())

    def _left_behind(self, call: OpenCall) -> Ending | None:
        """Within a turn, an MCP call that nobody is known to have refused may yet be running."""
        if call.asked or not call.transcript or call.agent_id != self.hook.text("agent_id"):
            return self._passed_over(call)
        return outcomes.logged_ending(call, wait=not self.gate.dry_run)

    def _last_word(self, call: OpenCall) -> Ending:
        return outcomes.logged_ending(call) or Signal.LOST

    def reply(self, decision: Decision) -> dict[str, Any]:
        answer: dict[str, Any] = {}
        if self.hook.name == "PreToolUse":
            answer = permission_of(decision)
            if decision.args is not None and not decision.verdict.refuses:
                answer["modifiedArgs"] = HOST.own_arguments(self.hook.tool, decision.args)
        elif self.hook.name == "PostToolUse" and (text := replacement(decision)) is not None:
            saved, self.saved = self.saved, None  # a fault here leads to a second reply
            text = saved.replace(text) if saved else text
            answer["modifiedResult"] = {"resultType": "success", "textResultForLlm": text}
        if context := self.context(decision):
            answer["additionalContext"] = context
        if decision.notices:
            answer["systemMessage"] = "\n".join(decision.notices)
        return answer


answer = CopilotAdapter.answer_request
