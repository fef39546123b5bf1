"""Long work that an admin starts, such as an import."""
