"""The legal-move generator: which rack tiles can be laid, and how. It knows nothing of turns."""
