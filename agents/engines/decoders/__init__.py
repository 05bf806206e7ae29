"""The decoders of the local engine: token ids in, token ids or logits out."""
