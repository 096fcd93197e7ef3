"""`log`: its filters, explanations and summary, on records that the real hook wrote."""

import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
from operating.tools import FIND, REFUND, SEARCH, SHOP, json_lines, run

from gatekeeper.folders import state_folder
from gatekeeper.store import audit
from gatekeeper.store.log_reader import LogReader
from gatekeeper.web.chromium import find_chromium

MIXED = [{"kind": "order"}, {"kind": "lead"}, {"kind": "lead"}]
MARKUP = "mcp__wiki__<img src=x onerror=alert(1)></code><script>alert(2)</script>\"'"
POLICY = SHOP.replace("mcp__wiki__search:", "mcp__wiki__*:") + (
    "  - {id: use-find, when: {tool: mcp__old__find}, then: reroute, to: mcp__shop__find}\n"
)


@pytest.fixture(scope="module")
def host(make_module_host):
    """Two enforced requests, one of them with doubled hooks, and then a monitored one."""
    host = make_module_host(POLICY, in_process=True)
    host.prompt("look up 7")
    host.run(SEARCH, {})
    host.run(FIND, {"note": "first"}, result=MIXED)
    host.run(MARKUP, {})
    host.run("mcp__old__find", {})
    host.first_session, hooks = host.session_id, host.hooks
    host.new_conversation()
    host.hooks = {event: groups * 2 for event, groups in hooks.items()}
    host.prompt("look up 8")
    host.run(FIND, {}, result=MIXED[:1])
    host.run(SEARCH, {})
    host.run("Bash", {"command": "terraform plan"})
    host.hooks = hooks
    host.write(host.policy_file, POLICY + "mode: monitor\n")
    host.prompt("look up 9")
    host.run(REFUND, {}, result={"ok": True})
    host.run(FIND, {}, result=MIXED)
    host.write(host.policy_file, POLICY)
    host.env["PATH"] = str(host.tmp)
    assert host.cli("doctor").returncode == 0
    return host


def logged(host, *options):
    done = host.cli("log", "--json", *options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_filters(host):
    def tools(*options):
        return [row["tool"] for row in logged(host, *options)]

    assert logged(host, "--all") == logged(host, "--since", "1h") == host.audit()
    assert logged(host, "-n", "2") == host.audit()[-2:]
    assert tools("--verdict", "ask") == ["Bash", "Bash"]
    assert tools("--verdict", "withhold", "--code", "result_*") == [FIND, FIND]
    assert tools("--code", "side_effect") == [REFUND], "a monitored verdict is found too"
    assert tools("--tool", "mcp__wiki__*", "--session", host.first_session[:8]) == [SEARCH, MARKUP]
    assert host.cli("log", "--since", "2200-01-01").stdout == "No record matches.\n"
    assert "pass, would be reroute [side_effect]" in host.cli("log").stdout


def test_a_decision_is_explained_with_its_rule(host):
    record = logged(host, "--code", "no-terraform")[0]
    text = host.cli("log", record["id"][:8]).stdout
    for expected in (
        "ask [no-terraform]",
        "user layer",
        "policy.yaml:17:",
        "Ask the platform team",
    ):
        assert expected in text
    assert f"{record['policy']} (the same as in force here)" in text
    (told,) = logged(host, record["id"], "--policy", "builtin:coding")
    assert (told["record"], told["rules"], told["policy_unchanged"]) == (record, [], False)


def test_a_call_is_explained_with_its_counters_fields_and_result(host):
    text = host.cli("log", logged(host, "--tool", FIND)[0]["call"]).stdout
    for expected in (f"{FIND}: 0 of 2", "args.note first", "withhold [result_mismatch]"):
        assert expected in text


@pytest.mark.parametrize("options", [["nothing"], [""], ["a", "--summary"], ["-f", "--summary"]])
def test_what_cannot_be_answered_is_an_error(host, options):
    done = host.cli("log", *options)
    assert done.returncode == 2 and "Error: " in done.stderr and not done.stdout


def test_the_summary_keeps_three_measures_apart(host):
    (summary,) = logged(host, "--summary")
    assert (summary["calls"], summary["conversations"]) == (9, 2), "no repeat, and no doctor's call"
    assert summary["outcomes"] == {"passed": 4, "asked": 1, "refused": 4, "served": 0}
    assert summary["monitored"] == {"asked": 0, "refused": 1}
    assert summary["first_choice"] == {"requests": 3, "fitted": 1}
    assert summary["mismatches"] == {"total": 5, "refused": 4, "asked": 0, "let_through": 1}
    results = {"returned": 4, "withheld": 1, "wholly": 0, "records": 2, "monitored": 1}
    assert summary["results"] == results
    assert (summary["noisiest"][0]["code"], summary["noisiest"][0]["count"]) == ("wrong_target", 3)
    assert summary["confused"][0] == {"tool": SEARCH, "fitting": [FIND], "count": 2}
    assert {"tool": "mcp__old__find", "fitting": [FIND], "count": 1} in summary["confused"]
    text = host.cli("log", "--summary").stdout
    assert "First tool fitted: 1 of 3 (33%)" in text and f"{SEARCH} in place of {FIND}" in text


def test_the_page_is_self_contained_and_its_text_stays_text(host):
    from playwright.sync_api import sync_playwright

    if not (chromium := find_chromium({"PATH": "/usr/bin:/usr/local/bin"})):
        pytest.skip("needs Chromium")
    path, requests, backgrounds = host.tmp / "page.html", [], set()
    assert host.cli("log", "--html", path).returncode == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.locator("script, img, link").count() == 0
        assert MARKUP in page.inner_text("main")
        assert page.locator(".figure").all_inner_texts()[2] == "4 of 5 (80%)"
        track = page.locator(".measures .track").nth(2)
        share = track.locator("div").bounding_box()["width"] / track.bounding_box()["width"]
        assert share == pytest.approx(0.8, abs=0.01)
        assert page.locator(".columns .refused").first.bounding_box()["height"] > 10
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 400
    assert len(backgrounds) == 2


def record_calls(folder, numbers):
    log = audit.AuditLog(folder)
    for number in numbers:
        log.record(audit.AuditEntry(audit.CALL, "s", str(number), "Read", policy="digest"))


def numbers_in(rows):
    return [int(row["call"]) for row in rows]


def test_an_empty_log_says_so(home):
    assert "gatekeeper doctor" in run("log").stdout
    assert json_lines("log", "--summary", "--html", "page.html")[0]["calls"] == 0
    assert "No calls." in (home / "project/page.html").read_text()
    assert not state_folder().exists()


def test_the_log_rotates_and_drops_only_its_oldest_records(home, monkeypatch):
    monkeypatch.setattr(audit, "ROTATE_BYTES", 2000)
    record_calls(state_folder(), range(300))
    kept = numbers_in(json_lines("log", "--all"))
    assert len(list(state_folder().glob("audit.jsonl.*"))) == audit.KEPT_FILES
    assert 80 < len(kept) < 300 and kept == list(range(300))[-len(kept) :]
    assert numbers_in(json_lines("log")) == kept[-30:]


def test_parallel_writers_lose_nothing_in_a_rotation(home, monkeypatch):
    monkeypatch.setattr(audit, "ROTATE_BYTES", 20_000)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: record_calls(state_folder(), range(n, 600, 4)), range(4)))
    assert len(audit.log_files(state_folder())) > 3
    assert sorted(numbers_in(json_lines("log", "--all"))) == list(range(600))


