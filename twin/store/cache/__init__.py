"""The one cache of derived data. An entry that is stale or damaged is rebuilt when it is read.

Model answers and embeddings are keyed on model and input alone. Everything else is also keyed on
the fingerprint of the code that produces it, so no version number is maintained by hand.
"""
