"""The workers that are running, and how busy they are."""
