"""Results: finding their records, and removing those that fail a check."""
