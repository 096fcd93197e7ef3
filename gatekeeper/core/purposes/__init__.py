"""Purposes: what a request is for, and whether a call fits it."""
