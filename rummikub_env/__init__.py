"""Rummikub for reinforcement learning."""
