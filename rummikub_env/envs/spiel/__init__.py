"""The tasks as an OpenSpiel game. Only `game` and `recall` need OpenSpiel itself."""
