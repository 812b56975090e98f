"""Whether a statement agrees with its evidence. One check per file."""
