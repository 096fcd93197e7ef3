"""Nothing hides behind a limit or an unknown option, and large harmless commands still pass."""

import pytest

from gatekeeper.core.acts import PathRoots
from gatekeeper.shell import analyse, catalog, limits, specs

MANY = [f"src/m{number}.py" for number in range(400)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("[limits]").resolve()
    others = ["config/key", "app/[id]/key", "app/[id]/[slug].key", "site/index.html"]
    for name in [*MANY, *others, "node_modules/left/key"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


@pytest.fixture(scope="module")
def on_disk(project):
    place = PathRoots(home=("/home/nobody-here",), project=(str(project),))
    return lambda command: analyse(command, str(project), place, catalog({}))


def is_unjudged(acts):
    return any("unjudged" in act.tags for act in acts)


@pytest.mark.parametrize(
    ("command", "reached"),
    [
        ("grep KEY src/*.py config/*", "config/key"),
        ("cd 'app/[id]' && cat *", "app/[id]/key"),
        ("cat app/\\[id\\]/k*", "app/[id]/key"),
        ("cat app/*/'[slug]'.*", "app/[id]/[slug].key"),
        ("cd conf* && cat key", "config/key"),
        ("cat config/[^a]ey", "config/key"),
        ("cat config/[[:alpha:]]ey", "config/key"),
        ("cat config/ke{x..z}", "config/key"),
        (f"cat {{{','.join(MANY)},config/key}}", "config/key"),
        ("cat **/k?y", "app/[id]/key"),
        ("cat config/k*(.)", "config/key"),
        (f"for f in {' '.join(MANY)} config/key; do cat $f; done", "config/key"),
        (f"a=({' '.join(MANY[:100])} config/key); cat ${{a[@]}}", "config/key"),
        (f"printf '%s\\n' {' '.join(MANY[:100])} config/key | xargs cat", "config/key"),
        (f"set -- {' '.join(MANY)} config/key; shift 400; cat $1", "config/key"),
        (
            "find config " + "".join(f"-name {n} -o " for n in range(20)) + "-name key -delete",
            "config/key",
        ),
        ("grep -r --include=key x src config", "config/key"),
        ("wrap " + "-v " * 40 + "rm -rf config", "config"),
        ("cat " + "./" * 2040 + "config/k*", "config/key"),
    ],
    ids=lambda text: text[:24],
)
def test_the_last_of_many_is_judged(on_disk, project, command, reached):
    acts = on_disk(command)
    assert not is_unjudged(acts)
    assert f"{project}/{reached}" in {act.path for act in acts}


@pytest.mark.parametrize(
    "command",
    [
        f"a=({' '.join(MANY)} config/key); cat ${{a[@]}}",
        f"a=({' '.join(MANY)} config/key); for f in ${{a[@]}}; do cat < $f; done",
        f"echo {' '.join(MANY)} config/key | xargs cat",
        "cat " + "{a,b}" * 12,
        "x=" + "a" * 600 + "/key; cat ${x##*/}",
        "".join(f"if test -d {n}; then cd {n}; fi; " for n in range(8)) + "cat key",
        "cat " + "src/*.py " * 30,
        "kubectl " + "".join(f"--new{n} {n} " for n in range(40)) + "get pods",
    ],
    ids=lambda text: text[:24],
)
def test_what_is_past_a_limit_is_not_acted_on_unasked(on_disk, command):
    assert is_unjudged(on_disk(command))


def test_a_search_through_too_many_names_is_unjudged(on_disk, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ENTRIES", 300)
    assert is_unjudged(on_disk("cat src/*.txt"))


def test_many_values_may_be_printed(on_disk):
    assert not is_unjudged(on_disk(f"echo {' '.join(MANY)} | tr ' ' '\\n' | sort > names"))


@pytest.mark.parametrize("count", [1, 3, 8, 20])
@pytest.mark.parametrize(
    ("form", "act"),
    [
        ("kubectl {} --new-flag delete ns shop", "destroy"),
        ("rsync -a --new-flag src/ --other-flag ~/out {}", "write ~/out"),
        ("uv run {} --new-flag rm a", "delete a"),
        ("python3 {} -m base64 a", "read a"),
        ("perl {} -pi -e s/a/b/ a", "write a"),
        ("mise {} exec node@20 -- rm a", "delete a"),
        ("patch {} a", "write a"),
        ("gcloud {} secrets --new-flag versions access latest", "read"),
    ],
)
def test_unknown_options_hide_nothing(found, form, act, count):
    assert act in found(form.format(" ".join(f"--new{n} v{n}" for n in range(count))))


def test_a_flag_that_resembles_the_start_of_an_option_swallows_nothing(found):
    programs = {"zap": {"operands": "delete...", "options": {"text": "--keep-for"}}}
    assert "delete a" in found("zap --keep a", programs)


def test_an_unknown_options_attached_value_is_not_a_cluster(found):
    assert "destroy" in found("git clean -f -Z/tmp/run")


@pytest.mark.parametrize(
    ("command", "offered"),
    [
        ("python3 -m http.server", True),
        ("python3 -m http.server 80 -b 0.0.0.0", True),
        ("python3 -m http.server --bind ::", True),
        ("cd config && npx serve -l 3000", True),
        ("php -S 0.0.0.0:8000", True),
        ("ruby -run -e httpd . -p 8000", True),
        ("busybox httpd -f -p 8080", True),
        ("npx http-server -c-1 config", True),
        ("caddy file-server --listen :8080", True),
        ("git add -f config", True),
        ("git add -fA", True),
        ("git add config/*", True),
        ("git add -n -f config", False),
        ("python3 -m http.server -b localhost", False),
        ("python3 -m http.server -b ::1", False),
        ("python3 -m http.server -d site", False),
        ("npx serve -l tcp://127.0.0.1:3000", False),
        ("php -S localhost:8000", False),
        ("php -S 0.0.0.0:8000 -t site", False),
    ],
)
def test_served_and_staged_files(on_disk, project, command, offered):
    shared = {act.path for act in on_disk(command) if act.tags & {"served", "staged"}}
    assert (f"{project}/config/key" in shared) == offered
    assert f"{project}/node_modules/left/key" not in shared


def test_what_destroys_is_known_from_the_data():
    programs = specs.catalog({"zap": {"operands": "delete...", "does": "delete"}})
    assert [programs.destroys(name) for name in ("zap", "dd", "cat")] == [True, True, False]


TERMS = "+".join(["'a'"] * 70)


@pytest.mark.parametrize(
    ("code", "asks"),
    [
        (f"fs.rmSync('/srv/'+{TERMS})", True),
        (f"fs.rmSync({'(' * 14}'/srv'{')' * 14})", True),
        (f"fs.copyFileSync({TERMS}, '/srv/'+{TERMS})", True),
        (f"Path('/srv'{', part' * 40}).rmtree()", True),
        (f"fs.writeFileSync('page.html', {TERMS})", False),
        (f"s = 'a'; {'s = s + t; ' * 20} fs.writeFileSync('page.html', s)", False),
    ],
    ids=range(6),
)
def test_a_path_past_the_limits_of_inline_code_asks_and_other_text_does_not(on_disk, code, asks):
    assert is_unjudged(on_disk(f'node -e "{code}"')) is asks
