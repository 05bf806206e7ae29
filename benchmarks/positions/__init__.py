"""Fit the readers and the position model, and measure polls and interviews. Every label here is model-labelled."""
