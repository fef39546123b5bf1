"""What is in a job: its concepts, filters and plant-disease pairs."""
