"""Copies and undo. The commands really run, in a scratch repository."""

import json
import os
import shutil
import stat
import subprocess
import tarfile
import time
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.repository import Repo

from gatekeeper.cli import cli
from gatekeeper.core.acts import PathRoots
from gatekeeper.facts.losses import find_losses
from gatekeeper.facts.scripts import scripts_on_disk
from gatekeeper.facts.situation import OnDisk, situate
from gatekeeper.folders import state_folder
from gatekeeper.shell import analyse, catalog
from gatekeeper.store import copies
from gatekeeper.store.copies import Origin, UndoStore
from gatekeeper.undo import keeping

ODD = 'drafts/-é [1] "x"\n*.md'
PATCH = "--- a/drafts/spec.md\n+++ b/drafts/spec.md\n@@ -1 +1 @@\n-# Draft\n+# Final\n"
WORK = {
    ".env": "KEY=1\n",
    "src/app.py": "an hour of work\n",
    "drafts/spec.md": "# Draft\n",
    ODD: "odd\n",
    "data/a.csv": "1\n",
    "data/2025/deep/b.csv": "2\n",
    "node_modules/left/index.js": "1\n",
    "build/out.js": "1\n",
}


@pytest.fixture
def project(repo, monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.chdir(repo.root)
    repo.write(WORK)
    (repo.root / ".env").chmod(0o600)
    (repo.root / "drafts/empty").mkdir(mode=0o750)
    (repo.root / "drafts/link").symlink_to("../.env")
    (repo.root / "dangling").symlink_to("nowhere")
    other = repo.root.parent / "other"
    (other / "drafts").mkdir(parents=True)
    (other / "drafts/spec.md").write_text("theirs\n")
    (other.parent / "fix.patch").write_text(PATCH)
    with tarfile.open(other.parent / "a.tgz", "w:gz") as archive:
        archive.add(other / "drafts", "drafts")
    with zipfile.ZipFile(other.parent / "a.zip", "w") as archive:
        archive.write(other / "drafts/spec.md", "drafts/spec.md")
    return repo


def plan_for(repo, command):
    roots = PathRoots(home=(str(repo.root.parent),), project=(str(repo.root),))
    disk = OnDisk()
    scripts = scripts_on_disk(roots, lambda: (0, None))
    acts = analyse(command, str(repo.root), roots, catalog({}), scripts)
    acts = situate(acts, disk, None, branches=False)
    return keeping.plan(find_losses(acts, roots.project, disk))


def keep(repo, command):
    origin = Origin("test", str(repo.root))
    return keeping.keep(UndoStore(state_folder()), origin, plan_for(repo, command))


def run(repo, command):
    copy, _ = keep(repo, command)
    env = {"PATH": os.environ["PATH"], "HOME": str(repo.root.parent)}
    subprocess.run(["bash", "-c", command], cwd=repo.root, env=env, check=True)
    if copy:
        copy.note_untouched()
    return copy


def undo(*words, status=0):
    result = CliRunner().invoke(cli, ["undo", *words])
    assert result.exit_code == status, result.output or result.exception
    return result.output


def tree(repo):
    found = {}
    for path in repo.root.rglob("*"):
        name = str(path.relative_to(repo.root))
        if not name.startswith((".git/", "node_modules", "build")):
            content = (
                os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            )
            found[name] = (stat.filemode(path.lstat().st_mode), content)
    return found


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf src drafts data .env dangling",
        "rm -rf ./*",
        "rm drafts/*.md",
        "cd drafts && rm -- -*",
        "find . -name '*.csv' -delete",
        "find data -type f -exec rm {} +",
        "find data -name '*.CSV' -o -iname 'B.*' | xargs rm",
        "find data -mmin -5 -type f -delete",
        "grep -rl Draft . | xargs sed -i s/Draft/Final/",
        "sed -i s/work/play/ src/*.py",
        "sed -i s/KEY/K/ drafts/link",
        "echo > drafts/link",
        ": > .env",
        "truncate -s 0 data/a.csv",
        "echo x | tee .env",
        "dd if=README.md of=.env status=none",
        "cp README.md .env",
        "cp -r ../other/drafts .",
        "cp -r ../other/. .",
        "cp ../other/drafts/* drafts/",
        "mv data/a.csv drafts/spec.md",
        "mv drafts ../away",
        "ln -sf README.md .env",
        "rm -r data && ln -s src data",
        "rm .env && mkdir .env && echo x > .env/a",
        "tar xzf ../a.tgz",
        "tar xzf ../a.tgz -C drafts --strip-components 1",
        "cat ../a.tgz | tar xz",
        "unzip -qo ../a.zip",
        "rsync -a ../other/ .",
        "rsync -a --delete ../other/drafts/ drafts/",
        "python3 -c \"import shutil; shutil.rmtree('data')\"",
        "git reset -q --hard",
        "git checkout -- src",
        "git clean -qfdx",
        "git rm -qrf src",
        "git ls-files -oz --exclude-standard | xargs -0 rm",
        'for f in data/*.csv; do rm "$f"; done',
        "sort -o .env README.md",
        "perl -pi -e s/KEY/K/ .env",
        "git apply ../fix.patch",
        "cat ../fix.patch | git apply",
        "patch -sp1 -r ../rejects < ../fix.patch",
        "patch -s -d drafts -i ../../fix.patch",
        f"git apply <<'E'\n{PATCH}E",
    ],
)
def test_all_that_a_command_destroys_comes_back_and_the_undo_can_be_undone(project, command):
    if not shutil.which(program := command.split()[0]) and program in ("rsync", "unzip", "patch"):
        pytest.skip(f"{program} is not installed")
    before = tree(project)
    run(project, command)
    after = tree(project)
    assert after != before
    undo("--last")
    assert tree(project) == before
    undo("--last")
    assert tree(project) == after


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf node_modules build missing",
        "rm build/out.js node_modules/left/index.js",
        "rm src/util.py README.md",
        "echo x >> .env; echo x | tee -a .env; chmod 644 .env; touch .env; cp -n README.md .env",
        "echo x > new.txt; cp .env .env.bak; gzip data/a.csv",
        "find . -name '*.pyc' -delete; find . -empty -delete; rmdir drafts/empty",
        "find data -maxdepth 1 -name b.csv -delete",
        "cp -r ../other/drafts data/; tar xf ../a.tgz -C data",
        "rm -r ../other; ssh host rm .env; rm data",
        "git checkout -- README.md; git clean -n",
        "ruff format .",
    ],
)
def test_no_copy_is_kept_where_nothing_irreplaceable_goes(project, command):
    assert plan_for(project, command) == keeping.Plan(
        [], [], [], plan_for(project, command).deleted
    )


