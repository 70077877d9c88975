"""The `rummikub` command and its subcommands."""
