"""Rules: which match a call, what they say of it, and how they rewrite it."""
