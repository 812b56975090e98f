"""Plain-text helpers that every layer shares."""
