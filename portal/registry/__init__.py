"""The trained models that jobs can pin."""
