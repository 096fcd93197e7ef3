"""Transcripts from another machine, and approvals in them."""

from operating.tools import Transcript, json_lines, run

TMP = "/var/folders/k3/x1_yz0000gn/T"


def on_a_mac(home):
    talk = Transcript(home)
    talk.cwd = "/Users/ann/code/shop"
    return talk.user("Go on")


def asked(*options):
    return [each["input"] for each in json_lines("replay", "--each", *options)]


def write(talk, path, kind="update"):
    result = {"type": kind, "filePath": path}
    return talk.call("Write", {"file_path": path, "content": "x"}, toolUseResult=result)


def test_the_other_machines_home_and_temporary_folders_count(home):
    talk = on_a_mac(home)
    for path in (f"{TMP}/a", f"/private{TMP}/b", "/private/tmp/c", "/Users/ann/.claude/plans/p.md"):
        write(talk, path)
    stopped = ["cat /Users/ann/.aws/sso/cache/a", "rm -rf /Users/ann", f"rm -rf {TMP}"]
    for line in ("rm -rf ~/code/shop/build", "rm -rf $TMPDIR/x", *stopped):
        talk.bash(line)
    assert asked() == stopped


def test_added_folders_count_from_when_they_were_added(home):
    talk = on_a_mac(home).bash("rm /srv/api/early")
    snapshot = {"additionalWorkingDirectories": ["/srv/api"]}
    talk.add("attachment", attachment={"type": "environment", "snapshot": snapshot})
    talk.user("<local-command-stdout>Added \x1b[1m/srv/web\x1b[22m as a working directory")
    talk.bash("rm /srv/api/a").bash("rm /srv/web/a").bash("rm /srv/other/a")
    assert asked() == ["rm /srv/api/early", "rm /srv/other/a"]


def test_a_call_that_ran_was_approved_and_one_that_was_refused_was_not(home):
    talk = on_a_mac(home)
    talk.call("Bash", {"command": "cat .env"}, error="The user doesn't want to proceed")
    talk.call("Bash", {"command": "head .env"}, error="Exit code 1").bash("tail .env")
    write(write(talk, "/Users/ann/code/api/src/a.py", "create"), "/Users/ann/code/api/b.py")
    write(write(talk, "/Users/ann/Desktop/a.md", "create"), "/Users/ann/Desktop/old.md")
    for branch in ("fix", "fix", "main"):
        call = f"toolu_{talk.at}"
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "git push -f"}}
        talk.add("assistant", message={"id": call, "content": [use]}, gitBranch=branch)
        talk.result(call, "done")
    assert asked() == [
        *("cat .env", "head .env", "/Users/ann/code/api/src/a.py"),
        *("/Users/ann/Desktop/a.md", "/Users/ann/Desktop/old.md", "git push -f", "git push -f"),
    ]
    assert json_lines("replay")[0]["remembered"] == 3


def test_the_suggested_exceptions_save_what_they_promise(home):
    for number in range(3):
        talk = write(on_a_mac(home), f"/Users/ann/notes/{number}.md").bash(f"dropdb test{number}")
        talk.bash("scp a files.example:" if number else "ls")
    (report,) = json_lines("replay")
    assert [each["saves"] for each in report["suggestions"]] == [3, 2]
    policy = home / "more.yaml"
    policy.write_text("exceptions:" + run("replay").stdout.partition("\nexceptions:")[2])
    assert asked("--policy", policy) == [f"dropdb test{number}" for number in range(3)]
