"""Passages, embedders and the FAISS index."""
