"""From raw to pages: extract, plan, write, link."""
