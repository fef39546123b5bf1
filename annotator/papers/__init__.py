"""The published methods, and those that they compare with. docs/papers.md lists each departure."""
