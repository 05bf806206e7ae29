"""Language-model engines and their common interface."""
