"""Databases and cloud stores that Python code empties, through a library or by SQL."""

from __future__ import annotations

import re

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages import database, inline
from gatekeeper.shell.languages.python.data import CONNECTED, SCRATCH, Datum, PythonCall, sources
from gatekeeper.shell.values import HOLE, Value, files_behind

_CONNECTS = re.compile(
    r".*\b(?:connect|create_(?:async_)?engine|create_pool|from_url|(?:Strict|Fake\w*)?Redis"
    r"|MongoClient)|boto3\.(?:.*\.)?(?:client|resource)"
)
_IN_FILES = ("sqlite3.", "aiosqlite.", "duckdb.")
_PRETEND = ("fakeredis.", "mongomock.", "duckdb.sql", "duckdb.execute", "duckdb.query")
_QUERIES = re.compile(r"exec\w*|query\w*|raw|sql|command")
_EMPTIES = re.compile(
    r".*\.(?:drop_(?:all|database|collection|tables?)|flush(?:all|db)|terminate_instances"
    r"|delete_(?:table|bucket|stack|cluster|db_\w+)|(?:all\(\)|query(?:\(\))?)\.delete)"
    r"|pymongo\..*\.drop|.*\.__table__\.drop"
)
_MEMORY_URL = re.compile(r"sqlite(?:\+\w+)?://(?:/:memory:)?")


class Stores:
    def __init__(self, call: ProgramCall) -> None:
        self.call = call
        self.mocks_cloud = False  # it has imported a stand-in for AWS
        self._is_set_to_memory = False

    def setting(self, value: Datum) -> None:
        """Note a setting that points the application's own database at memory."""
        self._is_set_to_memory |= _MEMORY_URL.fullmatch(value.text or "") is not None

    def perform(self, made: PythonCall, result: Datum) -> Datum:
        if _CONNECTS.fullmatch(made.name) and CONNECTED not in made.receiver.origins:
            return self._connection(made, result)
        if made.name.startswith(_PRETEND):
            return result._replace(origins=result.origins | {CONNECTED, SCRATCH})
        holders = [made.receiver] if CONNECTED in made.receiver.origins else made.given
        origins = sources(holders)
        if SCRATCH in origins or (self._is_set_to_memory and CONNECTED not in origins):
            return result
        address = next((each.address for each in holders if each.address), HOLE)
        host, name = database.locate(address)
        first = made.argument(0, "filter", "query", "sql", "statement")
        is_unfiltered = made.method == "delete_many" and (first.fields == {} or not made.given)
        if is_unfiltered or _EMPTIES.fullmatch(made.name):
            call, note = self.call, f"it calls `{made.method}`"
            tags = {"database", "in-code"}
            call.findings.add("destroy", call.scope, call.by, tags=tags, host=host, note=note)
        elif _QUERIES.fullmatch(made.method):
            paths = files_behind([Value(HOLE, first.origins)]) if not first.texts else ()
            for text in (*first.texts, *filter(None, map(self.call.findings.scripts.read, paths))):
                inline.query(self.call, text, database.label(name, [address]), host)
        return result._replace(address=result.address or address.strip(HOLE))

    def _connection(self, made: PythonCall, result: Datum) -> Datum:
        first = made.argument(0, "database", "dsn", "url", "conninfo")
        address = first.strings[0] if len(first.strings) == 1 else HOLE
        is_file = made.name.startswith(_IN_FILES) or address.startswith(("sqlite", "duckdb"))
        if is_file:
            file = re.sub(r"^[\w+]+:///?", "", address) if made.given else ""
            address = self.call.findings.absolute(Value(file), self.call.scope)[0]
            is_scratch = not file or database.is_scratch_file(self.call, Value(file))
            is_scratch |= ":memory:" in file or "mode=memory" in file
        else:
            is_scratch = made.name.startswith(_PRETEND)
            is_scratch |= self.mocks_cloud and made.name.startswith("boto3.")
            if not made.arguments and "://" not in address:
                pairs = (f"{key}={value.strings[0]}" for key, value in made.keywords.items())
                address = " ".join(pair for pair in pairs if not pair.startswith("pass"))
        origins = {CONNECTED, SCRATCH} if is_scratch else {CONNECTED}
        return result._replace(origins=frozenset(origins), address=address or HOLE)
