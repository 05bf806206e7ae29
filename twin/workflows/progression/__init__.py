"""Workflows for whether a bill moves: the fields that a forecast opens with, and their backtest."""
