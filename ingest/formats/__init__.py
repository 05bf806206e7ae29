"""One parser per external format. Parsers convert bytes or records to batches, with no network access."""
