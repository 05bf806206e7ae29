"""Workflows that question and test the twins."""
