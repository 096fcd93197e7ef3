"""What the repository's state shows of a git command. The commands are judged, and never run."""

import os

import pytest
from support.repository import Repo

from gatekeeper.core.acts import PathRoots
from gatekeeper.facts import git
from gatekeeper.facts.project import Worktrees
from gatekeeper.facts.situation import OnDisk, situate
from gatekeeper.shell import analyse, catalog


def acts_of(repo, command, worktrees=None):
    roots = PathRoots(home=(str(repo.root.parent),), project=(str(repo.root),), tmp=("/var/tmp",))
    acts = analyse(command, str(repo.root), roots, catalog({}))
    return situate(acts, OnDisk(), worktrees, branches=True)


def discards(repo, command):
    found = [act for act in acts_of(repo, command) if act.tags & {"uncommitted", "history"}]
    assert found, f"{command} is no discard"
    return found


def judge(repo, command):
    """`nothing`, the text that names the loss, or `unknown`."""
    lossy = [act for act in discards(repo, command) if "loses-nothing" not in act.tags]
    return " ".join(act.note.removeprefix("it loses ") or "unknown" for act in lossy) or "nothing"


def check(repo, table):
    assert {command: judge(repo, command) for command in table} == table


def test_a_clean_tree(repo):
    repo.write({".env": "A=1\n", "node_modules/a/i.js": "1", "build/out.js": "1"})
    (repo.root / "empty").mkdir()
    harmless = """git reset --hard
        git reset -q --hard HEAD
        git reset --hard origin/main
        git checkout -- README.md
        git checkout .
        git checkout HEAD src
        git checkout -f main
        git switch --discard-changes main
        git restore --staged --worktree .
        git -C src restore app.py
        cd src && git checkout -- '*.py'
        git clean -fd
        timeout 5 bash -c 'git reset --hard'
        git clean -fdx build node_modules
        git stash clear
        git status && git reset --hard && git clean -fd
        git diff > /var/tmp/patch; git reset --hard"""
    unknown = """git stash pop && git reset --hard
        echo x > README.md; git checkout -- README.md
        make && git clean -fd
        git fetch && git reset --hard origin/main
        git checkout -- missing.txt
        git reset --hard nowhere
        git reset --hard $TARGET
        git reset --hard --recurse-submodules
        git --work-tree=/elsewhere reset --hard
        GIT_DIR=/elsewhere git reset --hard
        git -c core.excludesFile=/dev/null clean -fd
        cd "$WHERE" && git reset --hard
        cd .. && git reset --hard
        ssh host git reset --hard
        git restore --pathspec-from-file=list
        git stash drop
        git submodule foreach git reset --hard
        git config alias.wipe 'reset --hard'
        find . -name .git -execdir git clean -fd ';'
        for d in */; do git -C $d reset --hard; done
        git clean -f missing"""
    check(repo, dict.fromkeys(map(str.strip, harmless.splitlines()), "nothing"))
    check(repo, dict.fromkeys(map(str.strip, unknown.splitlines()), "unknown"))
    check(
        repo,
        {"git clean -fdx": ".env", "git clean -fX": ".env", "git clean -fx -e .env": "nothing"},
    )


def test_a_dirty_tree(repo):
    repo.write({"src/app.py": "work\n", "drafts/spec.md": "x", 'é "q"\n.txt': "x"})
    odd = ascii('é "q"\n.txt')
    check(
        repo,
        {
            "git reset --hard": "src/app.py",
            "git checkout -- src": "src/app.py",
            "git checkout src/app.py": "src/app.py",
            "git checkout -f": "src/app.py",
            "git checkout -f src/util.py": "nothing",
            "git checkout -- README.md src/util.py": "nothing",
            "git restore . ':!src/app.py'": "nothing",
            "cd src; git reset --hard": "app.py",
            "cd drafts; git reset --hard": "../src/app.py",
            "git clean -f": odd,
            "git clean -fd": f"drafts/spec.md and {odd}",
            "git clean -fd src": "nothing",
        },
    )


