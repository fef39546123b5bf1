"""Abbreviation tables."""