@pytest.mark.parametrize("command", ["7z x -y ../a.7z", "cp -r ../later/* drafts", "cp $F drafts"])
def test_what_only_may_be_overwritten_is_kept_and_never_named(project, command):
    planned = plan_for(project, command)
    assert str(project.root / "drafts/spec.md") in [entry.path for entry in planned.entries]
    assert not planned.saved


def test_a_mirror_keeps_only_what_differs(project):
    shutil.copytree(project.root / "data", project.root.parent / "mirror")
    project.write({"data/extra.csv": "x"})
    planned = plan_for(project, "rsync -a --delete ../mirror/ data/")
    assert [Path(each.path).name for each in planned.saved] == ["extra.csv"]


def test_a_build_folder_that_git_does_not_ignore_is_kept(project):
    project.write({"src/dist/notes.md": "mine"})
    run(project, "rm -r src/dist")
    undo("--last")
    assert (project.root / "src/dist/notes.md").read_text() == "mine"


def test_with_no_repository_or_no_commit_everything_is_kept(project):
    shutil.rmtree(project.root / ".git")
    for _ in range(2):
        before = tree(project)
        run(project, "rm -r src")
        undo("--last")
        assert tree(project) == before
        Repo(project.root, {}).git("add", "src")


def test_submodules_and_nested_repositories(project):
    inner = Repo(project.root.parent / "inner")
    project.git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "sub"
    )
    project.write({"sub/README.md": "edited", "sub/new.txt": "new"})
    nested = Repo(project.root / "nested")
    before = tree(project)
    run(project, "rm -rf sub nested")
    undo("--last")
    assert tree(project) == before and nested.git("log", "--format=%s") == "Start"


def test_a_removed_worktree_s_files_come_back(project):
    project.git("worktree", "add", "-q", "tree")
    project.write({"tree/new.txt": "new"})
    run(project, "git worktree remove --force tree")
    undo("--last")
    assert (project.root / "tree/new.txt").exists() and (project.root / "tree/src/app.py").exists()


def test_ignored_files_of_a_worktree_that_is_removed_unforced_come_back(project):
    project.git("worktree", "add", "-q", "tree")
    project.write({"tree/.env": "A=1"})
    run(project, "git worktree remove tree")
    undo("--last")
    assert (project.root / "tree/.env").exists()


def test_committed_files_come_back_as_a_checkout_writes_them(project):
    project.commit({".gitattributes": "*.bat text eol=crlf\n", "src/a.bat": "a\r\n"})
    run(project, "rm -r src")
    undo("--last")
    assert (project.root / "src/a.bat").read_bytes() == b"a\r\n"


