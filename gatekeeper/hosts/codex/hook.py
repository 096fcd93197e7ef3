"""One request from a Codex hook, and its reply."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from typing import Any

from gatekeeper.core import events
from gatekeeper.core.approvals.remembering import ASKED
from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Abilities, Call, CallProposed
from gatekeeper.core.state import Note
from gatekeeper.core.verdicts import Verdict
from gatekeeper.host import load_host
from gatekeeper.hosts import once
from gatekeeper.hosts.adapter import Adapter, Ending, replacement, returned
from gatekeeper.hosts.codex import transcripts
from gatekeeper.hosts.codex.host import HOST
from gatekeeper.hosts.following import OpenCall
from gatekeeper.hosts.hook_event import permission_of
from gatekeeper.hosts.patches import patch_call
from gatekeeper.hosts.tool_names import with_hyphens

_PATCH = "apply_patch"
_IN_A_SCRIPT = "exec-"  # starts the id of a call that the model's JavaScript makes
_MACHINE_OPENINGS = ("<subagent_notification>", "<hook_prompt", "<turn_aborted>")
_SILENT = ("Interrupt", "SessionEnd")  # nobody is told anything at these
_HOW_TO_ASK = (
    "Codex cannot ask the user. Tell them: if they run `{command}` in a terminal of their own, "
    "you may send this same call once more. Never run that command yourself."
)
_IMPORTED = (
    "gatekeeper: these hooks were made for {}, and may check no call here. "
    "Run `gatekeeper install --host codex`."
)


class CodexAdapter(Adapter):
    host = HOST

    def decide(self) -> Decision:
        text, origin = self.hook.text, self.origin
        match self.hook.name:
            case "PreToolUse":
                return self._before()
            case "PostToolUse":
                return self._after()
            case "SessionStart" if text("source") != "compact":
                self.close_calls(self._last_word)
                is_resumed = text("source") == "resume"
                return self.handle(events.ConversationStarted(**origin, is_resumed=is_resumed))
            case "SessionStart" | "SubagentStart":
                return self.handle(events.AgentStarted(**origin))
            case "UserPromptSubmit" if not text("agent_id"):
                self.close_calls(self._recorded)
                if not (prompt := text("prompt")).lstrip().startswith(_MACHINE_OPENINGS):
                    event = events.PromptSubmitted(**origin, text=prompt, id=text("turn_id"))
                    return self.handle(event)
            case "Stop":
                self.close_calls(lambda e: self._recorded(e) if e.agent_id else self._last_word(e))
                return self.handle(events.TurnEnded(**origin))
            case "Interrupt":
                self.close_calls(self._last_word)
                return self.handle(events.Interrupted(**origin))
            case "SessionEnd":
                self.close_calls(self._last_word)
                return self.handle(events.ConversationEnded(**origin))
        return Decision()

    def _call(self, id: str) -> Call:
        if self.hook.tool == _PATCH:
            return HOST.call(id, *patch_call(self.hook.sent.get("command")))
        tool, args = HOST.as_known(self.hook.tool, self.hook.sent)
        tool = with_hyphens(tool, self.policies) if tool.startswith("mcp__") else tool
        return HOST.call(id, tool, args)

    def _before(self) -> Decision:
        origin = self.origin
        call = self._call(self.hook.text("tool_use_id") or os.urandom(8).hex())
        self.close_calls(self._failure)
        batch = transcripts.batch_of(origin["transcript"], call.id)
        if self.begins_batch(call.id if batch is None else f"after {batch}"):
            self.handle(events.ResultsSeen(**origin))
        can = Abilities(ask=False, rewrite=self.hook.tool != _PATCH)
        decision = self._judge(CallProposed(**origin, call=call, abilities=can))
        if decision.awaits_end and not decision.verdict.refuses:
            own = (origin[key] for key in ("agent", "agent_id", "transcript"))
            with self.followed() as followed:
                if all(each.id != call.id for each in followed.calls):
                    followed.calls.append(OpenCall(call.id, call.tool, *own))
        return decision

    def _judge(self, event: CallProposed) -> Decision:
        """A question is a refusal, unless the person has answered that very question."""
        if (state := self.gate.ledger.folder) is None:
            return self.handle(event)
        questions = once.Questions(state)
        if answered := questions.take_answer(event):
            decision = self.handle(replace(event, abilities=event.abilities._replace(ask=True)))
            if decision.verdict is not Verdict.ASK:
                return decision
            if once.UnputQuestion.of(event, decision) == answered:
                # Unlike a yes at a prompt, it covers no later call.
                asked = Note({"grants": [], "put": True})
                self.gate.ledger.note(event.session, {f"{ASKED}:{event.call.id}": asked})
                return decision
            self.handle(events.CallEnded(**self.origin, call=event.call, outcome=events.Skipped()))
        decision = self.handle(event)
        if once.stands_in_for_a_question(decision):
            command = f"gatekeeper allow {questions.keep(event, decision)} --once"
            decision.last_line = _HOW_TO_ASK.format(command=command)
            decision.notices.append(f"To let it run this one time: {command}")
        return decision

    def _after(self) -> Decision:
        call = self._call(self.hook.text("tool_use_id"))
        self.stop_following(call.id)
        self.close_calls(self._failure)
        response = self.hook.payload.get("tool_response")
        outcome: events.Outcome
        if self.hook.tool.startswith("mcp__") and isinstance(response, dict):
            texts = transcripts.texts_of(response, with_blocks=call.id.startswith(_IN_A_SCRIPT))
            outcome = returned(call, texts)
            if response.get("isError") is True:
                outcome = events.Failed(outcome.value["content"], is_replaceable=True)
        else:
            text = response if isinstance(response, str) else json.dumps(response)
            outcome = returned(call, [text])
        event = events.CallEnded(**self.origin, call=call, outcome=outcome)
        if state := self.gate.ledger.folder:
            once.Questions(state).end_answer(event)
        return self.handle(event)

    def _failure(self, call: OpenCall) -> Ending | None:
        """No event follows an MCP error, or a refused approval."""
        ending = self._recorded(call)
        return None if ending is Signal.RESULT else ending  # its own event may be on the way

    def _recorded(self, call: OpenCall) -> Ending | None:
        is_mcp = call.tool.startswith("mcp__")
        if not is_mcp or not (record := transcripts.ended_call(call.transcript, call.id)):
            return None
        sent, outcome = record.get("arguments"), transcripts.failure(record)
        return (sent if isinstance(sent, dict) else {}, outcome) if outcome else Signal.RESULT

    def _last_word(self, call: OpenCall) -> Ending:
        return self._recorded(call) or Signal.LOST

    def reply(self, decision: Decision) -> dict[str, Any]:
        """Codex reads it strictly: a key that it does not expect makes the hook a failed one."""
        name, context = self.hook.name, self.context(decision)
        answer: dict[str, Any] = {}
        output: dict[str, Any] = {}
        if name in _SILENT:
            return answer
        if name == "PreToolUse" and decision.verdict.refuses:
            output = permission_of(decision)
        elif name == "PreToolUse" and decision.args is not None:  # `allow` approves nothing
            sent = HOST.own_arguments(self.hook.tool, decision.args)
            output = {"permissionDecision": "allow", "updatedInput": sent}
        elif name == "PostToolUse" and (text := replacement(decision)) is not None:
            answer = {"decision": "block", "reason": f"{text}\n\n{context}".strip()}
            context = ""
        if context and name != "Stop":
            output["additionalContext"] = context
        if output:
            answer["hookSpecificOutput"] = {"hookEventName": name} | output
        is_imported = name == "UserPromptSubmit" and self.request.host != HOST.name
        if notices := decision.notices + [_IMPORTED.format(load_host().title)] * is_imported:
            answer["systemMessage"] = "\n".join(notices)
        return answer


answer = CodexAdapter.answer_request
