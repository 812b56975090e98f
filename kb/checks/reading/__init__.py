"""Turns a statement and its evidence into tokens, and lines the two up for the rules."""