def test_hard_links(project):
    os.link(project.root / "data/a.csv", project.root / "data/twin.csv")
    for command in ("echo x > data/a.csv", "rm -r data"):
        run(project, command)
        undo("--last")
        assert (project.root / "data/twin.csv").read_text() == "1\n"
        assert (project.root / "data/twin.csv").samefile(project.root / "data/a.csv")


def test_a_dropped_stash_comes_back(project):
    project.git("stash", "-qm", "idea")
    run(project, "git stash drop -q")
    assert "idea" in undo("--last") and "idea" in project.git("stash", "list")


def test_an_undo_spares_later_edits_of_files_that_the_call_left_alone(project):
    run(project, "cat ../a.tgz | tar xz")
    project.write({".env": "later\n"})
    undo("--last")
    assert (project.root / ".env").read_text() == "later\n"
    assert (project.root / "drafts/spec.md").read_text() == "# Draft\n"


def test_what_is_too_large_is_named_and_the_rest_is_kept(project):
    with (project.root / "data/scan.bin").open("wb") as sparse:
        sparse.truncate(20 * 2**30)
    copy, kept = keep(project, "rm -r data")
    assert [act.describe() for act in kept.acts()] == [
        f"delete {project.root}/data/scan.bin (at 20.0 GB it is too large to keep)"
    ]
    assert len(kept.saved) == 2 and copy.size < 2000
    assert not plan_for(project, "mv data/scan.bin data/scan.old").left_out


def test_a_store_that_cannot_be_written_is_named(project):
    state_folder().mkdir(parents=True)
    (state_folder() / "undo").write_text("in the way")
    copy, kept = keep(project, "rm .env")
    assert copy is None and "cannot be kept" in kept.acts()[0].note


def test_only_a_file_from_before_the_conversation_gets_a_line(project):
    began = time.time() - 60
    os.utime(project.root / ".env", (1, 1))

    def line(command):
        return keeping.notice(*keep(project, command), began, str(project.root))

    assert line("rm -r .env drafts") == "gatekeeper kept a copy of .env."
    assert "src/app.py" in line("rm src/app.py")
    assert not line("echo > src/app.py") and not line("mv .env env.old")


def test_the_store_is_private_and_bounded(project, monkeypatch):
    store = UndoStore(state_folder())
    monkeypatch.setattr(copies, "MOST_COPIES", 3)
    made = [keep(project, "rm .env")[0] for _ in range(5)]
    store.prune()
    assert [each.id for each in store.copies()] == [each.id for each in made[:1:-1]]
    assert not any(path.stat().st_mode & 0o077 for path in state_folder().rglob("*"))
    monkeypatch.setattr(copies, "MOST_BYTES", made[0].size * 2 + 10)
    (store.folder / ".killed").mkdir()
    store.prune()
    assert len(store.copies()) == 2 and (store.folder / ".killed").exists()
    monkeypatch.setattr(time, "time", lambda: made[-1].at + 15 * 86400)
    store.prune()
    assert not list(store.folder.iterdir())


def test_a_process_killed_while_it_copies_leaves_no_copy(project):
    if (child := os.fork()) == 0:
        copies._read = lambda *_: os._exit(9)
        keep(project, "rm .env")
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert UndoStore(state_folder()).copies() == [] and "Nothing" in undo()


def test_a_damaged_or_later_copy_is_refused_and_nothing_is_replaced(project):
    copy = run(project, "echo new > .env")
    (copy.folder / "content").write_text("KEY=2\n")
    assert "damaged" in undo(copy.id, status=1)
    index = copy.folder / "index.jsonl"
    index.write_text(index.read_text().replace('"version": 1', '"version": 2'))
    assert "later gatekeeper" in undo(copy.id, status=2)
    assert (project.root / ".env").read_text() == "new\n"


def test_the_command(project, monkeypatch):
    first = run(project, "rm .env")
    keep(project, "rm -r drafts")  # a call that never ran
    assert f"{first.id}" in undo() and ".env" in undo() and "spec.md" not in undo()
    assert json.loads(undo("--json"))["files"] == [str(project.root / ".env")]
    assert undo("--last", "--dry-run") == "Would put back .env\n"
    assert "No copy has the id" in undo("nope", status=2)
    monkeypatch.chdir(project.root.parent / "other")
    assert "nothing to put back" in undo("--last", status=2) and first.id in undo("--all")
    undo("--clear", status=2)
    assert "2 copies" in undo("--clear", "--all") and "Nothing" in undo("--all")
