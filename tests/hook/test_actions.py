"""What the hook tells an action, and what becomes of its answer. Nothing here is fetched."""

import json
from pathlib import Path

import pytest

from gatekeeper import run_action
from gatekeeper.actions import HandedBack, Served

PAGE = {"url": "https://Docs.example/a", "prompt": "Read it"}
RESULT = {"result": "A SUMMARY", "url": PAGE["url"], "code": 200, "codeText": "OK", "bytes": 9}
ASKING = "rules: [{id: pages, when: {tool: WebFetch}, then: ask}]"


class Recorder:
    """Stands in for the action that the implied pack names."""

    def __init__(self):
        self.calls = []
        self.before, self.after = HandedBack("not_yet", again=True), HandedBack("no_page")

    def run(self, call):
        self.calls.append(call)
        return self.after if call.ran else self.before


@pytest.fixture
def action(monkeypatch):
    recorder = Recorder()
    monkeypatch.setattr(run_action, "load_action", lambda name: recorder)
    return recorder


def is_fetched(host, action, name="docs.example"):
    host.run("WebFetch", PAGE | {"url": "https://next.example/"}, result=RESULT, approve=True)
    return action.calls[-1].fetched(name)


def test_the_summary_is_the_tools_own_result(under, action):
    host, action.after = under(""), Served("A POINTER")
    shown = host.returned(host.before("WebFetch", PAGE).call, RESULT)
    assert [(call.ran, call.summary) for call in action.calls] == [(False, ""), (True, "A SUMMARY")]
    assert "A POINTER" in shown and "A SUMMARY" not in shown


def test_a_note_reaches_the_model_beside_the_result(under, action):
    host, action.after = under(""), HandedBack("no_page", note="A NOTE")
    shown = host.returned(host.before("WebFetch", PAGE).call, RESULT)
    assert "A NOTE" in shown and "A SUMMARY" in shown

    action.before = HandedBack("no_page", note="AN EARLY NOTE")
    answer = host.before("WebFetch", PAGE | {"prompt": "Once more"})
    assert answer.brief == "pass" and "AN EARLY NOTE" in answer.context
    assert "A SUMMARY" in host.returned(answer.call, RESULT) and not action.calls[-1].ran


def test_a_host_is_fetched_in_that_conversation_and_mode_alone(under, action):
    host = under("")
    assert not is_fetched(host, action)
    host.run("WebFetch", PAGE, result=RESULT)
    host.prompt("Carry on")
    assert is_fetched(host, action) and not is_fetched(host, action, "api.docs.example")
    host.mode = "plan"
    assert not is_fetched(host, action)
    host.mode = "default"
    host.new_conversation()
    assert not is_fetched(host, action)


@pytest.mark.parametrize("course", ["client asks", "gate asks", "fails", "refused", "served"])
def test_a_host_is_not_fetched_after_a_prompt_or_without_a_result(under, action, course):
    host = under(ASKING if course == "gate asks" else "")
    if course == "served":
        action.before = Served("A POINTER")
    call = host.before("WebFetch", PAGE).call
    if course == "client asks":
        host.fire("PermissionRequest", tool_name="WebFetch", tool_input=call["tool_input"])
    if course.endswith("asks"):
        host.returned(call, RESULT)
    elif course == "fails":
        host.failed(call, "Unable to fetch")
    else:
        host.end_batch(call, "Permission to use WebFetch has been denied.")
    assert not is_fetched(host, action)


def deny_rules(host, action, files):
    """Each file denies a host of its own. Returns the files whose rule the action is given."""
    rules = {f"WebFetch(domain:{n}.example)": file for n, file in enumerate(files)}
    for rule, file in rules.items():
        host.write(file, "\ufeff" + json.dumps({"permissions": {"deny": [rule]}}))
    host.before("WebFetch", PAGE)
    return {rules[rule] for rule in action.calls[-1].permission_rules["deny"]}


def test_below_the_root_its_local_deny_rules_count_too(make_host, action):
    host = make_host(in_process=True)
    root, host.project = host.project, host.project / "app"
    own = [host.project / ".claude" / name for name in ("settings.json", "settings.local.json")]
    files = {root / ".claude/settings.local.json", *own}
    assert deny_rules(host, action, files) == files


@pytest.mark.isolated
def test_managed_deny_rules_count_with_their_drop_ins(make_host, action):
    host, folder = make_host(in_process=True), Path("/etc/claude-code")
    host.before("WebFetch", PAGE)  # a running gate must notice them
    names = ("managed-settings.json", "managed-settings.d/10-a.json", "managed-settings.d/b.json")
    files = {folder / name for name in names}
    assert deny_rules(host, action, files) == files
