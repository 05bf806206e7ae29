"""The private watch list, and the digest of what changed on it."""
