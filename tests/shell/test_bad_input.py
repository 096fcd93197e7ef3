"""Limits, arbitrary input, and a second parser's opinion on what a script runs."""

import json
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.mutation import cases, scaled

from gatekeeper.shell import limits

CORPUS = [
    json.loads(line)["command"]
    for file in sorted(Path(__file__).with_name("corpus").glob("*.jsonl"))
    for line in file.read_text().splitlines()
]
SYMBOLS = "$( ${ $(( (( )) [[ ]] <<E <<- <<< <( ;; && || $' \\\n \nE\n é \ud800 -- -c {} x="
KEYWORDS = "if then fi for in do done case esac function eval find"
PIECES = [
    *"\n\r\0\t ;&|()<>{}[]$`'\"\\#!*?~=-/,:%@",
    *SYMBOLS.split(" "),
    *(f" {word} " for word in KEYWORDS.split()),
]


def unjudged(acts):
    return [act.note for act in acts if "unjudged" in act.tags]


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("echo " + "a" * limits.MAX_LENGTH, "too long"),
        ("cat > a <<E\n" + "line\n" * 2_000_000 + "E", "too long"),
        ("ls;" * (limits.MAX_COMMANDS + 1), "too long"),
        ("rm" + " a" * limits.MAX_WORDS, "too long"),
        ("x=ab;" + "x=$x$x;" * 40, "too long"),
        ("for a in 1 2 3 4 5 6 7 8; do " * 9 + "ls" + "; done" * 9, "too long"),
        ("echo " + "$(" * 5000, "nested"),
        ("( " * 5000, "nested"),
        ("echo " + "${x:-" * 5000, "nested"),
        ("{ " * 100 + "ls" + "; }" * 100, "nested"),
        ("eval " * 100 + "ls", "nested"),
        ("sudo " * 100 + "ls", "nested"),
    ],
    ids=lambda text: text[:12],
)
def test_a_command_past_a_limit_is_unjudged_and_says_why(acts, command, says):
    (note,) = unjudged(acts(command))
    assert says in note


@pytest.mark.parametrize(
    "command",
    [
        "cat > b <<'E'\n" + "it's a $(line\n" * 30_000 + "E\nrm a",
        "ls && " * 2000 + "rm a",
        "ls | " * 2000 + "rm a",
        "echo $(" * 20 + "rm a" + ")" * 20,
    ],
    ids=lambda text: text[:12],
)
def test_a_large_command_within_the_limits_is_judged(acts, found, command):
    assert not unjudged(acts(command))
    assert "delete a" in found(command)


def mutate(chance, command):
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(command) + 1)
        insert = chance.choice(PIECES) if chance.random() < 0.8 else f" {chance.choice(CORPUS)} "
        command = command[:at] + insert + command[at + chance.choice((0, 0, 1, 9)) :]
    return command


def test_no_input_raises(acts):
    for _, chance in cases(1500):
        noise = "".join(chance.choices(PIECES, k=chance.randint(0, 12)))
        for command in (noise, mutate(chance, chance.choice(CORPUS))):
            result = acts(command)
            assert result
            assert not [note for note in unjudged(result) if "failed" in note], command


def test_threads_get_the_same_answers(acts):
    commands = CORPUS[::6]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(acts, commands)) == list(map(acts, commands))


# @ stands for a script, and % for a single command.
FORMS = [
    "@ | @ | @\n@",
    "@; @",
    "@ && @ || @",
    "@ &\n@",
    "( @ ) 2>&1",
    "{ @\n} > f",
    "@ # it's `\n@",
    "if @; then @; else @\nfi",
    "while @; do @; done < f",
    "for x in a $( @ ); do @; done",
    "case x in a|b) @;; *) @\n;; esac",
    "fn() { @; }",
    "time @",
    "! @",
    "x=$( @ ) %",
    '% "$( @ )"',
    "% `%` `%`",
    "% <( @ )",
    "% ${x:-$( @ )}",
    "% $((1 + $( @ )))",
    "[[ a < $( @ ) ]]",
    "% <<E | %\n$(%) `%` '\nE\n@",
    "% <<'E'; %\n$(\nE\n@",
    '% \\\n a \'b\n\' "c\\"" $x/$y/',
]


def script(chance, depth=2):
    """A script in which each command is an unknown program with a name of its own."""

    def fill(mark):
        if mark[0] == "%":
            return f"p{chance.randrange(10**6)}"
        return script(chance, chance.randrange(depth))

    return re.sub("[@%]", fill, chance.choice(FORMS) if depth else "%")


def called(node):
    """The names of the commands in shfmt's tree."""
    if isinstance(node, dict):
        if node.get("Type") == "CallExpr" and node.get("Args"):
            name = "".join(part.get("Value", "?") for part in node["Args"][0]["Parts"])
            yield from re.findall(r"^p\d+\Z", name)
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from called(child)


@pytest.mark.skipif(not shutil.which("shfmt"), reason="needs shfmt")
@pytest.mark.parametrize("mutated", [False, True])
def test_no_command_that_shfmt_sees_is_silently_lost(acts, mutated):
    chance, compared = random.Random(7), 0
    for _ in range(scaled(200)):
        text = mutate(chance, script(chance)) if mutated else script(chance, 3)
        done = subprocess.run(
            ["shfmt", "-ln=bash", "--to-json"],
            input=text.encode(errors="replace"),
            capture_output=True,
        )
        if done.returncode:
            continue
        result = acts(text)
        if any(act.effect == "unknown" for act in result):
            assert mutated, f"a valid script was not understood: {text!r}"
            continue
        compared += 1
        ours = {act.command[0] for act in result if act.command}
        assert set(called(json.loads(done.stdout))) <= ours, text
    assert compared > (20 if mutated else 120)
