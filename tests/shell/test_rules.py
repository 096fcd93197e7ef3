"""An admin's own rules and purposes, held against shell commands by `gatekeeper check`."""

import json

import pytest

POLICY = """
version: 1
extends: []
rules:
  - {id: programs, when: {command: [sudo, bash, eval, env, python3]}, then: deny, message: No.}
  - {id: flags, when: {command: rm, flags: --recursive}, then: deny, message: No.}
  - {id: hosts, when: {host: "*.corp.example"}, then: deny, message: No.}
  - {id: paths, when: {effect: [write, delete], path: vendor/**}, then: deny, message: No.}
  - {id: reads, when: {effect: read, path: private/**}, then: deny, message: No.}
  - {id: plain, when: {command: [git status, cat, curl, npm test]}, then: allow}
  - {id: loose, when: {command: wc, tag: unresolved}, then: allow}
purposes:
  offline:
    prompt: [offline]
    governs: [web]
    permits: [{target: local, effects: [read]}]
"""
VERDICTS = {
    "sudo cat a": "deny programs",
    "bash -c 'cat a'": "deny programs",
    "echo ls | bash": "deny programs",
    "eval ls": "deny programs",
    "env TZ=UTC ls": "deny programs",
    "python3 -m pip list": "deny programs",
    "ls | xargs rm -fR": "deny flags",
    "rm --rec a": "deny flags",
    "git clone git@a.corp.example:r": "deny hosts",
    "git submodule add https://a.corp.example/r": "deny hosts",
    "pip install -i https://a.corp.example/simple x": "deny hosts",
    "pip install git+https://a.corp.example/r": "deny hosts",
    "npm view x --registry https://a.corp.example": "deny hosts",
    "docker pull a.corp.example/image": "deny hosts",
    "pandoc https://a.corp.example/page": "deny hosts",
    "in-house --url=https://a.corp.example": "deny hosts",
    "node -e \"fetch('https://a.corp.example')\"": "deny hosts",
    "echo https://a.corp.example": "pass None",
    "git commit -m https://a.corp.example": "pass None",
    "git restore vendor/a": "deny paths",
    "git checkout main -- vendor/a": "deny paths",
    "K=$(cat private/a) make": "deny reads",
    "K=$(<private/a)": "deny reads",
    "read -r K < private/a": "deny reads",
    "export $(cat private/.env)": "deny reads",
    "source private/.env": "deny reads",
    "cd src && git status | cat": "allow plain",
    "CI=1 timeout 60 npm test": "allow plain",
    "GIT_DIR=x git status": "pass None",
    'cat "$X"': "pass None",
    'cat "src/$X"': "pass None",
    'curl "$URL"': "pass None",
    'wc "$X"': "allow loose",
}


@pytest.fixture(scope="module")
def judge(make_module_host):
    host = make_module_host(install=False)
    policy = host.project / "policy.yaml"
    policy.write_text(POLICY)

    def verdicts(prompt, commands):
        common = {"session_id": "s", "cwd": str(host.project)}
        events = [{"hook_event_name": "UserPromptSubmit", "prompt": prompt}]
        events += [
            {
                "hook_event_name": "PreToolUse",
                "tool_use_id": f"t{number}",
                "tool_name": "Bash",
                "tool_input": {"command": command},
            }
            for number, command in enumerate(commands)
        ]
        lines = "".join(json.dumps(common | event) + "\n" for event in events)
        done = host.cli("check", "--policy", policy, "--events", "-", "--json", stdin=lines)
        answers = [json.loads(line) for line in done.stdout.splitlines()][1:]
        return [f"{answer['verdict']} {answer['code']}" for answer in answers]

    return verdicts


def test_each_kind_of_condition_sees_commands(judge):
    assert dict(zip(VERDICTS, judge("hello", VERDICTS), strict=True)) == VERDICTS


def test_a_purpose_that_governs_the_web_covers_commands_that_contact_a_host(judge):
    outward = ["curl example.com", "git fetch", "docker ps", "node a.js https://example.com"]
    assert set(judge("work offline", outward)) == {"deny wrong_target"}
    assert set(judge("work offline", ["ls", "make", "git commit -m x"])) == {"pass None"}
