"""Parsing of a user's whip count."""
