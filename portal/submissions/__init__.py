"""What people bring: PMIDs, queries, files and lists of names."""
