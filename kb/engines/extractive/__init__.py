"""The built-in engine. It only selects and arranges the sources' words."""
