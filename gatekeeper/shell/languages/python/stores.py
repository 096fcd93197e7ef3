"""Databases and cloud stores that Python code empties, through a library or by SQL."""

from __future__ import annotations

import re

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages import database
from gatekeeper.shell.languages.python.data import (
    CONNECTED,
    NAMES,
    SCRATCH,
    Datum,
    PythonCall,
    sources,
)
from gatekeeper.shell.tags import IN_CODE
from gatekeeper.shell.values import HOLE, Value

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
        if made.is_one_that("connects") and CONNECTED not in made.receiver.origins:
            return self._connection(made, result)
        if made.is_one_that("in_memory"):
            return result._replace(origins=result.origins | {CONNECTED, SCRATCH})
        holders = [made.receiver] if CONNECTED in made.receiver.origins else made.given
        origins = sources(holders)
        if SCRATCH in origins or (self._is_set_to_memory and CONNECTED not in origins):
            return result
        address = next((each.address for each in holders if each.address), HOLE)
        host, name = database.locate(address)
        first = made.argument(0, "filter", "query", "sql", "statement")
        is_unfiltered = made.method == "delete_many" and (first.fields == {} or not made.given)
        if is_unfiltered or made.is_one_that("empties"):
            self.call.add_at(host, "destroy", {"database", *IN_CODE}, f"it calls `{made.method}`")
        elif NAMES.has("queries", made.method):
            on_disk = (text for _, text in self.call.scripts_in(Value(HOLE, first.origins)))
            for text in first.texts or on_disk:
                database.losses(self.call, text, database.label(name, [address]), [host], IN_CODE)
        return result._replace(address=result.address or address.strip(HOLE))

    def _connection(self, made: PythonCall, result: Datum) -> Datum:
        first = made.argument(0, "database", "dsn", "url", "conninfo")
        address = first.strings[0] if len(first.strings) == 1 else HOLE
        is_file = made.is_one_that("in_a_file") or address.startswith(("sqlite", "duckdb"))
        if is_file:
            file = re.sub(r"^[\w+]+:///?", "", address) if made.given else ""
            address = self.call.absolute(Value(file))[0]
            is_scratch = not file or database.is_scratch_file(self.call, Value(file))
            is_scratch |= ":memory:" in file or "mode=memory" in file
        else:
            is_scratch = made.is_one_that("in_memory")
            is_scratch |= self.mocks_cloud and made.name.startswith("boto3.")
            if not made.arguments and "://" not in address:
                pairs = (f"{key}={value.strings[0]}" for key, value in made.keywords.items())
                address = " ".join(pair for pair in pairs if not pair.startswith("pass"))
        origins = {CONNECTED, SCRATCH} if is_scratch else {CONNECTED}
        return result._replace(origins=frozenset(origins), address=address or HOLE)
