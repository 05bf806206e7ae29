"""The watch list and the digest, as text and as pages."""