def test_staged_and_deleted_files(repo):
    repo.write({"src/app.py": "work\n", "new.py": "x"})
    repo.git("add", "-A")
    (repo.root / "README.md").unlink()
    repo.git("rm", "-q", "src/util.py")
    check(
        repo,
        {
            "git checkout -- .": "nothing",
            "git checkout HEAD -- src/util.py README.md": "nothing",
            "git checkout HEAD -- src": "src/app.py",
            "git restore -SW src": "src/app.py",
            "git reset --hard": "new.py and src/app.py",
        },
    )


def test_untracked_files_in_the_way(repo):
    repo.git("switch", "-qc", "other")
    repo.commit({"notes.txt": "theirs", "docs/a.md": "theirs"})
    repo.git("switch", "-q", "main")
    assert judge(repo, "git reset --hard other") == "nothing"
    repo.write({"notes.txt": "mine", "docs": "a file"})
    for command in ("git reset --hard other", "git checkout -f other", "git checkout other -- ."):
        assert judge(repo, command) == "docs and notes.txt"


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_status_hides(repo, flag):
    repo.git("update-index", flag, "README.md")
    assert judge(repo, "git reset --hard") == "nothing"
    repo.write({"README.md": "work"})
    assert judge(repo, "git reset --hard") == "README.md"


def test_commits_that_only_this_branch_has(repo):
    repo.commit({"a": "1"}, "An hour of work")
    assert "An hour of work" in judge(repo, "git reset --hard HEAD~1")
    assert "An hour of work" in judge(repo, "git reset --hard origin/$(git branch --show-current)")
    repo.git("tag", "kept")
    assert judge(repo, "git reset --hard HEAD~1") == "nothing"
    repo.git("switch", "-q", "--detach")
    repo.commit({"b": "1"}, "Detached")
    assert "Detached" in judge(repo, "git checkout -f main")
    assert judge(repo, "git reset --hard") == "nothing"


def test_no_commit_and_no_answer_in_time(repo, monkeypatch):
    assert judge(Repo(repo.root.parent / "new", {}), "git reset --hard") == "unknown"
    monkeypatch.setattr(git, "SECONDS", 1e-9)
    assert judge(repo, "git reset --hard") == "unknown"


def test_stashes(repo):
    for name in ("first", "second"):
        repo.write({"README.md": name})
        repo.git("stash", "-qm", name)
    assert "second" in (top := judge(repo, "git stash drop")) and "first" not in top
    assert "first" in judge(repo, "git stash drop 1")
    assert "first" in (both := judge(repo, "git stash clear")) and "second" in both


def test_deleting_branches(repo):
    repo.git("branch", "merged")
    repo.git("switch", "-qc", "open")
    repo.commit({"a": "1"}, "Unmerged")
    repo.git("branch", "twin")
    repo.git("switch", "-qc", "topic", "main")
    for branch in ("merged", "open"):
        repo.pushed(branch)
    check(
        repo,
        {
            "git branch -D merged": "nothing",
            "git branch --delete --force merged": "nothing",
            "git switch main && git branch -D topic && git push origin --delete merged": "nothing",
            "git push origin :merged": "nothing",
            "git branch -D twin": "nothing",
            "git branch -D main": "unknown",
            "git branch -D missing": "unknown",
            "git push origin --delete missing": "unknown",
            "git commit -m x && git switch main && git branch -D topic": "unknown",
        },
    )
    assert "Start" in judge(repo, "git push origin --delete main")
    for command in ("git branch -D open twin", "git push -d origin open"):
        assert "Unmerged" in judge(repo, command)
    repo.git("update-ref", "-d", "refs/remotes/origin/open")
    assert "Unmerged" in judge(repo, "git branch -D twin; git branch -D open")


