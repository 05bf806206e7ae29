"""Find members' own words on a bill or a question, with their context and direction."""
