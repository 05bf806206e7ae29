"""Parsers of posts, speeches and press releases."""
