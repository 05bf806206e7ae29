"""Measurements on the real data. Run one at a time, with `python -m benchmarks.NAME`."""
