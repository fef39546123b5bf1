"""Dictionaries of concepts: their readers, and the vocabulary that every reader returns."""
