"""The commands that measure Nomena."""
