"""Gold corpora."""
