"""Workflows that forecast votes, report on them and score the forecasts."""
