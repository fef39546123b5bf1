"""What activating a release would change."""
