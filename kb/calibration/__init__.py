"""Measures how fast edits wear a page down, in a relay on copies and in the wiki's own history."""
