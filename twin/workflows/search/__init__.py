"""Workflows that look up bills, members and topics."""
