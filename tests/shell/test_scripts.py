"""Scripts that a command runs, given as text by a callback. They are judged, and never run."""

import json

import pytest

from gatekeeper.core.acts import PathRoots
from gatekeeper.shell import ScriptText, analyse, catalog, limits

PROJECT = "/home/nobody-here/project"
ROOTS = PathRoots(home=("/home/nobody-here",), project=(PROJECT,), tmp=("/tmp",))

TOOL = """#!/usr/bin/env bash
set -euo pipefail
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
out=build purge=no
while [ $# -gt 0 ]; do
  case "$1" in
    --from) from=$2; shift 2 ;;
    --out) out=$2; shift 2 ;;
    --purge) purge=yes; shift ;;
    uninstall) wipe ;;
  esac
done
if [ "$purge" = yes ]; then wipe; fi
rm -rf "$out"
"""
PARSER = """import argparse, shutil
from pathlib import Path

def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("source")
    parser.add_argument("-o", "--out", type=Path, default=Path(__file__).parent / "build")
    parser.add_argument("--purge", action="store_true")
    options = parser.parse_args()
    shutil.rmtree(options.out)
    if options.purge:
        shutil.rmtree("/srv/a")

if __name__ == "__main__":
    main()
"""
MAKEFILE = """DATA ?= /srv/a
OUT := $(CURDIR)/build
.PHONY: all tidy
all: ; pytest -q
include more.mk
tidy:
\t@echo tidying; \\
\t  $(RM) -r $(DATA)
deep: all tidy
again:
\t$(MAKE) -C sub
clean:
\t-rm -rf $(OUT) $(shell cat list) $(UNSET)/
ifeq ($(OUT),elsewhere)
\trm -rf /srv/a
endif
loop: loop
\t$(MAKE) loop
"""
SCRIPTS = {
    "tidy": "rimraf /srv/a",
    "chain": "npm test && npm run tidy",
    "prebuild": "sh wipe.sh",
    "remove": "rm -rf",
    "test": "node --test",
    "postinstall": "rm /srv/a",
    "loop": "npm run loop",
}
FILES = {
    "wipe.sh": "rm -rf /srv/a\n",
    "saved.sh": "\ufeff#!/bin/sh\r\nrm -rf /srv/a\r\n",
    "arg.sh": 'rm -rf "$1"\n',
    "bin/tool": TOOL,
    "bin/lib.sh": "wipe() {\n  rm -rf /srv/a\n}\n",
    "each.sh": 'while [ $# -gt 0 ]; do rm "$1"; shift; done',
    "for.sh": 'for file; do rm "$file"; done',
    "opts.sh": "while getopts i:o:x o; do case $o in o) rm $OPTARG;; x) rm /b;; esac; done",
    "typer.py": "@app.command()\ndef main(path): os.remove(path)",
    "trap.sh": "done_() { rm /srv/a; }\ntrap done_ EXIT\n",
    "self.sh": "sh self.sh\n",
    "wipe.py": "import shutil\nshutil.rmtree('/srv/a')\n",
    "bin/py": "#!/usr/bin/env -S uv run --script\nimport os, sys\nos.remove(sys.argv[1])\n",
    "parser.py": PARSER,
    "helper.py": "import os\ndef wipe(path): os.remove(path)\nif __name__ == '__main__': wipe(1)",
    "uses.py": "from helper import wipe as w\nw('/srv/a')\n",
    "cli.py": "@app.command()\ndef wipe_all(): os.remove('/srv/a')\n@app.command()\ndef seed(): 1",
    "wipe.sql": "DROP TABLE orders;\n",
    "includes.sql": "\\i wipe.sql\n\\i includes.sql\n",
    "Makefile": MAKEFILE,
    "more.mk": "more:\n\trm /srv/a\n",
    "sub/Makefile": "first:\n\trm ../../../../srv/a\n",
    "package.json": json.dumps({"scripts": SCRIPTS}),
}


