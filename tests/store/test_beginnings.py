import os

from gatekeeper.store.beginnings import Beginning, Beginnings


def test_old_beginnings_are_removed_once_a_day(tmp_path):
    beginnings = Beginnings(tmp_path)

    def files_after(session, at):
        for file in beginnings.folder.glob("*"):
            os.utime(file, (0, 0))
        beginnings.get(session, lambda: Beginning(at, None))
        return len(list(beginnings.folder.iterdir()))

    assert [files_after("a", 0), files_after("b", 60), files_after("c", 90_000)] == [1, 2, 1]
