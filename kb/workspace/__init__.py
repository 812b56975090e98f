"""Settings, tracked state, the lock and the git transaction."""
