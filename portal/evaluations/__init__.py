"""Models, or other tools, scored on a gold corpus."""
