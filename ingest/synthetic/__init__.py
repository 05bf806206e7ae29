"""The synthetic legislature of the demo."""
