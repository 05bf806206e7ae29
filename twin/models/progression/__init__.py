"""The probabilities that a bill passes its own chamber and that it reaches the President."""
