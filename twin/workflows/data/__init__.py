"""Workflows that fill, inspect and export the store."""
