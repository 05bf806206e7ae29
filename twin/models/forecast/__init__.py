"""The vote model interface, the tally, the call list, reasons and scoring."""
