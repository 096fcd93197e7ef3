"""What the audit log and a replay add up to. Nothing here prints."""
