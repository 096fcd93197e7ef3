"""Calls over time: their states, budgets and holds."""
