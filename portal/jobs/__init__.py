"""Jobs, their documents and their results."""