def test_overwriting_a_branch_or_tag(repo):
    repo.git("branch", "merged")
    repo.git("tag", "old")
    for name in ("open", "tagged"):
        repo.git("switch", "-qc", name, "main")
        repo.commit({name: "1"}, "Only here")
    repo.git("tag", "-am", "A release", "v1")
    repo.git("switch", "-qc", "topic", "main")
    repo.git("branch", "-D", "tagged")
    losing = """git branch -M merged open
        git branch -M open
        git branch -C merged open
        git -C src branch -C open
        git branch --move --force merged open
        git branch -cf merged open
        git branch -f open
        git branch -M "$OLD" open
        git checkout -B open
        git checkout -B open main
        git switch -C open
        git switch -c new && git branch -M open
        git worktree add -B open ../other
        git tag -f v1
        git tag -fam Again v1 main
        git tag -d old v1
        git update-ref refs/heads/open main
        git update-ref refs/tags/v1 main"""
    for command in map(str.strip, losing.splitlines()):
        assert "Only here" in judge(repo, command), command
        assert [act.effect for act in discards(repo, command)] == ["destroy"]
    harmless = """git branch -M main
        git add -A && git commit -m x && git branch -M main
        git branch -M open renamed
        git branch -M open merged
        git branch -m merged open
        git -C src branch new open
        git branch -f new
        git branch -f merged open
        git checkout -B merged
        git checkout -B new origin/main
        git switch open && git checkout -B open
        git switch -C merged open
        git worktree add -B merged ../other
        git tag -f old
        git tag -f v1 v1
        git tag -d old
        git tag -f "$VERSION"
        cd .. && git init && git branch -M main"""
    for command in map(str.strip, harmless.splitlines()):
        lossy = [act for act in acts_of(repo, command) if "history" in act.tags]
        assert all("loses-nothing" in act.tags for act in lossy), command
    repo.git("tag", "twin", "open")
    unknown = [
        "git checkout -fB open main",
        "git branch -f $B",
        "git commit && git branch -f new",
        "git tag -d twin && git branch -f open main",
    ]
    check(repo, dict.fromkeys(unknown, "unknown"))


def test_force_with_lease(repo):
    lease = "git push --force-with-lease"
    repo.git("switch", "-qc", "topic")
    assert judge(repo, lease) == "nothing"
    repo.commit({"a": "1"}, "Mine")
    repo.pushed("topic")
    repo.git("commit", "-q", "--amend", "-m", "Mine again")
    check(
        repo,
        {
            lease: "nothing",
            f"{lease} -u origin HEAD": "nothing",
            f"{lease}=topic origin topic": "nothing",
            f"git add -A && git commit --amend --no-edit && {lease}": "nothing",
            f"git rebase main && {lease}": "nothing",
            f"git fetch && {lease}": "unknown",
            f"git switch main && {lease}": "unknown",
            f"{lease} --force": "unknown",
            f"{lease} origin +topic": "unknown",
            f"{lease} origin topic main": "unknown",
            f"{lease} origin HEAD:refs/heads/main": "unknown",
            f"{lease} --all": "unknown",
            f"{lease} origin $B": "unknown",
            f"{lease} https://other.example/x.git topic": "unknown",
            "git push -f": "unknown",
        },
    )
    repo.commit({"b": "1"}, "Theirs", "--author", "Other <other@example.com>")
    repo.pushed("topic")
    repo.git("commit", "-q", "--amend", "-m", "Theirs, reworded")
    assert judge(repo, lease) == "nothing"
    assert "Theirs" in judge(repo, f"git reset HEAD~1 && {lease}")
    repo.git("reset", "-q", "--hard", "HEAD~1")
    assert "Theirs" in judge(repo, lease)


def test_the_default_branch_is_the_remote_s(repo):
    repo.git("switch", "-qc", "develop")
    repo.pushed("develop")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    assert judge(repo, "git push --force-with-lease") == "unknown"


