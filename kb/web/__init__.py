"""`kb serve` and `kb export`."""
