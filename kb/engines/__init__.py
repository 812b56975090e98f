"""What writes: a server, a coding agent, or the extractive engine."""
