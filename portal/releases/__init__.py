"""Dictionary releases."""
