"""A network that reads the tiles as a grid of 4 colours by 13 numbers."""
