"""What a team shares: its windows and holds, in PostgreSQL."""
