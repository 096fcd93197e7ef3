"""What the gate remembers: the ledger, the audit log and the marker files."""