def test_a_digest_covers_only_the_same_work(repo):
    def stake(command="git reset --hard"):
        return discards(repo, command)[-1].stake

    repo.write({"src/app.py": "work"})
    first = stake()
    assert first and stake() == first and not stake("make && git reset --hard")
    repo.write({"src/app.py": "more work"})
    assert stake() != first


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git push", "topic"),
        ("git push -u origin @", "topic"),
        ("git push origin HEAD:main +a:refs/heads/b v:refs/tags/v", "b main"),
        ("git push origin --delete main", "main"),
        ("git push --all", "main topic"),
        ("git push --mirror", "*"),
        ("git push --tags", ""),
        ("git push origin $B", "*"),
        ("git push origin $(git rev-parse --abbrev-ref HEAD)", "topic"),
        ("git commit -m x", "topic"),
        ("git pull", "topic"),
        ("git fetch origin main:main", "main"),
        ("git merge main", "topic"),
        ("git rebase origin/main main", "main"),
        ("git reset README.md src", ""),
        ("git branch -D a b", "a b"),
        ("git update-ref refs/heads/main HEAD", "main"),
        ("git add -A", ""),
        ("git switch main && git push", "main"),
        ("git checkout -b fix && git push -u origin HEAD", "fix"),
        ("git checkout -t origin/fix; git commit", "fix"),
        ("git checkout main -- README.md && git commit", "topic"),
        ("git checkout README.md && git commit", "topic"),
        ("git switch a || git switch b; git commit", "a b"),
        ("if true; then git switch main; fi; git commit", "main topic"),
        ("(git switch main); git commit", "main topic"),
        ("git -C . switch main && git commit", "main"),
        ("git -C ../other switch main; git commit", "topic"),
        ("git switch - && git commit", "*"),
        ("git switch --detach && git commit", ""),
        ("cd $X && git commit", "*"),
    ],
)
def test_the_branches_that_the_last_command_changes(repo, command, expected):
    repo.git("switch", "-qc", "topic")
    last = [act for act in acts_of(repo, command) if act.git][-1]
    assert " ".join(sorted(last.branches)) == expected


def test_a_push_follows_the_settings(repo):
    repo.git("switch", "-qc", "topic", "--track", "origin/main")
    repo.git("config", "push.default", "upstream")
    assert acts_of(repo, "git push")[-1].branches == ("main",)


def test_worktrees(repo):
    for name in ("mine", "other"):
        repo.git("worktree", "add", "-q", f".trees/{name}")
    assert judge(repo, "git worktree remove --force .trees/other") == "nothing"
    repo.write({".trees/other/new.txt": "x"})
    assert judge(repo, "git worktree remove -f .trees/other") == ".trees/other/new.txt"
    root = str(repo.root)
    trees = Worktrees((f"{root}/.trees/mine",), (root, f"{root}/.trees/other"))

    def strays(command):
        acts = acts_of(repo, f"cd .trees/mine; {command}", trees)
        return any("other-worktree" in act.tags for act in acts)

    for command in ("rm ../../README.md", "echo > ../other/a", "git -C ../.. commit -am x"):
        assert strays(command), command
    for command in ("rm README.md", "git commit", "cp ../../README.md .", "git -C ../.. fetch"):
        assert not strays(command), command


def test_looking_runs_none_of_the_repository_s_programs_and_writes_nothing(repo):
    inner = Repo(repo.root.parent / "inner")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "sub")
    repo.commit({".gitattributes": "* filter=mark diff=mark\n"})
    repo.write({"README.md": "stashed"})
    repo.git("stash", "-q")
    ran, program = repo.root.parent / "ran", repo.root.parent / "hooks/post-index-change"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\ntouch {ran}\n")
    program.chmod(0o755)
    keys = "core.fsmonitor core.pager filter.mark.clean filter.mark.process diff.mark.textconv"
    for folder in (".", "sub"):
        for key in (*keys.split(), "diff.external", "gpg.program"):
            repo.git("-C", folder, "config", key, str(program))
    repo.git("config", "core.hooksPath", str(program.parent))
    repo.git("config", "filter.mark.required", "true")
    repo.write({"src/app.py": "print('ppa')\n", "sub/README.md": "# Shoq\n"})
    os.utime(repo.root / "src/util.py", (1, 1))
    index = (repo.root / ".git/index").read_bytes()
    assert judge(repo, "git reset --hard") == "src/app.py"
    for command in ("git clean -fdx", "git stash clear", "git push --force-with-lease"):
        judge(repo, command)
    assert not ran.exists() and (repo.root / ".git/index").read_bytes() == index
