"""`tiles` on version 1 of its features, for the weights that were trained on those."""
