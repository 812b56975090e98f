"""The rules, one to a file. Each takes an `Alignment` and yields findings."""
