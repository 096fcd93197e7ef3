"""The gate itself, its ledger and audit log, the resident server and the hook client."""
