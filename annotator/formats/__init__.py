"""Readers and writers of documents, shared by the command line, the pages and the API."""
