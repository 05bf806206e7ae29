"""Results as text, JSON or CSV. Nothing here computes."""
