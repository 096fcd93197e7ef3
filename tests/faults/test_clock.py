"""The wall clock jumps, the machine sleeps or reboots, and old rows are pruned."""

import time
from datetime import datetime

import pytest
from support.faults import (
    ASKS,
    FIND,
    HELD,
    LABEL,
    POLICY,
    REFUND,
    STATUS,
    afresh,
    hold,
    holds,
    ledger_of,
)

from gatekeeper.store.sqlite import clock

HOUR, DAY, YEAR = 3600, 86400, 365 * 86400
SPENT = "deny budget_spent"


@pytest.fixture
def host(make_host):
    return afresh(make_host(POLICY, in_process=True))


@pytest.fixture
def set_clocks(host, monkeypatch):
    """Shifts the wall clock and the time since boot, by seconds. A new `boot` ends the gate."""
    now, read = time.time, time.clock_gettime

    def shift(wall, uptime=0, boot=None):
        monkeypatch.setattr(time, "time", lambda: now() + wall)
        monkeypatch.setattr(time, "clock_gettime", lambda which: read(which) + uptime)
        if boot:
            host.crash()
            monkeypatch.setattr(clock, "_boot", lambda: boot)

    return shift


def label(host, times=1):
    return [host.run(LABEL, {"id": time.monotonic()}).brief for _ in range(times)]


@pytest.mark.parametrize("jump", [YEAR, -YEAR], ids=["forward", "back"])
def test_a_jump_of_the_clock_neither_empties_a_window_nor_prolongs_it(host, set_clocks, jump):
    assert label(host, 2) == ["pass", "pass"]
    host.run(FIND, {"id": 0})
    hold(host, 1)
    set_clocks(jump)
    assert host.run(LABEL, {"order": 2}).brief == SPENT
    host.crash()
    assert host.run(LABEL, {"order": 2}).brief == SPENT
    assert host.run(STATUS, {"order": 1}, result={"state": "pending"}).brief == "pass"
    assert host.before(REFUND, {"order": 1}).brief == HELD
    [held] = holds(host)
    assert abs(datetime.fromisoformat(held["time"]).timestamp() - time.time()) < HOUR
    set_clocks(jump + HOUR, HOUR)  # an hour's sleep
    assert host.before(STATUS, {"order": 1}).brief == SPENT
    with ledger_of(host) as ledger:
        assert ledger.execute("SELECT count(*) FROM calls WHERE phase = 'returned'").fetchone()[0]
    assert label(afresh(host), 3) == ["pass", "pass", SPENT]


def test_across_a_reboot_the_wall_clock_counts_within_bounds(host, set_clocks):
    assert label(host, 2) == ["pass", "pass"]
    set_clocks(60, boot="second")
    assert label(host) == [SPENT]
    set_clocks(-YEAR, boot="third")
    assert label(host) == [SPENT]
    set_clocks(YEAR, boot="fourth")
    assert label(host) == ["pass"]
    with ledger_of(host) as ledger:
        assert ledger.execute("SELECT count(*) FROM calls").fetchone() == (5,)


def test_old_rows_are_pruned_without_a_resident_gate_and_holds_never_are(probed):
    hold(probed, 1)
    label(afresh(probed), 2)
    probed.close()
    probed.env["GATEKEEPER_RESIDENT"] = "0"
    probed.write(probed.home / "shift", str(YEAR))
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
