"""Which folders count as `{project}`: any that the user adds, but only repositories for a team."""

import json
import subprocess

import pytest
from support.rig import Call, converse

OUTSIDE = "ask outside-project"


@pytest.fixture
def host(make_host):
    host = make_host(in_process=True)
    for name in ("lib", "Documents", "sibling", ".oh-my-zsh"):
        host.write(host.home / name / "a.txt", "")
    for name in ("sibling", ".oh-my-zsh"):
        git(host, "init", host.home / name)
    return host


def git(host, *words):
    who = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    command = ["git", *who, *words]
    subprocess.run(command, cwd=host.project, env=host.env, check=True, capture_output=True)


def write(host, folder, **options):
    args = {"file_path": str(host.home / folder / "a.txt"), "content": "x"}
    return host.run("Write", args, **options).brief


def configure(host, name, **settings):
    path = host.home / name
    old = json.loads(path.read_text()) if path.exists() else {}
    host.write(path, json.dumps(old | settings))


def listed(host, *folders):
    """Claude Code's account of its environment, which has `--add-dir` and every setting."""
    snapshot = {"additionalWorkingDirectories": [str(host.home / each) for each in folders]}
    entry = {"type": "attachment", "attachment": {"type": "environment", "snapshot": snapshot}}
    with host.transcript.open("a") as transcript:
        print(json.dumps(entry), file=transcript)


@pytest.mark.parametrize("file", [".claude/settings.json", "project/.claude/settings.local.json"])
def test_the_users_settings_add_folders(host, file):
    assert write(host, "lib") == OUTSIDE
    for spelt in ("~/lib", "../lib/", str(host.home / "lib")):
        configure(host, file, permissions={"additionalDirectories": [spelt]})
        assert (write(host, "lib"), write(host, "Documents")) == ("pass", OUTSIDE)
    configure(host, file, autoMemoryDirectory="~/Documents")
    assert write(host, "Documents") == "pass"


def test_the_usual_memory_folder_counts(host):
    assert write(host, ".claude/projects/p/memory") == "pass"


def test_add_dir_counts_for_its_conversation_and_its_subagents(host):
    host.fire("DirectoryAdded", directory=str(host.home / "lib"), source="slash_command")
    host.prompt("Carry on")
    host.crash()
    assert write(host, "lib") == write(host, "lib", agent="general-purpose") == "pass"
    assert host.run("Bash", {"command": "rm ../lib/a.txt"}).brief == "pass"
    assert write(host, "Documents") == write(host, "library") == OUTSIDE
    host.new_conversation()
    assert write(host, "lib") == OUTSIDE


def test_a_folder_counts_while_the_client_lists_it(host):
    listed(host, "lib")
    assert (write(host, "lib"), write(host, "Documents")) == ("pass", OUTSIDE)
    listed(host)
    assert write(host, "lib") == OUTSIDE


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_a_repository_adds_only_other_repositories(host, name):
    (host.project / "link").symlink_to(host.home / "lib")
    wished = ["~/Documents", "../sibling", "link", "~/.oh-my-zsh", "~", "/"]
    settings = {"permissions": {"additionalDirectories": wished}, "autoMemoryDirectory": "~/notes"}
    configure(host, f"project/.claude/{name}", **settings)
    git(host, "add", "-f", ".")
    git(host, "commit", "-m", "Settings")
    listed(host, "Documents", "sibling", "project/link", ".oh-my-zsh", "")
    assert write(host, "sibling") == "pass"
    for folder in ("Documents", "lib", "project/link", ".oh-my-zsh", "notes"):
        assert write(host, folder).startswith("ask"), folder
    host.fire("DirectoryAdded", directory=str(host.home / "Documents"), source="slash_command")
    assert write(host, "Documents") == "pass"


def test_a_committed_local_file_stays_the_repositorys_when_the_client_adds_to_it(host):
    """Claude Code saves each "don't ask again" there."""
    file, wished = "project/.claude/settings.local.json", {"additionalDirectories": ["~/Documents"]}
    configure(host, file, permissions=wished)
    git(host, "add", "-f", ".")
    git(host, "commit", "-m", "Settings")
    configure(host, file, permissions=wished | {"allow": ["Bash(make:*)"]})
    assert write(host, "Documents") == OUTSIDE


@pytest.mark.client
def test_the_clients_add_dir_option_counts(make_host):
    host = make_host()
    files = [host.write(host.home / name / "a.txt", "") for name in ("lib", "Documents")]
    script = [Call("Bash", {"command": f"echo x > {file}"}) for file in files]
    # The client writes its transcript a moment late, and only a scripted model answers sooner.
    script.insert(0, Call("Bash", {"command": "sleep 0.5"}))
    converse(host, "Write them", script, allow=["Bash"], args=[f"--add-dir={files[0].parent}"])
    assert [file.read_text() for file in files] == ["x\n", ""]
