"""What a player can work out about its position, as numbers for a network. None chooses a move."""
