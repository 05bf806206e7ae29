"""Legislative procedure: motions, their thresholds, and a bill's stage and next vote."""
