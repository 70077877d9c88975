"""A person's game against agents, whether it is shown in a terminal or in a browser."""
