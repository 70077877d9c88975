"""What knows nothing of Rummikub. `agents` may use this, beside the public names."""
