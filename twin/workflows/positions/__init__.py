"""Polls and interviews, which put free-text questions to twins."""
