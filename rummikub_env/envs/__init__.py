"""PettingZoo and Gymnasium adapters."""
