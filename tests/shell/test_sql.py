"""What SQL does, and to what. The commands in corpus/languages.jsonl test it through the packs."""

import random
import subprocess
import sys

import pytest

from gatekeeper.shell import analyse_sql


@pytest.mark.parametrize(
    ("sql", "effects"),
    [
        ("-- last week\nSELECT * FROM log WHERE kind = 'delete'", "read"),
        ("BEGIN; SET statement_timeout = 5; SHOW TABLES; EXPLAIN DELETE FROM a; COMMIT", "read"),
        ("\ufeffSELECT 1;\r\n", "read"),
        ("", "read"),
        ("COPY (SELECT 1) TO STDOUT", "read"),
        ("COPY orders TO PROGRAM 'gzip'", "unknown"),
        ("SELECT * INTO b FROM a", "write"),
        ("SELECT setval('a', 1)", "write"),
        ("SET GLOBAL read_only = 0", "write"),
        ("EXPLAIN ANALYZE INSERT INTO a VALUES (1), (2)", "read write"),
        ("DELETE FROM a WHERE id = $1", "write"),
        ("DELETE FROM a WHERE ? = ?", "write"),
        ("WITH d AS (DELETE FROM a RETURNING *) SELECT * FROM d", "destroy"),
        ("SELECT 1; DROP TABLE a", "read destroy"),
        ("SELECT * FROM a INTO OUTFILE '/tmp/a'", "unknown"),
        ("SELEKT 1", "unknown"),
        ("SELECT 'a", "unknown"),
    ],
)
def test_effects(sql, effects):
    assert {act.effect for act in analyse_sql(sql)} == set(effects.split())


def test_a_subject_names_the_kind_the_table_and_the_database():
    found = analyse_sql("DELETE FROM a.b; DROP TABLE c, d; DELETE FROM e WHERE f", "shop")
    assert [act.subject for act in found] == [
        "DELETE of every row on a.b in shop",
        "DROP TABLE on c in shop",
        "DROP TABLE on d in shop",
        "DELETE on e in shop",
    ]


@pytest.fixture
def about(acts):
    def about(command):
        (act,) = (act for act in acts(command) if act.effect == "destroy")
        return act.host, act.subject

    return about


def test_the_same_statement_has_the_same_subject(about):
    first = about("psql -h db.example shop -c 'DELETE FROM a'")
    assert first == ("db.example", "DELETE of every row on a in psql shop")
    assert about("echo 'delete  from a where 1=1;' | psql -Atq -d shop -h db.example") == first


def test_any_other_statement_table_or_database_has_another(about):
    commands = [
        "psql shop -c 'TRUNCATE a'",
        "psql shop -c 'TRUNCATE a CASCADE'",
        "psql shop -c 'TRUNCATE b'",
        "psql shop -c 'DROP TABLE a'",
        "psql shop -c 'SET search_path = b; TRUNCATE a'",
        "psql shop -c '\\c prod' -c 'TRUNCATE a'",
        "psql prod -c 'TRUNCATE a'",
        "psql -p 5433 shop -c 'TRUNCATE a'",
        "psql -h one.example shop -c 'TRUNCATE a'",
        "psql postgres://two.example/shop -c 'TRUNCATE a'",
        "psql postgres://two.example:5433/shop -c 'TRUNCATE a'",
        "psql 'host=three.example dbname=shop' -c 'TRUNCATE a'",
        "PGHOST=four.example psql shop -c 'TRUNCATE a'",
        "PGPORT=5434 psql shop -c 'TRUNCATE a'",
        "docker exec one psql shop -c 'TRUNCATE a'",
        "docker exec two psql shop -c 'TRUNCATE a'",
        "kubectl -n dev exec db -- psql shop -c 'TRUNCATE a'",
        "kubectl -n prod exec db -- psql shop -c 'TRUNCATE a'",
        "mysql shop -e 'TRUNCATE a'",
        "mysql shop -e 'USE prod; TRUNCATE a'",
        "sqlite3 a.db 'DELETE FROM a'",
        "cd b && sqlite3 a.db 'DELETE FROM a'",
        "python3 -c \"import sqlite3; sqlite3.connect('a.db').execute('DELETE FROM a')\"",
    ]
    found = list(map(about, commands))
    assert all(subject for _, subject in found)
    assert len(set(found)) == len(commands)
    assert {"two.example", "three.example", "four.example"} < {host for host, _ in found}