def judge(command, files=FILES, trusted=()):
    texts = {f"{PROJECT}/{name}": ScriptText(text, name in trusted) for name, text in files.items()}
    return analyse(command, PROJECT, ROOTS, catalog({}), texts.get)


def grave(acts):
    """What the default pack would ask about."""
    return {
        act.path or act.effect
        for act in acts
        if act.effect == "destroy"
        or not act.tags.isdisjoint({"destructive", "unjudged"})
        or (act.effect in ("write", "delete") and not (act.path or PROJECT).startswith(PROJECT))
    }


@pytest.mark.parametrize(
    "command",
    [
        "./wipe.sh",
        "sudo bash -eu saved.sh",
        "cd sub && source ../wipe.sh",
        "sh < wipe.sh",
        "cat wipe.sh | bash",
        'bash -c "$(cat wipe.sh)"',
        "echo ls >> wipe.sh; sh wipe.sh",
        "cp wipe.sh /dev/shm/../../home/nobody-here/project/b.sh; sh b.sh",
        "sh arg.sh /srv/a",
        "bin/tool uninstall",
        "bin/tool --from /etc --purge",
        "bin/tool --from /etc --out /srv/a",
        "source bin/lib.sh && wipe",
        "sh each.sh a /srv/a",
        "sh for.sh a /srv/a",
        "sh opts.sh -i /etc -o /srv/a",
        "python typer.py /srv/a",
        "npx run-s test tidy",
        "sh trap.sh",
        "python3 -u wipe.py",
        "python -m wipe",
        "python - < wipe.py",
        "uv run wipe.py",
        "uv run python wipe.py",
        "python -c 'import wipe'",
        "python -c \"exec(open('wipe.py').read())\"",
        "bin/py /srv/a",
        "python parser.py /etc -o /srv/a",
        "python parser.py /etc --purge",
        "python uses.py",
        "python cli.py wipe-all",
        "make tidy",
        "make -j 4 deep",
        "make more",
        "make again",
        "make -f more.mk",
        "make clean OUT=/srv/a",
        "npm run tidy",
        "cd src && pnpm run chain",
        "yarn tidy",
        "npm run build",
        "npm run remove -- /srv/a",
        "npm ci",
        "printf 'a:\\n\\trm /srv/a\\n' > Makefile && make",
        "echo 'rm -rf $1' > new.sh; sh new.sh /srv/a",
    ],
)
def test_a_script_is_judged_by_its_text(command):
    assert grave(judge(command)) == {"/srv/a"}


@pytest.mark.parametrize(
    "command",
    [
        "psql -f wipe.sql",
        "psql -f includes.sql",
        "mysql shop < wipe.sql",
        "mysql -e 'source wipe.sql'",
        "cat wipe.sql | docker exec -i db psql",
        "sqlite3 app.db '.read wipe.sql'",
        "python -c \"db.executescript(open('wipe.sql').read())\"",
    ],
)
def test_so_is_a_file_of_sql(command):
    assert grave(judge(command)) == {"destroy"}


@pytest.mark.parametrize(
    "command",
    [
        "cat wipe.sh; bash -n wipe.sh; shellcheck wipe.sh",
        "echo ls > wipe.sh; sh wipe.sh",
        'sh -c "echo $(cat wipe.sh)"',
        "cat wipe.sql | grep -v DROP | psql",
        "docker exec app sh wipe.sh",
        "sh trusted.sh",
        "sh self.sh",
        "sh arg.sh build",
        "bin/tool --from /etc --out dist",
        "source bin/lib.sh",
        "python parser.py /etc",
        "python -c 'import helper'",
        "python cli.py seed",
        "make",
        "make -n tidy",
        "make tidy DATA=build",
        "make clean loop",
        "npm test",
        "npm run loop",
        "npm install left-pad",
        "npm ci --ignore-scripts",
    ],
)
def test_what_does_not_run_is_not_judged(command):
    assert grave(judge(command)) == set()


