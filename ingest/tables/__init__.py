"""The interchange tables: their layouts, cell types and writers."""
