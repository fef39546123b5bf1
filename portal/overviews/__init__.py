"""What is in a job: its index, and the filters, counts and co-occurrences worked out from it."""