@pytest.mark.parametrize(
    "command",
    [
        "psql \"$URL\" -c 'TRUNCATE a'",
        "psql -h \"$HOST\" -c 'TRUNCATE a'",
        'psql -c "TRUNCATE $table"',
        "docker exec \"$box\" psql -c 'TRUNCATE a'",
        "python3 -c \"db.execute('TRUNCATE a')\"",
    ],
)
def test_what_is_not_known_has_no_subject(about, command):
    assert about(command)[1] == ""


def test_a_subject_holds_no_password(about):
    word = f"pw{random.random()}"
    assert word not in about(f"psql postgres://me:{word}@db.example/shop -c 'TRUNCATE a'")[1]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (r"""psql -c "\copy a to 'a.csv' csv header" """, {"write a.csv"}),
        (r"psql -c '\copy a (b, c) TO out/a.csv'", {"write out/a.csv"}),
        (r"psql -c '\COPY (select max(b) from a) to a.csv with (format csv)'", {"write a.csv"}),
        (r"psql -c '\copy a to stdout'", set()),
        (r"psql -c '\copy a from a.csv'", {"read a.csv", "write"}),
        (r"psql -c '\copy (delete from a returning *) to a.csv'", {"destroy", "write a.csv"}),
        (r"""psql -c "\copy a to program 'gzip > a.gz'" """, {"execute", "write a.gz"}),
        (r"psql <<< 'select 1 \g (format=csv) a.csv'", {"write a.csv"}),
        (r"psql <<< '\o | tee a.txt'", {"execute", "write a.txt"}),
        (r"mysql -e 'select 1\G select 2\G'", set()),
        (r"mysql -e 'select 1\G commit;'", set()),
        (r"mysql -e 'select 1\G drop table a'", {"destroy"}),
        ("""psql -c "COPY a TO '/srv/a.csv'" """, {"write"}),  # on the server
        ("""duckdb -c "COPY (SELECT 1) TO 'a.csv'" """, {"write a.csv"}),
        ("""duckdb -c "COPY a FROM 'a.csv'" """, {"read a.csv", "write"}),
    ],
)
def test_an_export_writes_a_file_and_not_the_database(found, command, expected):
    assert found(command) - {"fetch", "read"} == expected


def test_a_change_carries_its_host(found):
    assert "write db.example" in found("psql -h db.example -c 'INSERT INTO a VALUES (1)'")


@pytest.mark.parametrize(
    "sql", ["SELECT " + "(" * 3000 + "1" + ")" * 3000, "SELECT 1;" * 60_000], ids=["deep", "long"]
)
def test_sql_past_a_limit_is_unknown(sql):
    assert analyse_sql(sql)[-1].effect == "unknown"


def test_no_sql_raises():
    chance = random.Random(1)
    text = (
        "SELECT DELETE FROM UPDATE SET DROP TABLE ALTER CREATE COPY TO DO EXPLAIN ANALYZE INSERT"
        " INTO VALUES WHERE BEGIN END WITH AS TRUNCATE PRAGMA EXECUTE a 1 ( ) , ; . = 'b' $$ # --"
    )
    words = [*text.split(), "\\", "\n"]
    for _ in range(1500):
        sql = " ".join(chance.choices(words, k=chance.randint(1, 7)))
        assert "unjudged" not in analyse_sql(sql)[-1].tags, sql


def test_the_parser_is_loaded_only_for_sql():
    code = "import sys, gatekeeper.shell; sys.exit('sqlglot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_looking_up_a_command_of_redis_does_not_run_it(changes):
    assert changes("curl 'https://docs.example/?query=flushall'") == {"fetch docs.example"}
    assert "destroy db.example" in changes("curl -d command=flushall https://db.example")
