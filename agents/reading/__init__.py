"""Readers, which judge a proposal once for all members."""
