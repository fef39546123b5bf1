"""People's decisions on mentions, kept apart from the predictions."""
