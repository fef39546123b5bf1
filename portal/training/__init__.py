"""Training a model as an operation."""
