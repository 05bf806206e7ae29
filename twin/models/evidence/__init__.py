"""Retrieval of members' statements, their relevance and their topics."""
