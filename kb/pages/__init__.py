"""The page model, and markdown in both directions."""
