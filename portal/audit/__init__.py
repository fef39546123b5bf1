"""Who imported, activated or changed what."""
