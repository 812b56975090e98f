"""The gate for an engine's drafts: check, repair, fall back to quotes."""
