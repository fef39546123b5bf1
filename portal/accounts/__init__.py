"""Users, their projects and their API tokens."""
