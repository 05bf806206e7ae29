"""Sources and file formats, parsed into Arrow tables."""
