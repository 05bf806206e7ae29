"""Identifiers of bills, Congresses, states and members."""
