"""The `rummikub` command: one module for each of its subcommands."""
