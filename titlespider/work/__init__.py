"""Who visits which entry, and when: in this process, in workers or on a cluster."""
