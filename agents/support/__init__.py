"""Plumbing: YAML, CSV, literals in a name, and importing a class."""
