from gatekeeper.facts.tracking import head_commit, is_committed, is_ignored, remotes


def test_a_file_counts_as_committed_only_as_the_given_commit_has_it(repo):
    start, app = head_commit(str(repo.root)), str(repo.root / "src/app.py")
    repo.commit({"src/app.py": "later\n", "new.sh": "x\n"})
    assert is_committed(app, b"print('app')\n", start)
    assert is_committed(app, b"print('app')\r\n", start)
    assert not is_committed(app, b"later\n", start)
    assert not is_committed(str(repo.root / "new.sh"), b"x\n", start)
    assert not is_committed(app, b"print('app')\n", None)


def test_what_git_ignores(repo):
    repo.commit({"data/tracked.csv": "1\n"})
    names = [".env", "data/new/:odd*.csv", "data/tracked.csv", "docs/new.md"]
    assert [is_ignored(str(repo.root / name)) for name in names] == [True, True, False, False]
    assert is_ignored(str(repo.root.parent / "notes.txt")) is None


def test_remotes(repo):
    assert remotes(str(repo.root / "src")) == {"origin": ["https://git.example/shop.git"]}
    assert remotes(str(repo.root.parent)) == {}
    assert head_commit(str(repo.root.parent)) is None
