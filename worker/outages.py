from portal.outages import is_disk_full, is_outage

__all__ = ["is_disk_full", "is_outage"]
