"""Matplotlib charts, shared by the HTML pages and `--plot`."""
