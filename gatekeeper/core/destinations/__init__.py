"""Destinations: where a call goes, and where that value came from."""
