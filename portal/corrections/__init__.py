"""What people decide about mentions, kept apart from what the models predicted."""
