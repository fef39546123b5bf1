"""Collections of unlabeled text, for training word vectors."""
