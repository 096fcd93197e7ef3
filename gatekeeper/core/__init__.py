"""Types, matching, decisions, budgets and call states. No I/O: time and state are passed in."""
