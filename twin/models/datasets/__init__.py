"""Members, bills, cosponsors and votes as arrays, shared by all models."""