@pytest.mark.parametrize(
    "text",
    [
        'rm -rf "$BUILD_DIR"/*',
        'dir=""\nwhile getopts d: o; do dir=$OPTARG; done\nrm -rf "$dir"/*',
        'rm -rf "$1/"',
        'eval "$command"',
        "if rm",
        "ls;" * (limits.MAX_COMMANDS + 1),
        "( " * 100,
        "\x7fELF\0rm -rf /srv",
    ],
    ids=lambda text: repr(text[:20]),
)
def test_what_the_text_does_not_make_plain_is_no_question(text):
    acts = judge("./a.sh; rm /srv/b", {"a.sh": text})
    assert grave(acts) == {"/srv/b"}


def test_nor_is_a_long_module_that_inline_code_calls():
    module = "".join(f"def f{n}(): f{n + 1}(); f{n + 1}()\n" for n in range(25))
    assert grave(judge("python -c 'import a; a.f0()'", {"a.py": module})) == set()


@pytest.mark.parametrize(
    ("command", "outer", "inner"),
    [
        ("npm run build", "package.json", "wipe.sh"),
        ("make again", "Makefile", "sub/Makefile"),
        ("make more", "Makefile", "more.mk"),
        ("bin/tool uninstall", "bin/tool", "bin/lib.sh"),
    ],
)
def test_a_trusted_script_is_not_judged_but_a_new_one_that_it_runs_is(command, outer, inner):
    assert grave(judge(command, trusted={outer})) == {"/srv/a"}
    assert grave(judge(command, trusted={inner})) == set()
    assert judge(command, trusted={outer, inner}) == judge(command, {})


@pytest.mark.parametrize(
    "command", ["sh wipe.sh", "python wipe.py", "psql -f wipe.sql", "make tidy"]
)
def test_a_trusted_script_adds_no_act(command):
    assert judge(command, trusted=FILES) == judge(command, {})


def test_code_from_a_decoder_is_plainly_hidden():
    assert grave(judge("sh a.sh", {"a.sh": "echo cm0= | base64 -d | sh"})) == {"unknown"}


def test_depth_and_size_are_bounded():
    chain = {f"{n}.sh": f"rm /srv/{n}; sh {n + 1}.sh" for n in range(50)}
    assert len(grave(judge("sh 0.sh", chain))) == limits.MAX_SCRIPT_DEPTH
    long = "rm /srv/a\n" + "# padding\n" * limits.MAX_SCRIPT_LENGTH + "rm /srv/b\n"
    assert grave(judge("sh a.sh", {"a.sh": long})) == {"/srv/a"}


@pytest.mark.parametrize("file", [".env", "keys.sh"])
def test_a_sourced_secret_stays_a_secret(file):
    acts = judge(f"source ./{file}; echo $API_TOKEN", {file: "export API_TOKEN=its-value"})
    assert any("secret" in act.tags for act in acts)
    assert "its-value" not in repr(acts)


def test_an_act_names_its_script():
    described = [act.describe() for act in judge("npm run build")]
    assert "delete /srv/a (rm, in wipe.sh)" in described


def test_a_script_may_load_its_settings_if_it_does_not_show_them():
    def named(text):
        return [
            act for act in judge("python a.py", {"a.py": text}) if act.path == f"{PROJECT}/.env"
        ]

    assert not named("for line in open('.env'): settings.add(line)")
    assert named("for line in open('.env'): print(line)")


@pytest.mark.parametrize(("then", "is_shown"), [("npm start", False), ("env", True)])
@pytest.mark.parametrize("command", ["bash a.sh", "sh -c 'sh a.sh' | tail"])
def test_a_script_that_loads_its_variables_shows_them_only_if_it_lists_them(
    command, then, is_shown
):
    acts = judge(command, {"a.sh": f"export $(grep -v '^#' .env | xargs)\n{then}"})
    reads = [act for act in acts if act.path == f"{PROJECT}/.env"]
    assert reads and any("keys-only" not in act.tags for act in reads) is is_shown
