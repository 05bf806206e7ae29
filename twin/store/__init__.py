"""The DuckDB store, the as-of snapshot and the cache. All SQL lives here."""
