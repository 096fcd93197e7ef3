"""Secrets by value: what one looks like, where one stands in a text, and what may be done."""
