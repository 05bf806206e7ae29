"""Parsers of roll calls."""
