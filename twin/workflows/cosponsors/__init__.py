"""Workflows that rank cosponsors and allies, and compare their models."""
