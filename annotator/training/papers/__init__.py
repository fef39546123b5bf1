"""Training the published methods."""
