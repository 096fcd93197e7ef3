import json
import os
from base64 import b64encode
from types import SimpleNamespace

import pytest
from support.made_up import KEY_LINES, digest, noise, private_key
from support.made_up import PASSWORD as P

from gatekeeper.core.secrets.contents import secrets_in
from gatekeeper.facts.secrets import ProjectSecrets

FORMS = [
    (".env", f"PORT=3000\nDB_PASSWORD={P}\nMODE=development\n"),
    (".env", f'export DB_PASSWORD="{P}"  # live\n'),
    (".env", f"DB_PASSWORD = '{P}'\n"),
    (".env", f"DB_PASSWORD={P} # live\n"),
    (".env", f"# OLD_TOKEN={P}\n"),
    (".env", f"STRIPE={P}\nCLIENT_ID={noise(24)}\nGIT_SHA={digest()}\n"),
    (".env", f"DATABASE_URL=postgres://shop:{P}@db.internal:5432/shop_development\n"),
    (".env", f"HOOK_URL=https://hooks.example/services/{P}\n"),
    (".env", f"DB=Server=db;Database=shop;Password={P};\n"),
    (".env", f"""CONFIG='{{"user": "shop", "password": "{P}"}}'\n"""),
    ("secrets.json", json.dumps({"db": {"host": "db.internal", "port": 5432, "password": P}})),
    ("secrets.json", f'{{\n  // broken\n  "apiKey": "{P}",\n}}'),
    ("secrets.yaml", f"db:\n  user: shopkeeper\n  password: >-\n    {P}\n"),
    ("secrets.yaml", f"env:\n- {{name: API_TOKEN, value: {P}}}\n---\na: &a [x]\nb: *a\n"),
    ("secrets.toml", f'[db]\nuser = "shopkeeper"\npassword = """{P}"""\n'),
    ("credentials.ini", f"[default]\nregion = eu-west-1\nsecret_access_key = {P}\n"),
    ("secrets.tfvars", f'db_password = "{P}"\n'),
    ("key.properties", f"storeFile=/keys/upload.jks\nstorePassword={P}\n"),
    (".npmrc", f"registry=https://npm.example/\n//npm.example/:_authToken={P}\n"),
    (".netrc", f"machine git.example login shopkeeper password {P}\n"),
    (".pgpass", f"db:5432:*:shop:{P}\n"),
    (".git-credentials", f"https://shop:{P}@git.example\n"),
    ("settings.xml", f"<server><id>releases</id><password>{P}</password></server>"),
    ("db_password", f"{P}\n"),
]


@pytest.mark.parametrize(("name", "text"), FORMS, ids=[name for name, _ in FORMS])
def test_the_secret_and_nothing_else_is_taken(name, text):
    assert {(each.value, each.weak) for each in secrets_in(name, text)} == {(P, False)}


def test_ordinary_values_are_left():
    text = (
        "NODE_ENV=development\nPORT=3000\nAPI_URL=https://api.shop.example/v1/orders\n"
        "DB_PASSWORD=postgres\nAPI_KEY=\nSECRET_KEY=change-me\nTOKEN=${OTHER}\nAUTH_ENABLED=true\n"
        "KEY_FILE=./certs/dev.key\nGOOGLE_CREDENTIALS=/etc/gcp/account.json\nTOKEN_TTL=86400\n"
        f"NEXT_PUBLIC_MAPS_KEY={noise(30)}\nBUCKET=shop-uploads-eu-west-1-2026\nCACHE_KEY=orders2\n"
    )
    assert secrets_in(".env", text) == []


@pytest.mark.parametrize(
    ("value", "weak"),
    [("sunshine", True), ("4821", True), ("Tr0ub4dor&3", False), ("correct horse battery", False)],
)
def test_a_value_that_could_be_a_word_is_weak(value, weak):
    assert [each[1:] for each in secrets_in(".env", f'PASSWORD="{value}"')] == [(value, weak)]


def test_each_line_of_a_key_is_known_and_a_kubernetes_secret_is_decoded():
    for name, text in ("a.pem", private_key(KEY_LINES)), (".env", f'K="{private_key(KEY_LINES)}"'):
        assert [each.value for each in secrets_in(name, text)] == KEY_LINES
    text = f"kind: Secret\ndata:\n  password: {b64encode(P.encode()).decode()}\n"
    assert P in [each.value for each in secrets_in("secret.yaml", text)]


def knows(project, value, *named):
    return any(project.current(map(str, named)).find(value.encode()))


@pytest.fixture
def project(tmp_path):
    return ProjectSecrets(str(tmp_path), SimpleNamespace(protects=lambda p: p.endswith(".env")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(project, tmp_path, encoding):
    (tmp_path / ".env").write_bytes(f"PASSWORD={P}\r\nA=1\r\n".encode(encoding))
    assert knows(project, P)


def test_new_changed_and_moved_files_are_noticed_at_once(project, tmp_path):
    assert not knows(project, P)
    (file := tmp_path / "services/api/.env").parent.mkdir(parents=True)
    for value in (noise(20), P):
        file.write_text(f"PASSWORD={value}\n")
        assert knows(project, value)
    file.rename(tmp_path / "moved")
    assert knows(project, P)


def test_a_file_beyond_the_walk_counts_once_it_is_named(project, tmp_path):
    (file := tmp_path / "vendor/.env").parent.mkdir()
    file.write_text(f"PASSWORD={P}\n")
    assert not knows(project, P) and knows(project, P, file)


def test_a_pipe_or_a_folder_with_such_a_name_is_passed_over(project, tmp_path):
    os.mkfifo(tmp_path / "a.env")
    (tmp_path / ".env").mkdir()
    assert not knows(project, P)


@pytest.mark.parametrize(
    ("number", "weak"), [("83920174", False), ("86400000", True), ("8392", True)]
)
def test_a_long_drawn_number_counts_without_its_name(number, weak):
    assert [each.weak for each in secrets_in(".env", f"DOOR_PIN={number}\n")] == [weak]
