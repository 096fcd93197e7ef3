"""The wall clock jumps, the machine sleeps or reboots, and old rows are pruned."""

import time
from datetime import datetime

import pytest
from support.faults import (
    ASKS,
    FIND,
    HELD,
    LABEL,
    REFUND,
    STATUS,
    afresh,
    hold,
    holds,
    ledger_of,
)

HOUR, DAY, YEAR = 3600, 86400, 365 * 86400
SPENT = "deny budget_spent"


def set_clocks(host, wall, uptime=0, boot=None):
    host.write(host.home / "wall-shift", str(wall))
    host.write(host.home / "uptime-shift", str(uptime))
    if boot:
        host.crash()
        host.write(host.home / "boot", boot)


def label(host, times=1):
    return [host.run(LABEL, {"id": time.monotonic()}).brief for _ in range(times)]


@pytest.mark.parametrize("jump", [YEAR, -YEAR], ids=["forward", "back"])
def test_a_jump_of_the_clock_neither_empties_a_window_nor_prolongs_it(probed, jump):
    assert label(probed, 2) == ["pass", "pass"]
    probed.run(FIND, {"id": 0})
    hold(probed, 1)
    set_clocks(probed, jump)
    assert probed.run(LABEL, {"order": 2}).brief == SPENT
    probed.crash()
    assert probed.run(LABEL, {"order": 2}).brief == SPENT
    assert probed.run(STATUS, {"order": 1}, result={"state": "pending"}).brief == "pass"
    assert probed.before(REFUND, {"order": 1}).brief == HELD
    [held] = holds(probed)
    assert abs(datetime.fromisoformat(held["time"]).timestamp() - time.time() - jump) < HOUR
    set_clocks(probed, jump + HOUR, HOUR)  # an hour's sleep
    assert probed.before(STATUS, {"order": 1}).brief == SPENT
    with ledger_of(probed) as ledger:
        assert ledger.execute("SELECT count(*) FROM calls WHERE phase = 'returned'").fetchone()[0]
    assert label(afresh(probed), 3) == ["pass", "pass", SPENT]


def test_across_a_reboot_the_wall_clock_counts_within_bounds(probed):
    assert label(probed, 2) == ["pass", "pass"]
    set_clocks(probed, 60, boot="second")
    assert label(probed) == [SPENT]
    set_clocks(probed, -YEAR, boot="third")
    assert label(probed) == [SPENT]
    set_clocks(probed, YEAR, boot="fourth")
    assert label(probed) == ["pass"]
    with ledger_of(probed) as ledger:
        assert ledger.execute("SELECT count(*) FROM calls").fetchone() == (5,)


def test_old_rows_are_pruned_without_a_resident_gate_and_holds_never_are(probed):
    hold(probed, 1)
    label(afresh(probed), 2)
    probed.close()
    probed.env["GATEKEEPER_RESIDENT"] = "0"
    set_clocks(probed, YEAR, YEAR)
    probed.new_conversation()
    with ledger_of(probed) as ledger:
        assert ledger.execute("SELECT phase FROM calls").fetchall() == [("held",)]
        assert ledger.execute("SELECT count(*) FROM spending").fetchone() == (0,)
        assert ledger.execute("SELECT count(*) FROM conversations").fetchone() == (1,)
    assert probed.before(REFUND, {"order": 1}).brief == ASKS


def test_new_calls_prune_old_ones_faster_than_they_come(host):
    with ledger_of(host) as ledger:
        rows = [(f"c{number}",) for number in range(255)]
        insert = "INSERT INTO calls VALUES ('old', '', ?, 0, '', 'returned', 1, '{}', NULL, NULL)"
        ledger.executemany(insert, rows)
        host.run(FIND, {})
        assert ledger.execute("SELECT count(*) FROM calls").fetchone() == (256 - 128,)
