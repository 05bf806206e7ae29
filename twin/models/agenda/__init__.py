"""Select the bills that are scheduled or about to get a floor vote."""
