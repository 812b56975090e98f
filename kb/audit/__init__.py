"""Checks text that is already written: lint, verify and diff."""
