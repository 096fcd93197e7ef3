"""The resident gate: its clients, its server, and the wire between them."""
