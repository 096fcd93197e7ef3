"""The ledger as a SQLite file."""
