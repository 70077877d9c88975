"""All that it takes to play a network, and nothing of training. Loads torch."""
