"""One set of tests of the store protocol, for every store. A team's keeps no conversations."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.core.destinations.origins import DIGEST_BYTES, MOST_DIGESTS, MOST_SIGHTINGS
from gatekeeper.core.state import (
    Answer,
    CallChange,
    CallRecord,
    Changes,
    Note,
    Request,
    Selection,
    Setback,
    Sighting,
)
from gatekeeper.store.memory import MemoryStore
from gatekeeper.store.protocol import KEEP_SECONDS
from gatekeeper.store.sqlite.transaction import SqliteStore
from gatekeeper.store.team.postgres import PostgresStore

LAYER = "user:policy"
HOUR = {"tool find": 3600.0}
local = pytest.mark.parametrize("store", ["memory", "sqlite"], indirect=True)
on_disk = pytest.mark.parametrize("store", ["sqlite"], indirect=True)


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def store(request, tmp_path, clock):
    if request.param == "postgres":
        made = PostgresStore(request.getfixturevalue("postgres").address, tmp_path.name, clock)
    else:
        made = MemoryStore(clock) if request.param == "memory" else SqliteStore(tmp_path, clock)
    with closing(made):
        yield made


def call(id, phase=Phase.RUNNING, *, session="s", layer=LAYER, digest="d", at=1000.0, **more):
    return CallRecord(session, id, layer, more.pop("request", 1), "find", digest, at, phase, **more)


def write(store, session="s", **changes):
    with store.transaction() as transaction:
        transaction.apply(session, Changes(**changes))


def book(store, *records):
    for record in records:
        write(store, record.session, calls=[CallChange(None, record)])


def move(store, record, phase):
    write(store, record.session, calls=[CallChange(record, after := replace(record, phase=phase))])
    return after


def read(store, method, *args):
    with store.transaction() as transaction:
        return getattr(transaction, method)(*args)


def spent(store, since=0.0, but=("", "")):
    return read(store, "spent", LAYER, "tool find", since, *but)


def test_a_new_store_is_empty(store, clock):
    with store.transaction() as new:
        assert new.calls("s", LAYER, ["a"]) == new.running(None) == new.holds() == []
        assert new.now == clock.now and not new.prune()


@local
def test_a_new_store_has_no_conversation(store):
    assert store.peek("s")[1] == {}
    with store.transaction() as new:
        assert new.skew == 0.0
        assert new.request("s", LAYER) is None
        assert new.previous_attempt("s", LAYER, 1, "d", "a") is None
        assert new.notes("s") == new.pools("s", LAYER) == {}
        assert new.sightings("s", LAYER) == []
    assert store.exists


@local
def test_the_key_stays(store):
    with store.transaction() as first:
        key = first.key
    store.close()
    with store.transaction() as second:
        assert second.key == key and len(key) == 32
    assert store.peek("s")[0] == key


@local
def test_a_request_comes_back_whole_and_only_in_its_conversation_and_layer(store):
    request = Request(
        number=3,
        selected=[Selection("refund", {"order": ["7"]}, {})],
        counts={"calls of policy": 2},
        seen={"": [Setback("find", ["policy"])]},
        if_typed=Request(4),
    )
    write(store, requests={LAYER: Request(2)})
    write(store, requests={LAYER: request})
    assert read(store, "request", "s", LAYER) == request
    assert read(store, "request", "t", LAYER) is read(store, "request", "s", "other") is None


def test_a_call_comes_back_whole(store):
    record = call(
        "a",
        client=12,
        answer=[Answer("ASK_RULES", "ASK", "careful", "careful")],
        selections=[Selection("refund", {}, {"order": ["7"]})],
        holdable=True,
        scope={"order": ["七\0"]},
        windows=HOUR,
    )
    book(store, record, call("b"), call("a", layer="other"), call("a", session="t"))
    assert read(store, "calls", "s", LAYER, ["a", "none"]) == [record]


def test_running_calls_are_found_by_conversation(store):
    mine, other = call("a"), call("b", session="t")
    book(store, mine, other, call("c", Phase.RETURNED))
    assert read(store, "running", "s") == [mine]
    assert sorted(each.id for each in read(store, "running", None)) == ["a", "b"]
    move(store, mine, Phase.FAILED)
    assert read(store, "running", None) == [other]


@local
def test_the_previous_attempt_is_the_last_other_that_ran(store):
    last = call("b", Phase.FAILED)
    book(store, call("a", Phase.FAILED), last, call("c", Phase.NEVER_RAN), call("self"))
    book(store, call("e", digest="other"), call("f", request=2), call("g", session="t"))
    assert read(store, "previous_attempt", "s", LAYER, 1, "d", "self") == last


def test_holds_of_all_conversations_come_oldest_first(store):
    late, early = call("a", at=990.0, holdable=True), call("b", session="t", at=9.0, holdable=True)
    book(store, late, early, call("c", holdable=True))
    late, early = move(store, late, Phase.HELD), move(store, early, Phase.HELD)
    assert read(store, "holds") == [early, late]
    move(store, early, Phase.SETTLED)
    assert read(store, "holds") == [late]


def test_an_exception_takes_everything_back(store):
    record = call("a", Phase.HELD, holdable=True, windows=HOUR)
    changes = Changes({LAYER: Request(1)}, [CallChange(None, record)], {"kind:a": Note(1)})
    with pytest.raises(KeyError), store.transaction() as transaction:
        transaction.apply("s", changes)
        raise KeyError
    assert (read(store, "holds"), spent(store)) == ([], 0)
    if not isinstance(store, PostgresStore):
        assert (read(store, "request", "s", LAYER), read(store, "notes", "s")) == (None, {})


def test_the_same_call_with_the_same_id_replaces_it(store):
    book(store, call("a", windows=HOUR), again := call("a", windows=HOUR, policies="new"))
    assert read(store, "running", None) == [again]
    assert spent(store) == 1


def test_another_call_with_the_same_id_leaves_the_first_its_hold_and_its_count(store):
    book(store, call("a", Phase.HELD, holdable=True, windows=HOUR))
    book(store, second := call("a", digest="other", holdable=True, windows=HOUR))
    assert read(store, "calls", "s", LAYER, ["a"]) == [second]
    (hold,) = read(store, "holds")
    assert hold.digest == "d" and hold.id != "a"
    assert spent(store) == 2


def test_a_window_counts_other_calls_since_its_start_in_every_conversation(store):
    book(store, call("a", at=900.0, windows=HOUR), call("a", session="t", at=950.0, windows=HOUR))
    book(store, call("b", layer="other", windows=HOUR), call("c", windows={"policy": 60.0}))
    book(store, call("d", Phase.NEVER_RAN, windows=HOUR))
    assert [spent(store, since) for since in (899.0, 900.0, 950.0)] == [2, 1, 0]
    assert spent(store, but=("s", "a")) == 1


def test_a_call_that_never_ran_is_free_until_it_turns_out_to_have_run(store):
    book(store, record := call("a", windows=HOUR))
    record = move(store, record, Phase.NEVER_RAN)
    assert spent(store) == 0
    move(store, record, Phase.RETURNED)
    assert spent(store) == 1


def test_transactions_exclude_each_other(store):
    def take(number):
        with store.transaction() as transaction:
            if transaction.spent(LAYER, "tool find", 0.0, "s", str(number)) < 5:
                booked = CallChange(None, call(str(number), windows=HOUR))
                transaction.apply("s", Changes(calls=[booked]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(take, range(16)))
    assert spent(store) == 5


@local
def test_a_note_is_its_conversations_own_unless_it_is_shared(store):
    write(store, notes={"kind:own": Note({"a": [1]}), "kind:all": Note(True, is_shared=True)})
    assert read(store, "notes", "s") == {"kind:own": {"a": [1]}, "kind:all": True}
    assert read(store, "notes", "t") == store.peek("t")[1] == {"kind:all": True}
    write(store, "t", notes={"kind:all": Note(None), "kind:own": Note(None)})
    assert store.peek("s")[1] == {"kind:own": {"a": [1]}}


@local
def test_a_pool_is_replaced_alone(store):
    write(store, pools={LAYER: {"prompt": b"a", "vouched": b"b"}})
    write(store, pools={LAYER: {"prompt": b"c"}}, sightings={LAYER: Sighting("find", "a", b"d")})
    assert read(store, "pools", "s", LAYER) == {"prompt": b"c", "vouched": b"b"}
    assert read(store, "pools", "t", LAYER) == read(store, "pools", "s", "other") == {}


def sight(store, names, digests=1):
    with store.transaction() as transaction:
        for name in names:
            seen = Sighting("find", str(name), bytes(digests * DIGEST_BYTES))
            transaction.apply("s", Changes(sightings={LAYER: seen}))
    return [each.call for each in read(store, "sightings", "s", LAYER)]


@local
def test_sightings_come_oldest_first_and_once_for_a_call(store):
    assert sight(store, "bab") == ["b", "a"]
    assert read(store, "sightings", "t", LAYER) == []


@local
def test_only_the_newest_sightings_are_kept(store):
    kept = sight(store, range(MOST_SIGHTINGS + 2))
    assert kept == [str(each) for each in range(2, MOST_SIGHTINGS + 2)]


@local
def test_sightings_are_bounded_in_size(store):
    assert sight(store, "abc", MOST_DIGESTS // 2) == ["b", "c"]


@on_disk
def test_pruning_drops_the_origins_of_idle_conversations_only(store, clock):
    for session in ("idle", "busy"):
        write(store, session, pools={LAYER: {"prompt": b"old"}})
    clock.now += KEEP_SECONDS + 1
    write(store, "busy", sightings={LAYER: Sighting("find", "a", b"new")})
    read(store, "prune")
    assert read(store, "pools", "idle", LAYER) == {}
    assert read(store, "pools", "busy", LAYER) == {"prompt": b"old"}


@pytest.mark.parametrize("store", ["sqlite", "postgres"], indirect=True)
def test_pruning_keeps_holds_and_long_windows(store, clock):
    book(store, hold := call("a", Phase.HELD, holdable=True), call("b", Phase.RETURNED))
    book(store, call("c", Phase.RETURNED, windows={"tool find": 2.0 * KEEP_SECONDS}))
    clock.now += KEEP_SECONDS + 1
    assert read(store, "prune") and not read(store, "prune")
    assert read(store, "calls", "s", LAYER, ["a", "b"]) == [hold]
    assert spent(store) == 1


@on_disk
def test_pruning_keeps_shared_notes_for_ever(store, clock):
    write(store, notes={"kind:own": Note(1), "kind:all": Note(1, is_shared=True)})
    clock.now += KEEP_SECONDS + 1
    read(store, "prune")
    assert read(store, "notes", "s") == {"kind:all": 1}
