"""Personas, prompts and language-model engines."""
