"""Every write to the wiki: rounds, rebuilds and the regression check."""
