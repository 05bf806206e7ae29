"""SQL that changes the store."""
