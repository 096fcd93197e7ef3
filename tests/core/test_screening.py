"""Removing records from a result changes nothing else in it, and its work grows with its size."""

import json
import sys

import pytest

from gatekeeper import Gate

POLICY = """version: 1
targets: {orders: {description: Orders}}
tools:
  mcp__shop__find:
    target: orders
    effects: [read]
    returns: {items: results, schema: {properties: {status: {const: approved}}}}
"""
KEPT = {"status": "approved"}
REMOVED = {"status": "open", "id": "ord_0042", "year": 2026, "qty": 1000, "kind": "total"}


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    path = tmp_path_factory.mktemp("policy") / "policy.yaml"
    path.write_text(POLICY)
    return Gate.load(path)


def shown(gate, text):
    session = gate.session()
    return session.returned(session.before("mcp__shop__find", {}), text).result


def envelope_shown(gate, envelope):
    result = json.loads(shown(gate, json.dumps(envelope | {"results": [KEPT, REMOVED]})))
    assert result.pop("results") == [KEPT]
    return result


@pytest.mark.parametrize(
    "number",
    ["1.10", "1.000000000000000001", "1e3", "1E+400", "-0.0", "100.00", "9" * 30, "0.1e-7"],
)
def test_a_number_keeps_its_spelling(gate, number):
    kept = f'{{"status": "approved", "values": [{number}]}}'
    text = f'{{"rate": {number}, "results": [{kept}%s]}}'
    assert shown(gate, text % ', {"status": "open"}') == text % ""


@pytest.mark.parametrize(
    "envelope",
    [
        {"cursor": "2026-01-02_a", "total": 1000},
        {"next_cursor": "ord_0042", "has_more": True, "limit": 1000, "offset": 2026},
        {"nextPageToken": "ord_0042", "totalCount": "1000", "maxResults": 1000, "startAt": 2026},
        {"pageInfo": {"endCursor": "ord_0042", "hasNextPage": True}},
        {"meta": {"per_page": 1000, "totalElements": 2026, "numFound": 1000}},
        {"links": {"next": "https://shop.example/orders?after=ord_0042"}},
        {"_links": {"next": {"href": "/orders?after=ord_0042"}}},
        {"@odata.nextLink": "https://shop.example/orders?$skip=1000", "@odata.count": 2026},
        {"total": {"value": 1000, "relation": "eq"}},
        {"last_id": "ord_0042", "continuation": "ord_0042", "_scroll_id": "a2026b"},
        {"total": 1000.0, "build": "20261000"},
    ],
    ids=lambda envelope: next(iter(envelope)),
)
def test_the_way_to_the_next_page_stays(gate, envelope):
    assert envelope_shown(gate, envelope) == envelope


@pytest.mark.parametrize(
    "envelope",
    [
        {"summary": "The best match is ord_0042"},
        {"top": {"id": "ord_0042"}},
        {"next": "Have a look at ord_0042"},
        {"next": {"id": "ord_0042", "qty": 1000}},
        {"by_id": {"ord_0042": 1}},
    ],
)
def test_what_repeats_a_removed_record_goes(gate, envelope):
    assert "ord_0042" not in json.dumps(envelope_shown(gate, envelope))


def test_ten_times_the_records_take_ten_times_the_steps(gate):
    """Steps are calls of functions, built-in ones too, so the machine's load does not count."""

    def steps(count):
        rows = [{"id": f"rec-{n:07}", "status": ("draft", "approved")[n % 2]} for n in range(count)]
        owners = [{"ref": f"own_{n:07}", "label": f"Owner label {n}"} for n in range(count)]
        text, taken = json.dumps({"results": rows, "included": owners}), []
        sys.setprofile(lambda *_: taken.append(None))
        try:
            result = shown(gate, text)
        finally:
            sys.setprofile(None)
        assert "rec-0000001" in result and "rec-0000002" not in result
        return len(taken)

    steps(4)
    assert steps(1000) < 12 * steps(100)
