"""The default vote model: where each party lands, then who in it stands where."""
