"""The compiled game: the only place where a game advances. docs/kernel.md is the guide."""
