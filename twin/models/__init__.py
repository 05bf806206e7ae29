"""Evidence, answers, geometry and predictions, all read through a snapshot."""
