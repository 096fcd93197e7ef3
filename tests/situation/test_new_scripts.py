"""Which scripts on disk are judged: through the hook, `check` and policy tests. None is run."""

import json
import os
import shutil

import pytest
from support.repository import Repo

WIPE = "rm -rf /srv/data\n"
PACKAGE = json.dumps({"scripts": {"tidy": "sh old.sh"}})


@pytest.fixture
def host(make_host):
    return make_host(in_process=True)


@pytest.fixture
def project(host):
    shutil.rmtree(host.project / ".git")
    repo = Repo(host.project, {"old.sh": WIPE, "package.json": PACKAGE})
    host.prompt("Tidy up")
    return repo


def verdict(host, command):
    return host.before("Bash", {"command": command}).decision


def test_a_script_that_was_committed_before_is_trusted_until_it_changes(host, project):
    assert verdict(host, "sh old.sh") == verdict(host, "npm run tidy") == "pass"
    project.write({"old.sh": WIPE + "true\n"})
    assert verdict(host, "sh old.sh") == verdict(host, "npm run tidy") == "ask"


def test_committing_a_script_vouches_for_it_only_in_the_next_conversation(host, project):
    project.commit({"new.sh": WIPE})
    assert verdict(host, "sh new.sh") == "ask"
    host.new_conversation()
    host.prompt("Again")
    assert verdict(host, "sh new.sh") == "pass"


def test_the_question_names_the_script(host, project):
    project.write({"new.sh": WIPE})
    assert "all in it (in new.sh)" in host.before("Bash", {"command": "sh new.sh"}).message


def test_a_script_outside_any_repository_is_judged(host, project, tmp_path):
    (tmp_path / "a.sh").write_text(WIPE)
    assert verdict(host, f"sh {tmp_path}/a.sh") == "ask"


def test_another_repository_vouches_for_what_it_had_before(host):
    other = Repo(host.project / "vendor/tool", {"a.sh": WIPE})
    host.prompt("Tidy up")
    other.commit({"b.sh": WIPE})
    os.utime(other.root / "b.sh", (0, 0))
    assert verdict(host, "sh vendor/tool/a.sh") == "pass"
    assert verdict(host, "sh vendor/tool/b.sh") == "ask"


@pytest.mark.parametrize("path", ["node_modules/a/run.sh", "env/bin/activate", "~/.nvm/nvm.sh"])
def test_what_is_installed_is_not_judged(host, project, path):
    host.write(host.project / "env/pyvenv.cfg", "")
    host.write(host.project / path.replace("~", str(host.home)), WIPE)
    assert verdict(host, f"source {path}") == "pass"


def test_a_pipe_or_a_folder_is_not_read(host, project):
    os.mkfifo(host.project / "pipe.sh")
    assert verdict(host, "sh pipe.sh; sh .") == "pass"


def test_check_reads_the_disk_and_a_policy_test_does_not(host, project):
    project.write({"new.sh": WIPE})
    assert (
        json.loads(host.cli("check", "--json", "Bash", "command=sh new.sh").stdout)["verdict"]
        == "ask"
    )
    step = {"call": "Bash", "args": {"command": "sh new.sh"}}
    steps = [
        step | {"expect": "pass"},
        step | {"expect": "ask", "repository": {"scripts": {"new.sh": "git push --force"}}},
    ]
    suite = {"policy": "builtin:coding", "tests": [{"name": "Stated", "steps": steps}]}
    done = host.cli("test", host.write(host.project / "a.tests.yaml", json.dumps(suite)))
    assert done.returncode == 0, done.stdout
