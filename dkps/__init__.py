"""Array mathematics of the data kernel perspective space (DKPS)."""