def test_following_misses_nothing_across_several_rotations(home, monkeypatch):
    monkeypatch.setattr(audit, "ROTATE_BYTES", 2000)
    with LogReader(state_folder()) as log:  # before there is any file
        records = (record.data for record in log.follow())
        for start, end in ((0, 3), (3, 60), (60, 61), (61, 100)):
            record_calls(state_folder(), range(start, end))
            assert numbers_in(islice(records, end - start)) == list(range(start, end))


def test_follow_prints_each_record_as_it_comes(make_host):
    host = make_host(install=False)
    record_calls(host.state, [1])
    argv = [host.command, "log", "--follow", "--json"]
    with subprocess.Popen(argv, env=host.env, stdout=subprocess.PIPE) as follower:
        try:
            first = follower.stdout.readline()
            (host.state / audit.FILE).rename(host.state / f"{audit.FILE}.1")
            record_calls(host.state, [2])
            assert numbers_in(map(json.loads, [first, follower.stdout.readline()])) == [1, 2]
        finally:
            follower.send_signal(signal.SIGTERM)


def test_torn_lines_and_newer_records_are_tolerated(home):
    path = state_folder() / audit.FILE
    record_calls(state_folder(), [1, 2])
    first, second = path.read_bytes().splitlines(keepends=True)
    odd = {"version": 2, "id": "new", "event": "PreToolUse", "call": "3", "time": 7, "tool": {}}
    odd |= {"checks": [1, {"rule": []}], "monitor": "x", "fitting": [[]], "counters": {"a": None}}
    parts = [
        first,
        b"\xff\0\n[]\n",
        first[:20],
        second,
        json.dumps(odd).encode(),
        b"\n",
        first[:20],
    ]
    path.write_bytes(b"".join(parts))
    assert numbers_in(json_lines("log")) == [1, 2, 3]
    done = run("log")
    assert "2 damaged lines" in done.stderr and "A newer gatekeeper wrote 1 record" in done.stderr
    for options in (["new"], ["--summary"], ["--html", "page.html"]):
        assert run("log", *options).exit_code == 0
