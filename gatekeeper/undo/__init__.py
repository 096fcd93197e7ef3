"""Keeps a copy of what a call would destroy, and puts it back."""
