"""The full-text index and retrieval."""
