"""From files in raw/ to cards and passages."""
