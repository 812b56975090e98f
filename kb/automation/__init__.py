"""kb without a person at the keyboard: the watcher, scheduled jobs and the git hook."""
