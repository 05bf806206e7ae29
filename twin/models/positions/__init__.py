"""Each member's position on a proposal: a calibrated probability, and the dated record behind it."""
