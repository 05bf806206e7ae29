class TwinError(Exception):
    """An error that the user can correct. The message names the cause and the remedy."""
