"""The public API: one workflow per command."""
