"""Fit and measure the support model."""
