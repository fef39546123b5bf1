"""Nomena finds disease and plant names in text and links them to ranked concepts."""
