"""Scoring annotations against a gold corpus."""
