class IngestError(Exception):
    """A file cannot be read. The message names the cause and, where there is one, the fix."""
