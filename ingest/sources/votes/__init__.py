"""Sources of roll calls."""
